// The buttons that download and restore a learner's work. work_buttons.py answers them, and exports one of the two.

const PIECE = 2 ** 20;
const SILENCE = 4000; // Milliseconds before a kernel counts as busy or gone.
const NO_ANSWER =
  "The kernel has not answered. If a cell is running, wait for it. If the kernel was restarted, run this cell again. " +
  "If Binder has stopped, keep this tab open and press Download in the notebook's toolbar.";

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
    status.replaceChildren(said, ...marked);
  }

  // Sends one request to the kernel, and gives its reply.
  function ask(request, buffers = []) {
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
    });
  }

  // The kernel sees only what is on disk, and a widget's one way to have the notebook saved is to press Ctrl+S.
  function pressSave() {
    const modifier = /Mac/.test(navigator.platform) ? "metaKey" : "ctrlKey";
    const keys = { key: "s", code: "KeyS", keyCode: 83, [modifier]: true, bubbles: true, cancelable: true };
    button.dispatchEvent(new KeyboardEvent("keydown", keys));
  }

  async function save() {
    say("Saving…");
    const saveAnyway = () => {
      pressSave(); // The server can save without the kernel.
      say("", [NO_ANSWER]);
    };
    const silence = setTimeout(saveAnyway, SILENCE);
    try {
      await ask({ ask: "watch" });
    } catch (error) {
      saveAnyway();
      throw error;
    } finally {
      clearTimeout(silence);
    }
    say("Saving…");
    button.focus(); // The keys go to the current notebook, and the learner may have left this one while waiting.
    pressSave();
    return (await ask({ ask: "wait", notebook: tabs(el).own })).saved;
  }

  async function whileBusy(job) {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true"; // Not `disabled`, which would give up the focus.
    try {
      await job();
    } catch (error) {
      say("", [error.message]);
    } finally {
      button.ariaDisabled = null;
    }
  }

  return { button, controls, say, ask, save, whileBusy };
}

// The name on this notebook's tab, and on the other tabs that have unsaved changes.
function tabs(el) {
  const panel = el.closest(".jp-NotebookPanel");
  const all = [...document.querySelectorAll("#jp-main-dock-panel .lm-TabBar-tab")];
  const name = (tab) => tab?.querySelector(".lm-TabBar-tabLabel").textContent ?? null;
  const own = all.find((tab) => tab.dataset.id === panel?.id);
  return { own: name(own), unsaved: all.filter((tab) => tab !== own && tab.matches(".jp-mod-dirty")).map(name) };
}

function renderSave({ model, el }) {
  if (!document.getElementById("jupyter-config-data")) {
    el.textContent = "Keep your work with the File menu: Save in VS Code, or Download or Save a copy in Colab.";
    return;
  }
  const invitation = "Saves this notebook, and downloads all your saved work as one zip. Press it before a break.";
  const { button, say, ask, save, whileBusy } = card(model, el, "Save and download my work", invitation);

  async function download() {
    const isSaved = await save();
    const { name, said, warnings, bytes } = await ask({ ask: "zip" });
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const unsaved = tabs(el).unsaved.map((tab) => `${tab} has unsaved changes. Save it, and press this again.`);
    if (!isSaved) unsaved.unshift("This notebook was not saved. Choose File ▸ Save Notebook, and press this again.");
    say(said, [...unsaved, ...warnings]);
  }

  button.onclick = () => whileBusy(download);
}

function renderRestore({ model, el }) {
  const invitation = "Choose the zip that you downloaded, or single notebooks. Nothing that you have edited is lost.";
  const { button, controls, say, ask, save, whileBusy } = card(model, el, "Restore my work", invitation);
  const picker = make("input", { type: "file", multiple: true, hidden: true });
  const reload = make("button", { textContent: "Reload the page", hidden: true, onclick: () => location.reload() });
  controls.append(picker, reload);

  async function send(file) {
    for (let start = 0; ; start += PIECE) {
      const piece = await file.slice(start, start + PIECE).arrayBuffer();
      const reply = await ask({ ask: "restore", name: file.name, size: file.size, start }, [piece]);
      if (reply.said) return reply;
    }
  }

  async function restore(files) {
    await save(); // So that this notebook's own edits are kept, if the zip has another copy of it.
    const replies = [];
    for (const file of files) {
      say(`Restoring ${file.name}…`);
      replies.push(await send(file).catch((error) => ({ warnings: [error.message] })));
    }
    reload.hidden &&= !replies.some((reply) => reply.changed);
    const advice = reload.hidden ? [] : ["Reload the page, so that the open notebooks show what was restored."];
    const said = [...replies.flatMap((reply) => reply.said ?? []), ...advice];
    say(said.join("\n"), replies.flatMap((reply) => reply.warnings));
  }

  button.onclick = () => button.ariaDisabled || picker.click();
  picker.onchange = () => {
    const files = [...picker.files];
    picker.value = ""; // Or choosing the same file again would do nothing.
    if (files.length) whileBusy(() => restore(files));
  };
}
