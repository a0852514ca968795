# Publishes the course to GitHub Pages. First choose Settings > Pages > Source: GitHub Actions. See docs/browser.md.
name: Publish the site

on:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make site # To choose lessons or add your own: make site ARGS="--lessons tour 1 2 --add extra"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/browser

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
