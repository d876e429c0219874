// A new view begins at its top. Back returns to where the view was left, once it is long enough again.
import { path } from '../address.js';

let shownPath = path().join('/'), pause = 0;
/** @type {number | undefined} */
let wanted;

history.scrollRestoration = 'manual';

function remember() {
  if (wanted === undefined && shownPath === path().join('/')) history.replaceState({ scrollY }, '');
}

addEventListener('scroll', () => {
  clearTimeout(pause);
  pause = setTimeout(remember, 200);
});
addEventListener('click', remember, { capture: true });

/** Ends a paint. @param {boolean} loading */
export function placeScroll(loading) {
  if (shownPath !== path().join('/')) {
    shownPath = path().join('/');
    wanted = history.state?.scrollY ?? 0;
    if (!document.activeElement?.matches('#search')) document.querySelector('main')?.focus({ preventScroll: true });
  }
  if (wanted === undefined) return;
  scrollTo(0, wanted);
  if (!loading || !wanted) wanted = undefined;
}
