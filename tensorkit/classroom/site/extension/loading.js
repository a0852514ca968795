// Shows how far Python has loaded. Pyodide reports no progress, so its files are first fetched into the cache here.

import { addressOf, config } from "./config.js";

const USUAL_SIZE = 1e6; // Bytes, for a file on another host.

export class Loading {
  #Notification;
  #card = makeCard();
  #waiting = 0; // Kernels.
  #fractions = new Map();
  downloaded;

  constructor(Notification) {
    this.#Notification = Notification;
    const downloads = Object.entries(config.tensorkitSite.downloads).map(([path, size]) => this.#download(path, size));
    this.downloaded = Promise.allSettled(downloads); // If one fails, the kernel tries again, and reports it.
  }

  // `start` gives a kernel, whose `ready` is a promise.
  async whileStarting(start) {
    this.#waiting++;
    document.body.append(this.#card);
    await this.downloaded;
    this.#show("Starting Python… You can read on: the cells that you run will wait for it.", 100);
    const kernel = await start();
    kernel.ready.catch((reason) => kernel.isDisposed || this.#fail(reason)).then(() => this.#finish());
    return kernel;
  }

  async #download(path, size) {
    const reader = (await fetch(addressOf(path))).body.getReader();
    for (let received = 0, piece; !(piece = await reader.read()).done; ) {
      received += piece.value.length;
      if (size) this.#advance(path, Math.min(1, received / size));
    }
    this.#advance(path, 1);
  }

  #advance(path, fraction) {
    this.#fractions.set(path, fraction);
    this.#show(`Downloading Python: ${this.#percent}%. Your browser keeps it for next time.`, this.#percent);
  }

  #show(message, percent) {
    const [words, bar] = this.#card.children;
    if (words.textContent === message) return;
    words.textContent = message;
    bar.value = percent; // A bar with no value moves, and drawing that would slow Python's start.
  }

  get #percent() {
    let [done, total] = [0, 0];
    for (const [path, size] of Object.entries(config.tensorkitSite.downloads)) {
      done += (size ?? USUAL_SIZE) * (this.#fractions.get(path) ?? 0);
      total += size ?? USUAL_SIZE;
    }
    return Math.floor((100 * done) / total);
  }

  #fail(reason) {
    console.error(reason);
    const message = "Python could not be loaded. Check your connection, and reload the page. Your work is kept.";
    this.#Notification.error(message, { autoClose: false });
  }

  #finish() {
    if (!--this.#waiting) this.#card.remove();
  }
}

function makeCard() {
  const card = Object.assign(document.createElement("div"), { id: "tensorkit-loading" });
  card.innerHTML = `<div>Downloading Python…</div><progress max="100" value="0" aria-label="Loading Python"></progress>`;
  card.style.cssText = `position: fixed; left: 48px; bottom: 40px; z-index: 100; width: 300px; padding: 12px;
    border: 1px solid var(--jp-border-color1); border-radius: 6px; box-shadow: var(--jp-elevation-z4);
    background: var(--jp-layout-color1); color: var(--jp-ui-font-color1); font: 13px var(--jp-ui-font-family)`;
  card.lastChild.style.cssText = "width: 100%; margin-top: 6px";
  return card;
}
