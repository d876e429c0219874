// The present by the aggregator's clock, since the browser's may be wrong.

/** Less than this may be only the time that an answer took. */
const LEAST_SKEW = 15_000;
let skew = 0;

/** @param {string} time What the aggregator's clock has just said. */
export function setClock(time) {
  const found = Date.parse(time) - Date.now();
  if (Math.abs(found - skew) > LEAST_SKEW) skew = found;
}

export const now = () => Date.now() + skew;
