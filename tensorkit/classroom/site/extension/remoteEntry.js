// As in tensorkit's other extension, but this one also borrows JupyterLite's own modules.

(() => {
  const here = document.currentScript.src;
  let shared;
  const borrow = async (name) => (await Object.values(shared[name])[0].get())();

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["tensorkit-site"] = {
    init: (scope) => void (shared = scope),
    async get(name) {
      const { makePlugin } = await import(new URL(name, here));
      const plugin = await makePlugin(borrow);
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
