// <allot-cells>: a small cell for each of very many nodes, on one canvas, with a pointer and a keyboard cursor.
import { html } from '../../vendor/lit-html.js';
import { go, link } from '../address.js';
import { colour, theme } from '../shell/theme.js';

/**
 * @typedef {object} Cell
 * @property {string} name
 * @property {number | null} level How full it is drawn; 1 is full. Null where that is not known.
 * @property {'normal' | 'high' | 'over' | 'unknown'} band
 * @property {boolean} troubled Not ready, cordoned or silent.
 * @property {() => string} describe
 */

/** @param {CanvasRenderingContext2D} ctx @param {Cell[]} cells @param {number} size @param {number} columns */
function paintCells(ctx, cells, size, columns) {
  const side = size - (size > 12 ? 2 : 1), middle = side / 2;
  const fills = { normal: colour('cell'), high: colour('high'), over: colour('over'), unknown: colour('muted') };
  const [track, paper, ink] = [colour('track'), colour('card'), colour('text')];
  const box = (/** @type {string} */ fill, /** @type {[number, number, number, number]} */ ...place) => {
    ctx.fillStyle = fill;
    ctx.fillRect(...place);
  };
  cells.forEach(({ level, band, troubled }, i) => {
    const x = i % columns * size, y = Math.floor(i / columns) * size, height = side * Math.min(1, level ?? 0);
    box(track, x, y, side, side);
    box(fills[band], x, y + side - height, side, height);
    if (band === 'unknown') box(fills.unknown, x + 2, y + middle - 0.5, side - 4, 1);
    if (band === 'over') box(paper, x + middle - 1, y + 2, 2, side - 4);
    if (!troubled) return;
    ctx.fillStyle = ink;
    ctx.fill(new Path2D(`M${x} ${y}h${side * 0.7}L${x} ${y + side * 0.7}z`));
  });
}

class Cells extends HTMLElement {
  /** @type {Cell[]} */
  #cells = [];
  #size = 10;
  #columns = 1;
  #index = 0;
  #painted = '';
  #canvas = document.createElement('canvas');
  #cursor = Object.assign(document.createElement('div'), { className: 'cursor', hidden: true });
  #tip = Object.assign(document.createElement('div'), { className: 'tip', hidden: true, role: 'status' });
  #sizes = new ResizeObserver(() => requestAnimationFrame(() => this.#draw()));

  constructor() {
    super();
    this.#canvas.addEventListener('pointermove', (event) => this.#point(this.#indexAt(event)));
    this.#canvas.addEventListener('pointerleave', () => this.#point(-1));
    this.#canvas.addEventListener('click', (event) => this.#open(this.#indexAt(event)));
    this.addEventListener('focus', () => this.#point(this.#index));
    this.addEventListener('blur', () => this.#point(-1));
    this.addEventListener('keydown', (event) => this.#press(event));
  }

  /** @param {{cells: Cell[], size: number}} content */
  set content({ cells, size }) {
    this.#cells = cells;
    this.#size = size;
    this.#draw();
  }

  connectedCallback() {
    this.append(this.#canvas, this.#cursor, this.#tip);
    this.#sizes.observe(this);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
  }

  #draw() {
    const width = this.clientWidth, ctx = this.#canvas.getContext('2d'), ratio = devicePixelRatio;
    const looks = [width, ratio, this.#size, theme(), this.#cells.map((it) => [it.level, it.band, it.troubled])].join();
    if (!width || !ctx || looks === this.#painted) return;
    this.#painted = looks;
    this.#columns = Math.max(1, Math.floor(width / this.#size));
    const height = Math.ceil(this.#cells.length / this.#columns) * this.#size;
    Object.assign(this.#canvas, { width: Math.round(width * ratio), height: Math.round(height * ratio) });
    this.#canvas.style.height = `${height}px`;
    ctx.scale(ratio, ratio);
    paintCells(ctx, this.#cells, this.#size, this.#columns);
  }

  /** @param {MouseEvent} event */
  #indexAt({ offsetX, offsetY }) {
    const column = Math.floor(offsetX / this.#size);
    return column < this.#columns ? Math.floor(offsetY / this.#size) * this.#columns + column : -1;
  }

  /** @param {number} index */
  #point(index) {
    const cell = this.#cells[index], size = this.#size;
    this.#cursor.hidden = this.#tip.hidden = !cell;
    if (!cell) return;
    this.#index = index;
    const x = index % this.#columns * size, y = Math.floor(index / this.#columns) * size;
    this.#cursor.style.cssText = `left: ${x}px; top: ${y}px; width: ${size - 1}px; height: ${size - 1}px`;
    this.#tip.textContent = cell.describe();
    const left = Math.max(0, Math.min(x, this.clientWidth - this.#tip.offsetWidth));
    this.#tip.style.cssText = `left: ${left}px; top: ${y + size + 6}px`;
  }

  /** @param {number} index */
  #open(index) {
    const cell = this.#cells[index];
    if (cell) go(link(['nodes', cell.name]));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === 'Enter') this.#open(this.#index);
    const count = this.#cells.length;
    const move = new Map([['ArrowLeft', -1], ['ArrowRight', 1], ['ArrowUp', -this.#columns],
      ['ArrowDown', this.#columns], ['Home', -count], ['End', count]]).get(event.key);
    if (!move || event.altKey) return;
    event.preventDefault();
    this.#point(Math.max(0, Math.min(count - 1, this.#index + move)));
    this.#cursor.scrollIntoView({ block: 'nearest' });
  }
}
customElements.define('allot-cells', Cells);

/** @param {string} label @param {Cell[]} cells @param {number} size In pixels. */
export const cellGrid = (label, cells, size) => html`<allot-cells tabindex="0" role="application"
  aria-label="${label}. Arrow keys move, and Enter opens a node." .content=${{ cells, size }}></allot-cells>`;
