// Pyodide raises KeyboardInterrupt when it finds a 2 in its interrupt buffer, which it reads between instructions.
//
// That is meant to be memory that the page shares with the kernel, which needs special headers from the server. But a
// busy kernel can also see whether a blob's address has been revoked. So extension/interrupting.js sends a few
// addresses with each cell, and revokes one for each press of Stop.

({
  addresses: [],
  nextLook: 0,

  watch(...addresses) {
    this.addresses = addresses;
    this.nextLook = Date.now() + 300; // Milliseconds.
  },

  get 0() {
    if (!this.addresses.length || Date.now() < this.nextLook) return 0;
    const wasRevoked = !this.exists(this.addresses[0]);
    this.watch(...this.addresses.slice(wasRevoked ? 1 : 0));
    return wasRevoked ? 2 : 0;
  },

  set 0(_) {}, // Pyodide clears the buffer after reading it.

  exists(address) {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    try {
      request.send();
      return request.status === 200;
    } catch {
      return false;
    }
  },
});
