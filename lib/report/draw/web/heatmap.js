'use strict';

/**
 * @typedef {object} HeatCell
 * @property {number} value
 * @property {string} [text] shown in the cell, in place of the rounded value
 * @property {string[][]} [rows] more for the tooltip
 */

/**
 * @typedef {object} HeatmapOptions
 * @property {string} rowLabel
 * @property {string[]} rows
 * @property {string} columnLabel
 * @property {string[]} columns
 * @property {(HeatCell|null|undefined)[][]} cells by row, then column; null where none was measured
 * @property {Axis} axis names the values; with `log`, half and double are equally strong
 * @property {number} [centre] the value that gets no colour; the least one by default
 * @property {Tone} [above] the colour of values above the centre
 * @property {Tone} [below]
 * @property {number} [reach] full colour takes at least this distance from the centre
 */

/**
 * A value for each pair of two categories, written in the cell and shown by its colour.
 * @param {ChartOptions & HeatmapOptions} options
 */
function heatmapChart(options) {
  const {rows, columns, axis, above = 's0', below = 's1', reach = 0} = options;
  const cells = rows.flatMap((_, row) => columns.map((_, column) => options.cells[row]?.[column]));
  const [least, greatest] = extentOf([cells.map(cell => cell?.value)], axis.log);
  const centre = options.centre ?? least;
  /** @param {number} value */
  const distance = value => Math.abs(axis.log ? Math.log(value / centre) : value - centre);
  const furthest = Math.max(distance(least), distance(greatest), distance(centre + reach)) || 1;
  const texts = cells.map(cell => cell ? cell.text ?? formatAmount(cell.value, axis.unit) : '–');
  /** @param {number} value */
  const rounded = value => axis.unit === 'x' ? `${value.toFixed(2)}x` : formatAmount(value, axis.unit);
  const legend = [
    ...least < centre ? [{name: `down to ${rounded(least)}`, tone: below}] : [],
    ...greatest > centre ? [{name: `up to ${rounded(greatest)}`, tone: above}] : []];

  return chartFrame(options, legend, room => {
    const names = rows.map(name => wrapText(name, Math.max(100, room * 0.3)));
    const left = Math.ceil(widestText([...names.flat(), options.rowLabel])) + 12;
    const word = Math.min(160, widestText(columns.flatMap(name => name.split(/\s/))));
    const across = Math.max(word + 12, widestText(texts) + 14,
      Math.min(150, Math.floor((room - left) / columns.length)));
    const heads = columns.map(name => wrapText(name, across - 10));
    /** @param {string[][]} wrapped */
    const depth = wrapped => LINE_HEIGHT * Math.max(1, ...wrapped.map(lines => lines.length));
    const top = depth(heads) + 28;
    const down = depth(names) + 15;
    const whole = {left, top, right: left + across * columns.length, bottom: top + down * rows.length};
    /** @param {number} i */
    const box = i => {
      const x = left + (i % columns.length) * across;
      const y = top + Math.floor(i / columns.length) * down;
      return {left: x + 1, top: y + 1, right: x + across - 1, bottom: y + down - 1};
    };
    const picture = svg('svg', {width: whole.right, height: whole.bottom + 2},
      bottomTitle(whole, options.columnLabel, 9),
      svgText([options.rowLabel], left - 8, top - 12, 'end', 'axis-title'),
      heads.map((lines, i) => svgText(lines, left + (i + 0.5) * across, 30, 'middle', 'name')),
      names.map((lines, i) => svgText(lines, left - 8,
        top + (i + 0.5) * down - (lines.length - 1) * LINE_HEIGHT / 2, 'end', 'name')),
      cells.flatMap((cell, i) => [
        cell && svgRect(box(i), {class: `mark tone-${cell.value < centre ? below : above}`, rx: 3,
          'fill-opacity': 0.05 + 0.55 * Math.min(1, distance(cell.value) / furthest || 0)}),
        svgText([texts[i]], box(i).left + across / 2 - 1, box(i).top + down / 2 - 1, 'middle', 'name')]));
    return {
      layers: [picture],
      count: cells.length,
      stride: columns.length,
      box,
      details: i => ({title: `${rows[Math.floor(i / columns.length)]}, ${columns[i % columns.length]}`,
        rows: [[axis.label, formatExact(cells[i]?.value ?? NaN, axis.unit) || 'not measured'],
          ...cells[i]?.rows ?? []]}),
    };
  });
}
