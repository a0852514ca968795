// The page's half of the Stop button, which in JupyterLite only drops the cells that wait. See kernel/interrupts.js.

const PRESSES = 10; // A loop may catch KeyboardInterrupt, so a cell can be interrupted several times.
const PATIENCE = 4000; // Milliseconds.

export class Interrupts {
  #addresses = [];
  #timer = null;
  #withdrawOffer = null;

  // Gives what the kernel is to watch while it runs one cell.
  begin() {
    this.#addresses = Array.from({ length: PRESSES }, () => URL.createObjectURL(new Blob(["Go on"])));
    return [...this.#addresses];
  }

  // A single long operation of NumPy's cannot be interrupted. `offerRestart` gives a way to withdraw the offer.
  interrupt(offerRestart) {
    if (!this.#addresses.length) return;
    URL.revokeObjectURL(this.#addresses.shift());
    this.#timer ??= setTimeout(() => (this.#withdrawOffer = offerRestart()), PATIENCE);
  }

  end() {
    this.#addresses.splice(0).forEach((address) => URL.revokeObjectURL(address));
    clearTimeout(this.#timer);
    this.#withdrawOffer?.();
    this.#timer = this.#withdrawOffer = null;
  }
}
