// Tables hold one page of rows at a time, so their size costs only in sorting and filtering.
'use strict';

/**
 * @typedef {object} TableColumn
 * @property {string} title
 * @property {(row: number) => string} text
 * @property {(row: number) => number} [number] makes it a column of numbers, sorted by this, NaN last
 * @property {(row: number) => number} [rank] sorts a column of text in the same way
 * @property {(row: number) => string} [exact] shown on hover
 * @property {(row: number) => Tone|undefined} [tone]
 * @property {string[]} [values] its different texts, where known, which saves reading every row
 * @property {string} [unit] shown after the title
 * @property {boolean} [hidden] not shown, though the filter sees it
 * @property {boolean} [derived] made of other columns or rows, so the filter does not search it
 */

/**
 * @typedef {object} TableOptions
 * @property {string} label for a screen reader
 * @property {TableColumn[]} columns
 * @property {number} count of rows
 * @property {string} [caption]
 * @property {number} [pageSize]
 * @property {string} [key] of its filter, order and current row in the view; by default, the label
 * @property {(rows: number[]) => number[]} [narrow] picks the rows to list from those that match
 * @property {(row: number) => void} [onChoose] on a click or Enter; arrows then move between rows
 * @property {(row: number|undefined) => void} [onCurrent] with the chosen row, or else the first
 *   one shown, whenever that may have changed
 */

const NATURAL_ORDER = new Intl.Collator('en', {numeric: true}).compare;

/**
 * @param {number[]} rows
 * @param {TableColumn} column
 * @param {number} direction 1 or -1
 */
function sortRows(rows, column, direction) {
  let keyOf = column.number ?? column.rank;
  if (!keyOf) {
    const texts = [...new Set(rows.map(column.text))].filter(Boolean).sort(NATURAL_ORDER);
    const ranks = new Map(texts.map((text, rank) => [text, rank]));
    keyOf = row => ranks.get(column.text(row)) ?? NaN;
  }
  const keys = Float64Array.from(rows, keyOf);
  const places = rows.map((_, i) => i);
  return places.filter(i => !Number.isNaN(keys[i]))
    .sort((a, b) => direction * (keys[a] - keys[b]) || a - b)
    .concat(places.filter(i => Number.isNaN(keys[i]))).map(i => rows[i]);
}

/**
 * @param {TableColumn[]} columns
 * @param {number} row
 * @param {(() => void)|undefined} choose
 */
function tableRow(columns, row, choose) {
  const node = el('tr', {}, columns.map(column => {
    const tone = column.tone?.(row);
    const text = column.text(row);
    const kind = column.number ? 'number' : text.length > 40 ? 'long' : '';
    return el('td', {title: column.exact?.(row) || null, 'data-title': column.title,
      class: tone && tone !== 'plain' ? `${kind} toned tone-${tone}` : kind}, text);
  }));
  if (!choose) return node;
  node.addEventListener('click', choose);
  node.addEventListener('keydown', event => {
    const next = event.key === 'ArrowDown' ? node.nextSibling
      : event.key === 'ArrowUp' ? node.previousSibling : null;
    if (event.key === 'Enter') choose();
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
  });
  return node;
}

/**
 * A heading that sorts one way, then the other, then not at all. Numbers start with the largest.
 * @param {TableColumn} column
 * @param {string} key in the view, which holds "+title" or "-title"
 * @param {() => void} onChange
 */
function tableHeading({title, unit, number, rank}, key, onChange) {
  const cycle = (number || rank ? ['-', '+'] : ['+', '-']).map(sign => sign + title);
  const sort = button('', () => {
    keepInView(key, cycle[cycle.indexOf(VIEW.get(key) ?? '') + 1] ?? '');
    onChange();
  });
  return el('th', {scope: 'col', class: number && 'number'},
    title && fill(sort, (title.match(/[^._]+[._]*|[._]+/g) ?? []).flatMap((part, i) => [i > 0 && el('wbr'), part])),
    unit && el('small', {}, unit));
}

/**
 * So that no column is cut off, a table that is too wide wraps its text, or else its rows.
 * @param {HTMLElement} frame
 */
function fitTable(frame) {
  for (const layout of ['', 'tight', 'stacked']) {
    frame.dataset.layout = layout;
    if (frame.scrollWidth <= frame.clientWidth) return;
  }
}

/**
 * A table to sort and, when it is long, to filter.
 * @param {TableOptions} options
 */
function dataTable(options) {
  const {label, count, caption, pageSize = 25, key = label, narrow = rows => rows, onChoose, onCurrent} = options;
  const [filterKey, sortKey, rowKey] = ['filter', 'sort', 'row'].map(name => `${key}.${name}`);
  const columns = options.columns.filter(column => !column.hidden);
  const filter = new TableFilter(options.columns, count);
  /** @type {number[]} */
  let rows = [];
  let start = 0;
  const body = el('tbody');
  const status = el('span', {role: 'status'});
  const search = el('input', {type: 'search', 'aria-label': `Filter ${label}`, autocomplete: 'off',
    placeholder: 'Filter: word, column=value, -word', value: VIEW.get(filterKey)});
  const previous = button('Previous', () => turnTo(start - pageSize));
  const next = button('Next', () => turnTo(start + pageSize));
  const headings = columns.map(column => tableHeading(column, sortKey, restart));
  const frame = el('div', {class: 'scroll'},
    el('table', {'aria-label': label}, el('thead', {}, el('tr', {}, headings)), body));

  /** @param {number} place in `rows`, on the page that is shown */
  function mark(place) {
    [...body.children].forEach((node, i) => {
      if (onChoose) node.setAttribute('tabindex', start + i === place ? '0' : '-1');
      node.ariaCurrent = onCurrent && start + i === place ? 'true' : null;
    });
    onCurrent?.(rows[place]);
  }
  /** Shows the page that has the view's row. */
  function show() {
    const place = Math.max(0, rows.indexOf(Number(VIEW.get(rowKey) ?? NaN)));
    start = place - place % pageSize;
    const page = rows.slice(start, start + pageSize);
    fill(body, page.map((row, i) => tableRow(columns, row, onChoose && (() => {
      keepInView(rowKey, String(row));
      mark(start + i);
      onChoose(row);
    }))));
    status.textContent = rows.length === 0 ? 'No row matches'
      : `${formatExact(start + 1)}–${formatExact(start + page.length)} of ${formatCount(rows.length, 'row')}`;
    previous.setAttribute('aria-disabled', String(start === 0));
    next.setAttribute('aria-disabled', String(start + pageSize >= rows.length));
    mark(place);
    queueMicrotask(() => fitTable(frame));
  }
  /** @param {number} place */
  function turnTo(place) {
    if (place < 0 || place >= rows.length) return;
    keepInView(rowKey, String(rows[place]));
    show();
  }
  function list() {
    const order = VIEW.get(sortKey) ?? '';
    const sorted = columns.findIndex(({title}) => title && title === order.slice(1));
    headings.forEach((node, i) => { node.ariaSort = i !== sorted ? null : order[0] === '-' ? 'descending' : 'ascending'; });
    rows = narrow(filter.rows(search.value));
    if (sorted >= 0) rows = sortRows(rows, columns[sorted], order[0] === '-' ? -1 : 1);
    show();
  }
  function restart() {
    keepInView(filterKey, search.value);
    keepInView(rowKey, '');
    list();
  }
  search.addEventListener('input', restart);
  onWidth(frame, () => fitTable(frame));
  list();

  const tools = (count > Math.min(10, pageSize) || search.value !== '') && el('div', {class: 'tools'},
    search, filter.menu(search, restart), status, count > pageSize && el('span', {}, previous, ' ', next));
  return Object.assign(el('div', {class: 'table'}, tools, frame, caption && remark(caption)), {
    /** @param {number} row */
    lists: row => rows.includes(row)});
}

/**
 * @typedef {object} Grid Rows of text, as from html_grid.
 * @property {{title: string, numeric?: boolean}[]} columns those empty in every row are left out
 * @property {string[][]} rows
 * @property {Tone[]} [tones] of each row's first cell
 */

/**
 * A dataTable of text. A numeric column sorts by the number that each cell starts with.
 * @param {string} label
 * @param {Grid} grid
 * @param {Partial<TableOptions>} options
 */
function gridTable(label, {columns, rows, tones}, options = {}) {
  const scales = new Map([...DISPLAY_UNITS.values()].flat());
  /** @param {string} text */
  const amount = text => parseFloat(text.replaceAll(',', '')) * (scales.get(text.split(' ')[1]) ?? 1);
  return dataTable({label, count: rows.length, ...options,
    columns: columns.flatMap(({title, numeric}, i) => rows.some(row => row[i]) ? [{
      title,
      text: row => rows[row][i] ?? '',
      number: numeric ? row => amount(rows[row][i] ?? '') : undefined,
      tone: row => i === 0 ? tones?.[row] : undefined,
    }] : [])});
}
