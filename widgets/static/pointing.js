// Pointing at a cell, with the mouse or the arrow keys, lights every cell that has one of its keys.

export const POINTABLE = "[data-say]";
export const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function keysOf(cell) {
  return cell?.dataset.keys?.split(" ") ?? [];
}

export function light(stage, pointed) {
  const keys = new Set(keysOf(pointed));
  for (const cell of stage.querySelectorAll(`[data-keys], ${POINTABLE}`)) {
    cell.classList.toggle("lit", cell === pointed || keysOf(cell).some((key) => keys.has(key)));
    cell.classList.toggle("pointed", cell === pointed);
  }
}

// What is inside a closed box is in the page too.
export const isShown = (cell) => !cell.closest("[display='none']");

export function centerOf(cell) {
  const { x, y, width, height } = cell.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

// The nearest cell in a direction. Straying sideways counts extra, so that rows and columns are kept to.
export function neighbor(stage, from, [dx, dy]) {
  const cells = [...stage.querySelectorAll(POINTABLE)].filter(isShown);
  if (!from) return cells[0] ?? null;
  const [x0, y0] = centerOf(from);
  let best = from;
  let bestDistance = Infinity;
  for (const cell of cells) {
    const [x, y] = centerOf(cell);
    const ahead = (x - x0) * dx + (y - y0) * dy;
    const distance = ahead + 4 * Math.abs((x - x0) * dy + (y - y0) * dx);
    if (ahead > 4 && distance < bestDistance) [best, bestDistance] = [cell, distance];
  }
  return best;
}
