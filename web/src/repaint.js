// The page is a function of its address and the API's answers. Whoever changes either asks for a repaint here.

let painter = () => {};
let waiting = false;

/** @param {() => void} paint */
export function paintWith(paint) {
  painter = paint;
  paint();
}

/** Answers that arrive within one frame are painted together. */
export function repaint() {
  if (waiting) return;
  waiting = true;
  requestAnimationFrame(() => {
    waiting = false;
    painter();
  });
}
