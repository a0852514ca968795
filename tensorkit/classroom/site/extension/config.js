// What building.py has put in the page.

export const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);

export const addressOf = (path) => new URL(path, new URL(config.baseUrl, location.href)).href;
