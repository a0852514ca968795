// JupyterLab asks each extension for its modules through this object. Ours are plain ES modules, and need no build.

(() => {
  const here = document.currentScript.src;
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.tensorkit = {
    init() {},
    async get(name) {
      const module = await import(new URL(name, here));
      return () => ({ __esModule: true, default: module.default });
    },
  };
})();
