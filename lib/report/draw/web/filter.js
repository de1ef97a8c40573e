// The filter of a table. A row must match every term of a query:
//
//   word          a whole word or number of any column; if no row has that, a part of one
//   title=value   the whole of that column
//   -term         reverses a term, as does title!=value
//
// Case does not matter, double quotes keep spaces in a term, and "Enum.Value" stands for "Value".
'use strict';

/** @typedef {{reversed: boolean, named: TableColumn[], value: string}} FilterTerm */

const MOST_OFFERED_VALUES = 40;

/** @param {string} text */
const literalPattern = text => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * The term that keeps just the rows with this value in this column.
 * @param {string} title
 * @param {string} value
 */
function filterTerm(title, value) {
  const term = `${title}=${value}`;
  return /^-|[\s"\\]/.test(term) ? `"${term.replace(/["\\]/g, '\\$&')}"` : term;
}

class TableFilter {
  /**
   * @param {TableColumn[]} columns
   * @param {number} count of rows
   */
  constructor(columns, count) {
    this.columns = columns.filter(column => column.title && !column.derived);
    this.count = count;
    /** @type {Map<TableColumn, {texts: string[], codes: Uint32Array}>} */
    this.indexes = new Map();
    this.titles = this.columns.map(({title}) => literalPattern(title).replace(/[ _]/g, '[ _]'));
  }

  /**
   * A column's different texts, and which one each row has.
   * @param {TableColumn} column
   */
  index(column) {
    let index = this.indexes.get(column);
    if (!index) {
      /** @type {Map<string, number>} */
      const seen = new Map();
      const codes = new Uint32Array(this.count).map((_, row) => {
        const text = column.text(row);
        return seen.get(text) ?? seen.set(text, seen.size).size - 1;
      });
      this.indexes.set(column, index = {texts: [...seen.keys()], codes});
    }
    return index;
  }

  /**
   * Each term as it was typed, and its meaning. One that lacks its value yet is left out.
   * @param {string} query
   * @returns {(FilterTerm & {typed: string})[]}
   */
  terms(query) {
    const sign = '\\s*(!?)==?\\s*';
    const token = new RegExp(`(?:-?(?:${this.titles.join('|')})${sign})?(?:"(?:[^"\\\\]|\\\\.)*"?|${sign}|[^\\s"])*`, 'gi');
    return (query.match(token) ?? []).filter(Boolean).map(typed => {
      const minus = typed.length > 1 && typed[0] === '-';
      const text = typed.slice(Number(minus)).replace(/\\(["\\])|"/g, '$1');
      const heads = this.titles.map(title => text.match(new RegExp(`^${title}${sign}`, 'i')));
      const named = this.columns.filter((_, i) => heads[i]);
      const head = heads.find(Boolean) ?? (typed.includes('"') ? null : text.match(new RegExp(sign)));
      const value = !head ? text : named.length === 0 ? text.replace(head[0], '=') : text.slice(head[0].length);
      return {typed, reversed: minus !== Boolean(head?.[1]), named, value};
    }).filter(({value, typed}) => value || typed.endsWith('""'));
  }

  /**
   * @param {TableColumn[]} columns
   * @param {string} pattern
   * @returns {((row: number) => boolean)[]} a test for each column that has a match
   */
  textTests(columns, pattern) {
    const expression = new RegExp(pattern, 'i');
    return columns.filter(column => !column.number).flatMap(column => {
      const {texts, codes} = this.index(column);
      const found = texts.map(text => expression.test(text));
      return found.includes(true) ? [(/** @type {number} */ row) => found[codes[row]]] : [];
    });
  }

  /**
   * The same for a number, which matches in full or as it is shown.
   * @param {TableColumn[]} columns
   * @param {string} value
   */
  numberTests(columns, value) {
    const wanted = Number(value.replace(/,|[%x]$/g, ''));
    const scales = [1, ...new Set([...DISPLAY_UNITS.values()].flat().map(([, scale]) => scale))];
    return !/\d/.test(value) || Number.isNaN(wanted) ? [] : columns.flatMap(({number, text}) => {
      if (!number) return [];
      const found = new Uint8Array(this.count).map((_, row) => {
        const amount = number(row);
        return Number(amount === wanted || (scales.some(scale => Math.abs(amount / scale - wanted) < 1) &&
          parseFloat(text(row).replaceAll(',', '')) === wanted));
      });
      return found.includes(1) ? [(/** @type {number} */ row) => found[row] > 0] : [];
    });
  }

  /** @param {FilterTerm} term */
  tests({named, value}) {
    const anywhere = named.length === 0;
    const columns = anywhere ? this.columns : named;
    const full = literalPattern(value);
    const short = literalPattern(value.replace(/(^|=)[a-z][a-z\d]*\.(?=[a-z]\w*$)/i, '$1'));
    /** @param {string} word */
    const whole = word => anywhere ? `(?:^|\\W)${word}(?!\\w)` : `^${word}$`;
    const exact = [...this.textTests(columns, whole(full)), ...this.numberTests(columns, value)];
    if (exact.length > 0) return exact;
    // A name such as PACK_ISOLATE is never meant as the end of UNPACK_ISOLATE.
    const part = !anywhere ? [] : this.textTests(columns, /^[a-z\d]+_/i.test(value) ? `(?:^|[^a-z\\d])${full}` : full);
    return part.length > 0 || short === full ? part : this.textTests(columns, whole(short));
  }

  /**
   * The rows that match, in order.
   * @param {string} query
   */
  rows(query) {
    let rows = Array.from({length: this.count}, (_, row) => row);
    for (const term of this.terms(query)) {
      const tests = this.tests(term);
      rows = rows.filter(row => tests.some(test => test(row)) !== term.reversed);
    }
    return rows;
  }

  /**
   * A menu of the values of each column that has few, or nothing. A choice takes the place of what
   * the query says of that column.
   * @param {HTMLInputElement} search
   * @param {() => void} onChange
   */
  menu(search, onChange) {
    const groups = this.columns.filter(column => !column.number && !column.rank).flatMap(column => {
      const values = (column.values ?? this.index(column).texts).filter(Boolean);
      return values.length < 2 || values.length > MOST_OFFERED_VALUES ? [] : [el('optgroup', {label: column.title},
        values.sort(NATURAL_ORDER).map(value => el('option', {value: filterTerm(column.title, value)}, value)))];
    });
    const menu = el('select', {'aria-label': 'Filter by a value', autocomplete: 'off'},
      el('option', {value: ''}, 'Choose a value'), groups);
    menu.addEventListener('change', () => {
      const [chosen] = this.terms(menu.value);
      const kept = this.terms(search.value).filter(term => term.named[0] !== chosen.named[0]);
      search.value = [...kept, chosen].map(term => term.typed).join(' ');
      menu.value = '';
      onChange();
    });
    return groups.length > 0 && menu;
  }
}
