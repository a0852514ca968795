const BRIEFLY = 8000; // Milliseconds.

// A note in JupyterLab's corner. It stays until it is closed, unless it is `brief`.
export function notify(app, message, { path, type = "info", brief = false } = {}) {
  const open = { label: "Open it", commandId: "docmanager:open", args: { path } };
  const options = { autoClose: brief && BRIEFLY, actions: path ? [open] : [] };
  return app.commands.execute("apputils:notify", { message, type, options });
}
