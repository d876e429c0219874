export const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Keeps the order of first appearance. @template T, Key @param {T[]} items @param {(item: T) => Key} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, [T, ...T[]]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** @template T @param {T[]} items @param {(item: T) => Amount | undefined} valueOf */
export const sum = (items, valueOf) => items.reduce((total, item) => total + (valueOf(item) ?? 0), 0);

/** Takes more items than Math.max takes arguments. @param {(Amount | undefined)[]} values */
export const largest = (values) => values.reduce((/** @type {number} */ most, value) => Math.max(most, value ?? 0), 0);
