"""The course as static files that run in a browser tab, on JupyterLite and Pyodide. See docs/browser.md."""
