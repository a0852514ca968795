// A visit reopens the last visit's tabs. Each would start a Python of its own, and slow the lesson that is in front.

const askedFor = new URLSearchParams(location.search).getAll("path");
const PATIENCE = 10_000; // Milliseconds. The address may name a file that is not there.

async function until(isMet) {
  while (!isMet()) await new Promise((resolve) => setTimeout(resolve, 200));
}

export function startKernelsWhenShown(app) {
  const shownPaths = () => [...app.shell.widgets("main")].map((tab) => tab.isVisible && tab.context?.path);

  // JupyterLite brings the notebook of the address to the front only after it has reopened the others.
  const settled = app.restored.then(() => {
    const end = Date.now() + PATIENCE;
    return until(() => !askedFor.length || shownPaths().includes(askedFor.at(-1)) || Date.now() > end);
  });

  async function shown(context) {
    if (askedFor.includes(context.path)) return;
    await settled;
    await until(() => context.isDisposed || shownPaths().includes(context.path));
  }

  app.docRegistry.addWidgetExtension("Notebook", {
    createNew(_, context) {
      const { sessionContext } = context;
      const initialize = sessionContext.initialize.bind(sessionContext);
      sessionContext.initialize = () => shown(context).then(() => !sessionContext.isDisposed && initialize());
    },
  });
}
