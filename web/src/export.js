// Text that leaves the page: commands and CSV.
import { setting } from './address.js';

/** One word for a POSIX shell. @param {string} word */
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll('\'', '\'\\\'\'')}'`);

/** A command line for the cluster that the page shows. @param {'kubectl' | 'allot'} program @param {string[]} words */
export const command = (program, ...words) =>
  [program, ...words, ...setting('context') ? [`--context=${setting('context')}`] : []].map(quoted).join(' ');

/** A spreadsheet would run text that begins like a formula. @param {string | number | null | undefined} value */
function csvCell(value) {
  const text = String(value ?? ''), isFormula = /^[=+\-@\t\r]/.test(text) && !/^-?[\d.]+$/.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** @param {string} name @param {(string | number | null | undefined)[][]} rows */
export function downloadCsv(name, rows) {
  const text = rows.map((row) => `${row.map(csvCell).join(',')}\r\n`).join('');
  const href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
