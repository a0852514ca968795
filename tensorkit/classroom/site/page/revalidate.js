// A browser may reuse a file for days without asking, and would then show an old edition or a mixture of two.
// This runs before JupyterLite does. With no connection, what is in the cache still serves.

const plainFetch = window.fetch.bind(window);

window.fetch = (address, options) => {
  const changes = typeof address === "string" && /\/(jupyter-lite\.json$|files\/|api\/contents\/)/.test(address);
  if (!changes) return plainFetch(address, options);
  const ask = (cache) => plainFetch(address, { ...options, cache });
  return ask("no-cache").catch(() => ask("force-cache"));
};
