// Light or dark as the system has it, unless the user has chosen the other.
import { html } from '../../vendor/lit-html.js';
import { repaint } from '../repaint.js';

const system = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = () => (system.matches ? 'dark' : 'light');

export const theme = () => localStorage.getItem('allot.theme') ?? systemTheme();

/** For canvases, which can't use the style sheet. @param {string} name */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
  system.onchange = applyTheme;
  repaint();
}

export function themeButton() {
  const other = theme() === 'dark' ? 'light' : 'dark';
  const change = () => {
    if (other === systemTheme()) localStorage.removeItem('allot.theme');
    else localStorage.setItem('allot.theme', other);
    applyTheme();
  };
  return html`<button class="quiet" aria-label="Use the ${other} theme" title="Use the ${other} theme" @click=${change}>
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="6.2"/><path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor"/>
    </svg>
  </button>`;
}
