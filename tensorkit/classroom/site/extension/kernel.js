// JupyterLite's kernel, under the name that the lessons ask for, and with what they expect of a kernel.

import { Interrupts } from "./interrupting.js";
import { gatheringText } from "./printing.js";

const NO_FILES =
  "Python cannot reach your files here: that needs an address with https://, and in Firefox no private window. " +
  "Take a notebook with you with File ▸ Download, and bring it back by dropping it on the file browser.";
const NO_FILES_IN_BRIEF = "Python cannot reach your files here. To keep a copy of a notebook, use File ▸ Download.";
const NOT_STOPPED = "The cell has not stopped.";
const CRASHED = "Python has crashed.";

export async function replaceKernel({ app, specs, client, serviceWorker, loading, Notification }) {
  await app.activatePlugin("@jupyterlite/pyodide-kernel-extension:kernel");
  const spec = { ...specs.specs.kernelspecs.python, name: "python3", display_name: "Python 3 (ipykernel)" };
  const createOriginal = specs.factories.get("python");
  const interruptsOf = new Map();

  async function create(options) {
    // The kernel reaches the files through the service worker, if that is ready in time.
    if (navigator.serviceWorker) await serviceWorker.ready.catch(() => {});
    if (!serviceWorker.enabled && !crossOriginIsolated && !window.tensorkitNoFiles) {
      window.tensorkitNoFiles = NO_FILES; // For the buttons in widgets/work/work.js.
      Notification.warning(NO_FILES_IN_BRIEF, { autoClose: false }); // JupyterLab cuts a long one short.
    }
    const interrupts = new Interrupts();
    const send = gatheringText(options.sendMessage);
    let request = null;

    function sendMessage(message) {
      // After an error JupyterLite drops the cells that wait, even if the cell is tagged `raises-exception`. It spares
      // them only after an interrupt, which has dropped them already.
      const mayGoOn = message.header.msg_type === "execute_reply" && request.content.stop_on_error === false;
      if (mayGoOn) message.metadata.cause = "interrupt";
      send(message);
    }

    const kernel = await loading.whileStarting(() => createOriginal({ ...options, sendMessage }));
    const handleMessage = kernel.handleMessage.bind(kernel);
    kernel.handleMessage = async (message) => {
      if (message.header.msg_type !== "execute_request") return handleMessage(message);
      request = message;
      message.metadata.interrupts = interrupts.begin();
      await handleMessage(message).finally(() => interrupts.end());
    };
    whenCrashed(kernel, () => offerRestart(kernel.id, CRASHED));
    interruptsOf.set(kernel.id, interrupts);
    kernel.disposed.connect(() => interrupts.end());
    return kernel;
  }

  function offerRestart(id, reason) {
    const session = [...app.shell.widgets("main")].find((tab) => tab.sessionContext?.session?.kernel?.id === id);
    const restart = { label: "Restart the kernel", callback: () => session?.sessionContext.restartKernel() };
    const message = `${reason} After a restart you have all that you typed, but not the variables.`;
    const note = Notification.warning(message, { autoClose: false, actions: [restart] });
    return () => Notification.dismiss(note);
  }

  const interrupt = client.interrupt.bind(client);
  client.interrupt = (id) => {
    interruptsOf.get(id)?.interrupt(() => offerRestart(id, NOT_STOPPED));
    return interrupt(id);
  };
  specs._specs?.delete("python"); // Or the launcher would offer both.
  specs.register({ spec, create });
}

// JupyterLite only writes that to a log, and the cell seems to run for ever.
function whenCrashed(kernel, callback) {
  const log = kernel._logger;
  kernel._logger = (entry) => {
    if (/^Pyodide has (suffered a fatal error|exited)/.test(entry.payload.data)) callback();
    log(entry);
  };
}
