// Brings a saved picture back without a kernel. Only a notebook that JupyterLab trusts can call this: see saved.py.

import { element } from "./controls.js";
import { showPicture } from "./picture.js";

const stylesheets = new Map();

function loadStylesheet(name) {
  const load = (resolve, reject) => {
    const link = element("link", { rel: "stylesheet", href: new URL(name, import.meta.url) });
    document.head.append(Object.assign(link, { onload: resolve, onerror: reject }));
  };
  if (!stylesheets.has(name)) stylesheets.set(name, new Promise(load));
  return stylesheets.get(name);
}

// The reverse of packing.py.
export function unpack(packed) {
  const words = [];
  for (const word of packed.split("|")) {
    if (!word.startsWith("^")) words.push(word);
    else {
      const [start, count] = word.slice(1).split(",").map(Number);
      for (let i = 0; i < count; i++) words.push(words[start + i]);
    }
  }
  return JSON.parse(words.join('\\"').replaceAll("`", "<"));
}

export async function revive(still) {
  const traits = unpack(still.querySelector("script[type='text/plain']").text);
  await Promise.all(["theme.css", "picture.css", "panels.css", ...traits.stylesheets].map(loadStylesheet));
  const el = element("div", { class: "mathjax_ignore" });
  showPicture({ model: { get: (name) => traits[name], on() {} }, el, isSaved: true });
  still.replaceWith(el); // Last, so that the still picture stays if anything fails.
}
