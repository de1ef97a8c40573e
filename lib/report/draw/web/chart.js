// What all charts share. A chart is one tab stop: arrows, Home, End and the page keys move through
// its marks, Enter chooses one, and Escape hides the tooltip. It is redrawn to fit its width.
'use strict';

/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {string} [unit] a base unit, "%", or "x" for a ratio
 * @property {boolean} [log] what is not positive then sits at the low end
 * @property {number[]} [include] values that must be in range besides the data, such as 0
 */

/**
 * @typedef {object} Details A tooltip.
 * @property {string} title
 * @property {string[][]} rows each a name and a value; those with an empty value are left out
 */

/** @typedef {{value: number, label?: string}} Guide A dashed line at a value of the y axis. */
/** @typedef {{name: string, tone: Tone, faded?: boolean, whisker?: boolean}} LegendEntry */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/**
 * @typedef {object} ChartOptions
 * @property {string} title
 * @property {string} [caption]
 * @property {LegendEntry[]} [legend] in place of the chart's own
 * @property {number} [height] in pixels
 */

/**
 * @typedef {object} Drawing
 * @property {Element[]} layers
 * @property {number} count of marks
 * @property {(mark: number) => Box} box where the mark is
 * @property {(x: number, y: number) => number} [markAt] -1 for none; by default, by the boxes
 * @property {(mark: number) => Details} details
 * @property {number} [stride] the marks in a row, when up and down move by rows
 * @property {(mark: number) => void} [choose]
 */

/**
 * @typedef {object} Scale
 * @property {string} title with the unit
 * @property {{value: number, text: string}[]} ticks
 * @property {(value: number) => number} fraction of the way along the axis, from 0 to 1
 */

const LINE_HEIGHT = 15;
const TEXT_RULER = /** @type {CanvasRenderingContext2D} */ (
  document.createElement('canvas').getContext('2d'));
TEXT_RULER.font = `12px ${getComputedStyle(document.body).fontFamily}`;

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Child|Child[])[]} children
 */
function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  return fill(withAttributes(node, attributes), ...children);
}

/** @param {number} index */
function seriesTone(index) {
  return /** @type {Tone} */ (`s${index % 8}`);
}

/** @param {string[]} texts */
function widestText(texts) {
  return texts.reduce((most, text) => Math.max(most, TEXT_RULER.measureText(text).width), 0);
}

/**
 * Breaks at newlines, then after spaces and punctuation, and within a word only when it must.
 * @param {string} text
 * @param {number} width
 */
function wrapText(text, width) {
  return text.split('\n').flatMap(paragraph => {
    const lines = [''];
    for (const word of paragraph.match(/\[?[^ /,=[]*[ /,=]*/g) ?? []) {
      for (const piece of widestText([word.trim()]) > width ? [...word] : [word]) {
        const last = lines.length - 1;
        if (lines[last] && widestText([(lines[last] + piece).trim()]) > width) lines.push(piece);
        else lines[last] += piece;
      }
    }
    return lines;
  });
}

/**
 * Lines of text, the first centred on y.
 * @param {string[]} lines
 * @param {number} x
 * @param {number} y
 * @param {'start'|'middle'|'end'} anchor
 */
function svgText(lines, x, y, anchor, className = '') {
  return svg('text', {'text-anchor': anchor, class: className},
    lines.map((line, i) => svg('tspan', {x, y: y + 4 + i * LINE_HEIGHT}, line)));
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
function linearTicks(low, high, most) {
  const rough = high / most - low / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const count = Math.min(most, Math.floor(high / step) - first) + 1;
  return Array.from({length: count}, (_, i) => (first + i) * step);
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
function logTicks(low, high, most) {
  const decades = Math.log10(high) - Math.log10(low);
  const factors = decades * 2 <= most ? [1, 2, 5] : [1];
  const stride = Math.ceil(decades / most);
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power += stride)
    ticks.push(...factors.map(factor => Number(`${factor}e${power}`)));
  return ticks.filter(tick => tick >= low && tick <= high);
}

/**
 * The least and the greatest of the finite values.
 * @param {ArrayLike<number|null|undefined>[]} columns
 */
function extentOf(columns, positiveOnly = false) {
  let low = Infinity;
  let high = -Infinity;
  for (const column of columns) {
    for (let i = 0; i < column.length; i++) {
      const value = column[i] ?? NaN;
      if (!Number.isFinite(value) || (positiveOnly && value <= 0)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return low <= high ? [low, high] : [1, 1];
}

/**
 * @param {Axis} axis
 * @param {ArrayLike<number|null|undefined>[]} columns the values to hold
 * @param {number} most ticks
 * @returns {Scale}
 */
function makeScale(axis, columns, most) {
  const {label, unit = '', log = false, include = []} = axis;
  const [least, greatest] = extentOf([...columns, include], log);
  const warp = log ? Math.log10 : (/** @type {number} */ value) => value;
  const flat = greatest - least <= Math.abs(greatest) * 1e-9;
  const margin = flat ? (log ? 0.1 : Math.abs(greatest) / 20 || 1)
    : warp(greatest) / 20 - warp(least) / 20;
  const from = !log && least === 0 ? 0 : warp(least) - margin;
  const to = warp(greatest) + margin;
  const [low, high] = log ? [10 ** from, 10 ** to].map(end =>
    Math.min(Number.MAX_VALUE, Math.max(Number.MIN_VALUE, end))) : [from, to];

  // Across decades each tick has its own unit; otherwise the title has the one for all.
  const decades = log && high / low > 10;
  const own = decades && DISPLAY_UNITS.has(unit);
  const [name, scale] = own ? ['', 1] : displayUnit(Math.max(-least, greatest), unit);
  const values = decades ? logTicks(low, high, most)
    : linearTicks(low / scale, high / scale, most).map(tick => tick * scale);
  const suffix = unit === '%' || unit === 'x' ? unit : '';
  // A metric may be named after the unit that it was written in: "ns/op", "time (ms)".
  const plain = !DISPLAY_UNITS.has(unit) ? label : label.replace(/ ?\((?:[nuµm]?s|[kKMG]?i?B(?:\/s)?)\)$/, '');
  const title = name && DISPLAY_UNITS.has(unit) ? plain.replace(/^(?:[kMG]?B\/s$|(?:[num]s|B)(?=\/))/, name) : plain;
  const remarks = [!`${title}/`.startsWith(`${name}/`) && name, log && 'log scale'].filter(Boolean).join(', ');
  return {
    title: remarks ? `${title} (${remarks})` : title,
    ticks: values.map(value =>
      ({value, text: own ? formatAmount(value, unit) : formatExact(value / scale, suffix)})),
    fraction: value =>
      log && value <= 0 ? 0 : Math.max(0, Math.min(1, (warp(value) - from) / (to - from))),
  };
}

/**
 * The room that leftAxis needs.
 * @param {Scale} scale
 */
function leftMargin(scale) {
  return Math.ceil(widestText(scale.ticks.map(tick => tick.text))) + 32;
}

/** @type {(box: Box, scale: Scale, value: number) => number} */
const placeX = (box, scale, value) => box.left + scale.fraction(value) * (box.right - box.left);
/** @type {(box: Box, scale: Scale, value: number) => number} */
const placeY = (box, scale, value) => box.bottom - scale.fraction(value) * (box.bottom - box.top);

/** @type {(x: number, y: number, radius: number) => Box} */
const boxAround = (x, y, radius) =>
  ({left: x - radius, top: y - radius, right: x + radius, bottom: y + radius});

/** @type {(x1: number, y1: number, x2: number, y2: number, className: string) => SVGElement} */
const svgLine = (x1, y1, x2, y2, className) => svg('line', {x1, y1, x2, y2, class: className});

/** @type {(box: Box, attributes: Attributes) => SVGElement} */
const svgRect = ({left, top, right, bottom}, attributes) =>
  svg('rect', {x: left, y: top, width: right - left, height: bottom - top, ...attributes});

/** @type {(box: Box, title: string) => SVGElement} */
const leftTitle = (box, title) => withAttributes(svgText([title], 0, 0, 'middle', 'axis-title'),
  {transform: `translate(8 ${(box.top + box.bottom) / 2}) rotate(-90)`});

/** @type {(box: Box, title: string, y: number) => SVGElement} */
const bottomTitle = (box, title, y) => svgText([title],
  Math.min((box.left + box.right) / 2, box.right - widestText([title]) / 2), y, 'middle', 'axis-title');

/**
 * @param {Box} box
 * @param {Scale} scale
 * @param {Guide[]} guides
 */
function leftAxis(box, scale, guides = []) {
  const ticks = scale.ticks.flatMap(({value, text}) => {
    const y = placeY(box, scale, value);
    return [svgLine(box.left, y, box.right, y, 'grid'), svgText([text], box.left - 8, y, 'end')];
  });
  const lines = guides.flatMap(({value, label}) => {
    const y = placeY(box, scale, value);
    return [svgLine(box.left, y, box.right, y, 'guide'),
      label && svgText([label], box.right - 2, y - 9, 'end', 'halo')];
  });
  return [...ticks, ...lines, leftTitle(box, scale.title),
    svgLine(box.left, box.bottom, box.right, box.bottom, 'rule')];
}

/**
 * Takes 44 pixels below the box.
 * @param {Box} box
 * @param {Scale} scale
 */
function bottomAxis(box, scale) {
  let free = 0;
  const ticks = scale.ticks.flatMap(({value, text}) => {
    const x = placeX(box, scale, value);
    const half = widestText([text]) / 2;
    const fits = x - half >= free && x + half <= box.right + 16;
    if (fits) free = x + half + 8;
    return [svgLine(x, box.top, x, box.bottom, 'grid'),
      fits && svgText([text], x, box.bottom + 13, 'middle')];
  });
  return [...ticks, bottomTitle(box, scale.title, box.bottom + 34)];
}

/**
 * @param {Drawing} drawing
 * @param {number} x
 * @param {number} y
 */
function markNear(drawing, x, y) {
  if (drawing.markAt) return drawing.markAt(x, y);
  let found = -1;
  let least = 12;
  for (let mark = 0; mark < drawing.count; mark++) {
    const {left, top, right, bottom} = drawing.box(mark);
    const distance = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    if (distance < least) [found, least] = [mark, distance];
  }
  return found;
}

/**
 * @param {Drawing} drawing
 * @param {number} mark
 * @param {string} key
 */
function markAfterKey({count, stride = 1}, mark, key) {
  const leap = Math.ceil(count / 10);
  const step = new Map([['ArrowRight', 1], ['ArrowLeft', -1], ['ArrowDown', stride],
    ['ArrowUp', -stride], ['PageDown', leap], ['PageUp', -leap], ['End', count], ['Home', -count],
  ]).get(key);
  if (step === undefined) return undefined;
  const next = Math.max(0, Math.min(count - 1, mark + step));
  return key.startsWith('Arrow') && mark >= 0 && next !== mark + step ? mark : next;
}

/**
 * Puts the ring on a mark, and the tooltip beside it if the mark is in the window.
 * @param {HTMLElement} ring
 * @param {HTMLElement} tip
 * @param {Box} box
 * @param {Details} details
 */
function showTooltip(ring, tip, box, {title, rows}) {
  ring.style.cssText = `left:${box.left}px;top:${box.top}px;` +
    `width:${box.right - box.left}px;height:${box.bottom - box.top}px`;
  fill(tip, el('strong', {}, title), factList(rows.filter(row => row[1])));
  const mark = ring.getBoundingClientRect();
  const {clientWidth, clientHeight} = document.documentElement;
  tip.hidden = mark.bottom < 0 || mark.top > clientHeight;
  const {offsetWidth: width, offsetHeight: height} = tip;
  const beside = [mark.right + 10, mark.left - 10 - width]
    .find(x => x >= 0 && x + width <= clientWidth);
  const clear = mark.top > height + 10 ? mark.top - height - 10 : mark.bottom + 10;
  tip.style.left = `${beside ?? Math.max(0, (clientWidth - width) / 2)}px`;
  tip.style.top = `${Math.max(0, Math.min(beside === undefined ? clear : mark.top, clientHeight - height - 4))}px`;
}

/**
 * Makes `plot` answer to pointer and keys.
 * @param {HTMLElement} plot
 * @param {HTMLElement} tip
 * @returns {(drawing: Drawing) => void} shows a drawing in it
 */
function interactivePlot(plot, tip) {
  const ring = el('div', {class: 'ring'});
  /** @type {Drawing|undefined} */
  let drawing;
  let current = -1;
  let byKeys = false;
  /** @param {number} mark */
  const point = mark => {
    current = drawing && mark < drawing.count ? mark : -1;
    ring.hidden = tip.hidden = current < 0;
    if (drawing && current >= 0) showTooltip(ring, tip, drawing.box(mark), drawing.details(mark));
    if (current >= 0) addEventListener('scroll', follow, true);
    else removeEventListener('scroll', follow, true);
  };
  // Keys scroll to their mark, whereas scrolling takes a mark away from the pointer.
  const follow = () => point(byKeys ? current : -1);
  /** @param {MouseEvent} event */
  const track = event => {
    const {left, top} = plot.getBoundingClientRect();
    byKeys = false;
    if (drawing) point(markNear(drawing, event.clientX - left + plot.scrollLeft, event.clientY - top));
  };
  const choose = () => current >= 0 && drawing?.choose?.(current);

  plot.addEventListener('pointermove', track);
  plot.addEventListener('click', event => { track(event); choose(); });
  plot.addEventListener('pointerleave', () => byKeys || point(-1));
  plot.addEventListener('focus', () => {
    byKeys = true;
    point(Math.max(current, 0));
  });
  plot.addEventListener('blur', () => point(-1));
  plot.addEventListener('keydown', event => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Escape') point(-1);
    if (event.key === 'Enter') choose();
    const next = drawing && markAfterKey(drawing, current, event.key);
    if (next === undefined) return;
    event.preventDefault();
    byKeys = true;
    point(next);
    ring.scrollIntoView({block: 'nearest', inline: 'nearest'});
  });
  point(-1);
  return next => {
    drawing = next;
    for (const layer of next.layers) layer.setAttribute('aria-hidden', 'true');
    fill(plot, next.layers, ring);
    point(current);
  };
}

/**
 * @param {ChartOptions} options
 * @param {LegendEntry[]} ownLegend
 * @param {(width: number, plot: HTMLElement) => Drawing} draw
 */
function chartFrame({title, caption, legend}, ownLegend, draw) {
  const plot = el('div', {class: 'plot', tabindex: 0, role: 'application',
    'aria-roledescription': 'chart', 'aria-label': `${title}. Arrow keys read its values.`});
  const tip = el('div', {class: 'tooltip', role: 'status'});
  const show = interactivePlot(plot, tip);
  const redraw = () => plot.clientWidth > 0 && show(draw(Math.max(plot.clientWidth, 240), plot));
  onWidth(plot, redraw);
  queueMicrotask(redraw);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);

  const entries = (legend ?? ownLegend).map(({name, tone, faded, whisker}) => el('li', {},
    el('i', {class: `tone-${tone}${faded ? ' faded' : ''}${whisker ? ' whisker' : ''}`}), name));
  return el('figure', {}, el('h3', {}, title),
    entries.length > 0 && el('ul', {class: 'legend'}, entries), plot, tip,
    caption && el('figcaption', {}, caption));
}
