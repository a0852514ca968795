// A visit reopens the last visit's tabs. Each would start a Python of its own, and slow the lesson that is in front.

const askedFor = new URLSearchParams(location.search).getAll("path");
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function startKernelsWhenShown(app) {
  // JupyterLite brings the notebook of the address to the front only after it has reopened the others.
  const settled = app.restored.then(() => askedFor.length && pause(1500));

  async function shown({ path, model }) {
    if (askedFor.includes(path)) return;
    await settled;
    const isShown = (tab) => tab.isVisible && tab.context?.model === model;
    while (!model.isDisposed && ![...app.shell.widgets("main")].some(isShown)) await pause(200);
  }

  app.docRegistry.addWidgetExtension("Notebook", {
    createNew(_, context) {
      const { sessionContext } = context;
      const initialize = sessionContext.initialize.bind(sessionContext);
      sessionContext.initialize = () => shown(context).then(() => !sessionContext.isDisposed && initialize());
    },
  });
}
