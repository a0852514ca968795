// The buttons that download and restore a learner's work. work_buttons.py answers them, and exports one of the two.

const PIECE = 2 ** 20;
const SILENCE = 4000; // Milliseconds before a kernel counts as busy or gone.
const NO_ANSWER =
  "The kernel has not answered. If a cell is running, wait for it. If the kernel was restarted, run this cell again. " +
  "If Binder has stopped, keep this tab open and press Download in the notebook's toolbar.";
const NO_EXTENSION =
  "Nothing was restored. This JupyterLab lacks tensorkit's extension, so an open tab could overwrite a restored file. " +
  "Save and close your other documents, save this one, and try again.";

// What tensorkit's JupyterLab extension offers. Without it, a widget can only read the names on the tabs.
const extension = () => window.tensorkitDocuments;

function namesOn(tabs) {
  const labels = document.querySelectorAll(`#jp-main-dock-panel .lm-TabBar-tab${tabs} .lm-TabBar-tabLabel`);
  return [...labels].map((label) => label.textContent);
}

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function card(model, el, label, invitation) {
  const button = make("button", { textContent: label });
  const status = make("div", { role: "status", textContent: invitation });
  const controls = make("div", { className: "tensorkit-controls" }, button);
  el.append(make("div", { className: "tensorkit-widget tensorkit-work" }, controls, status));

  function say(said, warnings = []) {
    const marked = warnings.map((textContent) => make("div", { className: "tensorkit-warning", textContent }));
    status.replaceChildren(...[said].flat().map((textContent) => make("div", { textContent })), ...marked);
  }

  // Sends one request to the kernel, and gives its reply.
  function ask(request, buffers = []) {
    const silence = setTimeout(() => say([], [NO_ANSWER]), SILENCE);
    return new Promise((resolve, reject) => {
      model.on("msg:custom", function hear(reply, [bytes] = []) {
        model.off("msg:custom", hear);
        if (reply.error) reject(new Error(reply.error));
        else resolve({ ...reply, bytes });
      });
      try {
        model.send(request, undefined, buffers);
      } catch {
        reject(new Error(NO_ANSWER));
      }
    }).finally(() => clearTimeout(silence));
  }

  // The kernel sees only what is on disk. If a tab cannot be saved, that is said first, and the next press goes on.
  let warnedOf = "";
  async function saveFirst() {
    if (window.tensorkitNoFiles) throw new Error(window.tensorkitNoFiles);
    say("Saving…");
    const unsaved = extension() ? await extension().saveAll(button) : namesOn(".jp-mod-dirty");
    const isNew = unsaved.join() !== warnedOf;
    warnedOf = unsaved.join();
    if (unsaved.length && isNew) {
      const advice = "Save each with the File menu, or press this again to go on without those changes.";
      throw new Error(`Not saved: ${unsaved.join(", ")}. ${advice}`);
    }
    return unsaved;
  }

  async function whileBusy(job) {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true"; // Not `disabled`, which would give up the focus.
    try {
      await job();
    } catch (error) {
      say([], [error.message]);
    } finally {
      button.ariaDisabled = null;
    }
  }

  return { button, controls, say, ask, saveFirst, whileBusy };
}

function renderSave({ model, el }) {
  if (!document.getElementById("jupyter-config-data")) {
    el.textContent = "Keep your work with the File menu: Save in VS Code, or Download or Save a copy in Colab.";
    return;
  }
  const what = extension() ? "Saves your open lessons, and downloads all your work" : "Downloads all your saved work";
  const invitation = `${what} as one zip. Press it before a break.`;
  const { button, say, ask, saveFirst, whileBusy } = card(model, el, "Save and download my work", invitation);

  async function download() {
    const unsaved = await saveFirst();
    const { name, said, warnings, bytes } = await ask({});
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(said, [...unsaved.map((file) => `It lacks the unsaved changes in ${file}.`), ...warnings]);
  }

  button.onclick = () => whileBusy(download);
}

function renderRestore({ model, el }) {
  const invitation = "Choose the zip that you downloaded, or single notebooks. What you have edited here is kept.";
  const { button, controls, say, ask, saveFirst, whileBusy } = card(model, el, "Restore my work", invitation);
  const picker = make("input", { type: "file", multiple: true, hidden: true });
  controls.append(picker);

  async function send(file) {
    say(`Restoring ${file.name}…`);
    for (let start = 0; ; start += PIECE) {
      const piece = await file.slice(start, start + PIECE).arrayBuffer();
      const reply = await ask({ name: file.name, size: file.size, start }, [piece]);
      if (reply.said) return reply;
    }
  }

  async function restore(files) {
    if (!extension() && (namesOn(".jp-mod-dirty").length || namesOn("[data-type='document-title']").length > 1)) {
      throw new Error(NO_EXTENSION);
    }
    await saveFirst();
    extension()?.hold?.();
    const replies = [];
    // The newest goes last, so that it is the one that ends up under a lesson's name.
    for (const file of files.sort((a, b) => a.lastModified - b.lastModified)) {
      replies.push(await send(file).catch((error) => ({ warnings: [error.message] })));
    }
    const said = replies.flatMap((reply) => reply.said ?? []);
    const warnings = replies.flatMap((reply) => reply.warnings);
    if (!extension() && replies.some((reply) => reply.changed)) warnings.push("Reload the page before you go on.");
    await extension()?.refreshAll();
    say(said, warnings);
    // If this notebook was among those restored, the card has gone with its old contents.
    if (button.isConnected) return;
    warnings.forEach((sentence) => extension()?.notify(sentence, "warning"));
    said.reverse().forEach((sentence) => extension()?.notify(sentence)); // The last one shows on top.
  }

  button.onclick = () => button.ariaDisabled || picker.click();
  picker.onchange = () => {
    const files = [...picker.files];
    picker.value = ""; // Or choosing the same file again would do nothing.
    if (files.length) whileBusy(() => restore(files));
  };
}
