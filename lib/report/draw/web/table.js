// Tables hold one page of rows at a time, so their size costs only in sorting and filtering.
'use strict';

/**
 * @typedef {object} TableColumn
 * @property {string} title
 * @property {(row: number) => string} text
 * @property {(row: number) => number} [number] makes it a column of numbers, sorted by this, NaN last
 * @property {(row: number) => string} [exact] shown on hover
 * @property {(row: number) => Tone|undefined} [tone]
 * @property {string} [unit] shown after the title
 * @property {boolean} [hidden] not shown, though the filter sees it
 * @property {boolean} [derived] made of hidden columns, so the filter need not search it
 */

/**
 * @typedef {object} TableOptions
 * @property {string} label for a screen reader
 * @property {TableColumn[]} columns
 * @property {number} count of rows
 * @property {string} [caption]
 * @property {number} [pageSize]
 * @property {(row: number) => void} [onChoose] on a click or Enter; arrows then move between rows
 */

const NATURAL_ORDER = new Intl.Collator('en', {numeric: true}).compare;

/**
 * A word matches part of any text column, and title=value the whole of that column. A row must
 * match all terms; a minus sign reverses one, and double quotes keep spaces in one.
 * @param {number[]} rows
 * @param {TableColumn[]} columns
 * @param {string} query
 */
function filterRows(rows, columns, query) {
  for (const typed of query.toLowerCase().match(/(?:"(?:[^"\\]|\\.)*"?|[^\s"])+/g) ?? []) {
    const reversed = typed.length > 1 && typed[0] === '-';
    const term = typed.slice(Number(reversed)).replace(/\\(["\\])|"/g, '$1');
    const named = columns.filter(({title}) => term.startsWith(`${title.toLowerCase()}=`));
    const tests = (named.length > 0 ? named : columns.filter(column => !column.number && !column.derived)).map(column => {
      /** @type {Map<string, boolean>} */
      const seen = new Map();
      return (/** @type {number} */ row) => {
        const text = column.text(row);
        let found = seen.get(text);
        if (found === undefined) {
          found = named.length > 0 ? `${column.title}=${text}`.toLowerCase() === term
            : text.toLowerCase().includes(term);
          seen.set(text, found);
        }
        return found;
      };
    });
    rows = rows.filter(row => tests.some(test => test(row)) !== reversed);
  }
  return rows;
}

/**
 * The term that keeps just the rows with this value in this column.
 * @param {string} title
 * @param {string} value
 */
function filterTerm(title, value) {
  const term = `${title}=${value}`;
  return /^-|[\s"\\]/.test(term) ? `"${term.replace(/["\\]/g, '\\$&')}"` : term;
}

/**
 * @param {number} count
 * @param {TableColumn} column
 * @param {number} direction 1 or -1
 */
function sortRows(count, column, direction) {
  const rows = Array.from({length: count}, (_, row) => row);
  let keyOf = column.number;
  if (!keyOf) {
    const texts = rows.map(column.text);
    const ranks = new Map([...new Set(texts)].sort(NATURAL_ORDER).map((text, rank) => [text, rank]));
    keyOf = row => texts[row] ? ranks.get(texts[row]) ?? NaN : NaN;
  }
  const keys = Float64Array.from(rows, keyOf);
  return rows.filter(row => !Number.isNaN(keys[row]))
    .sort((a, b) => direction * (keys[a] - keys[b]) || a - b)
    .concat(rows.filter(row => Number.isNaN(keys[row])));
}

/**
 * @param {TableOptions} options
 * @param {number} row
 * @param {boolean} first only one row is a tab stop
 */
function tableRow({columns, onChoose}, row, first) {
  const node = el('tr', {tabindex: onChoose && (first ? 0 : -1)}, columns.map(column => {
    const tone = column.tone?.(row);
    const text = column.text(row);
    const kind = column.number ? 'number' : text.length > 40 ? 'long' : '';
    return el('td', {title: column.exact?.(row) || null,
      class: tone && tone !== 'plain' ? `${kind} toned tone-${tone}` : kind}, text);
  }));
  if (!onChoose) return node;
  const choose = () => {
    node.parentElement?.querySelector('[aria-current]')?.removeAttribute('aria-current');
    node.setAttribute('aria-current', 'true');
    onChoose(row);
  };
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
 * @param {(direction: number) => void} sort
 */
function tableHeading(column, sort) {
  const cycle = column.number ? ['descending', 'ascending'] : ['ascending', 'descending'];
  const node = el('th', {scope: 'col', class: column.number && 'number'});
  return fill(node, column.title && button(column.title, () => {
    const next = cycle[cycle.indexOf(node.getAttribute('aria-sort') ?? '') + 1];
    for (const other of node.parentElement?.children ?? []) other.removeAttribute('aria-sort');
    withAttributes(node, {'aria-sort': next});
    sort(next ? (next === 'ascending' ? 1 : -1) : 0);
  }), column.unit && el('small', {}, column.unit));
}

/**
 * A table to sort and, when it is long, to filter. The element's `filter` sets the query.
 * @param {TableOptions} options
 */
function dataTable(options) {
  const {label, count, caption, pageSize = 25} = options;
  const columns = options.columns.filter(column => !column.hidden);
  const given = Array.from({length: count}, (_, row) => row);
  let sorted = given;
  let rows = given;
  const body = el('tbody');
  const status = el('span', {role: 'status'});
  const search = el('input', {type: 'search', 'aria-label': `Filter ${label}`,
    placeholder: 'Filter: word, column=value, -word'});
  let start = 0;
  const previous = button('Previous', () => show(start - pageSize));
  const next = button('Next', () => show(start + pageSize));
  /** @param {number} first */
  function show(first) {
    if (first < 0 || (first > 0 && first >= rows.length)) return;
    start = first;
    const page = rows.slice(start, start + pageSize);
    fill(body, page.map((row, i) => tableRow({...options, columns}, row, i === 0)));
    status.textContent = rows.length === 0 ? 'No row matches'
      : `${formatExact(start + 1)}–${formatExact(start + page.length)} of ${formatCount(rows.length, 'row')}`;
    previous.setAttribute('aria-disabled', String(start === 0));
    next.setAttribute('aria-disabled', String(start + pageSize >= rows.length));
  }
  const refilter = () => {
    rows = filterRows(sorted, options.columns, search.value);
    show(0);
  };
  search.addEventListener('input', refilter);
  const headings = columns.map(column => tableHeading(column, direction => {
    sorted = direction ? sortRows(count, column, direction) : given;
    refilter();
  }));
  show(0);

  const tools = el('div', {class: 'tools', hidden: count <= Math.min(10, pageSize) && ''},
    search, status, count > pageSize && el('span', {}, previous, ' ', next));
  const node = el('div', {class: 'table'}, tools,
    el('div', {class: 'scroll'},
      el('table', {'aria-label': label}, el('thead', {}, el('tr', {}, headings)), body)),
    caption && remark(caption));
  return Object.assign(node, {
    /** @param {string} query */
    filter(query) {
      search.value = query;
      tools.hidden = false;
      refilter();
      search.focus();
    },
  });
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
  const scales = new Map([...DISPLAY_UNITS.values()].flat()).set('us', 1e3);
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
