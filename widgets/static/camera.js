// A window onto a drawing that may be bigger than it: drag to pan, zoom with the buttons or Ctrl and the wheel.

import { element, pushButton } from "./controls.js";
import { isShortcut } from "./keys.js";
import { centerOf } from "./pointing.js";

const TALLEST_WHOLE = 700; // A taller drawing is seen through a window.
const WINDOW_HEIGHT = 560;
const TALLEST_PAGE = 870;
const SMALLEST_AT_FIRST = 0.8; // A page that would have to shrink more than this to fit keeps its size, and is panned.
const ZOOM_STEP = 1.25;
const ZOOM_KEYS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

// `canvas` is an empty <svg> of the drawing's size. It is given the stage's width, and its viewBox does the moving.
export function camera(stage, canvas) {
  stage.innerHTML = canvas;
  const svg = stage.firstChild;
  const whole = { width: svg.width.baseVal.value, height: svg.height.baseVal.value };
  const windowHeight = () => (whole.height > TALLEST_WHOLE ? WINDOW_HEIGHT : whole.height);
  let height = windowHeight();
  svg.style.cssText = `width: 100%; height: ${height}px`;
  let width = 660; // Until the stage is on the page and can be measured.
  let view = { x: whole.width / 2, y: whole.height / 2, scale: 1 }; // Only the learner makes the words smaller.
  let revealed = null;
  let staysWhole = false; // Until the learner zooms.
  const fitting = () => Math.min(1, width / whole.width, height / whole.height);
  const legibleScale = () => (fitting() >= SMALLEST_AT_FIRST ? fitting() : 1);
  const within = (center, seen, all) => (seen >= all ? all / 2 : Math.max(seen / 2, Math.min(all - seen / 2, center)));
  const hints = ["more above", "more below", "◀ more", "more ▶"].map((words, side) =>
    element("div", { class: `tensorkit-more ${["above", "below", "left", "right"][side]}` }, words),
  );
  stage.append(...hints);

  function move(changes) {
    view = { ...view, ...changes };
    const [across, down] = [width / view.scale, height / view.scale];
    view.x = within(view.x, across, whole.width);
    view.y = within(view.y, down, whole.height);
    svg.setAttribute("viewBox", `${view.x - across / 2 - 4} ${view.y - down / 2 - 4} ${across} ${down}`);
    hints[0].hidden = view.y - down / 2 < 8;
    hints[1].hidden = view.y + down / 2 > whole.height - 8;
    hints[2].hidden = view.x - across / 2 < 8;
    hints[3].hidden = view.x + across / 2 > whole.width - 8;
  }

  // The point (dx, dy) pixels from the middle stays where it is.
  function zoom(factor, dx = 0, dy = 0) {
    staysWhole &&= factor === 1;
    const scale = Math.max(fitting(), Math.min(4, view.scale * factor));
    const shift = 1 / view.scale - 1 / scale;
    move({ x: view.x + dx * shift, y: view.y + dy * shift, scale });
  }

  // Move only if the point is near an edge, and then leave room above it, where the gradient goes next.
  function reveal([x, y]) {
    revealed = [x, y];
    const [dx, dy] = [(x - view.x) * view.scale, (y - view.y) * view.scale];
    if (Math.abs(dx) > width / 2 - 110) move({ x });
    if (dy < 190 - height / 2 || dy > height / 2 - 55) move({ y: y - (height / 2 - 90) / view.scale });
  }

  // The drawing has grown or shrunk. The top of the window stays where it is.
  function resize(newWidth, newHeight) {
    const [top, shift] = [view.y - height / view.scale / 2, (newWidth - whole.width) / 2];
    Object.assign(whole, { width: newWidth, height: newHeight });
    height = windowHeight();
    svg.style.height = `${height}px`;
    move({ x: view.x + shift, y: Math.max(0, top) + height / view.scale / 2 });
  }

  // Another drawing has taken the place of the last. All of it is in view, if its words can then be read.
  function showWhole(newWidth, newHeight) {
    Object.assign(whole, { width: newWidth, height: newHeight });
    staysWhole = newHeight <= TALLEST_PAGE;
    height = staysWhole ? newHeight : WINDOW_HEIGHT;
    svg.style.height = `${height}px`;
    move({ x: newWidth / 2, y: newHeight / 2, scale: legibleScale() });
  }

  function offsetOf({ clientX, clientY }) {
    const [x, y] = centerOf(svg);
    return [clientX - x, clientY - y];
  }

  function revealElement(cell) {
    const [clientX, clientY] = centerOf(cell);
    const [dx, dy] = offsetOf({ clientX, clientY });
    reveal([view.x + dx / view.scale, view.y + dy / view.scale]);
  }

  svg.addEventListener("pointerdown", (event) => event.button === 0 && svg.setPointerCapture(event.pointerId));
  svg.addEventListener("pointermove", (event) => {
    if (!svg.hasPointerCapture(event.pointerId)) return;
    move({ x: view.x - event.movementX / view.scale, y: view.y - event.movementY / view.scale });
  });
  const onWheel = (event) => {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return; // The bare wheel scrolls the notebook.
    event.preventDefault();
    if (isZoom) zoom(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 250), ...offsetOf(event));
    else move({ x: view.x + event.deltaX / view.scale });
  };
  svg.addEventListener("wheel", onWheel, { passive: false });
  stage.addEventListener("keydown", (event) => isShortcut(event) || zoom(ZOOM_KEYS[event.key] ?? 1));
  new ResizeObserver(() => {
    if (!stage.clientWidth || stage.clientWidth === width) return;
    width = stage.clientWidth;
    move(staysWhole ? { scale: legibleScale() } : {});
    if (revealed) reveal(revealed);
  }).observe(stage);
  move({});

  const buttons = [
    pushButton("Zoom out", "−", () => zoom(1 / ZOOM_STEP)),
    pushButton("Zoom in", "+", () => zoom(ZOOM_STEP)),
    pushButton("Fit", "Fit", () => move({ scale: fitting() })),
  ];
  return { svg, buttons, reveal, revealElement, resize, showWhole };
}
