'use strict';

/**
 * @typedef {object} Bar
 * @property {number} value
 * @property {number} [min] with `max`, a whisker
 * @property {number} [max]
 * @property {number} [count] of samples, for the tooltip
 * @property {string} [text] written beside a horizontal bar that has no whisker
 * @property {Tone} [tone] in place of its series' tone
 * @property {string[][]} [rows] more for the tooltip
 */

/**
 * @typedef {object} BarSeries
 * @property {string} name
 * @property {(Bar|null|undefined)[]} bars one for each category
 * @property {Tone} [tone]
 * @property {boolean} [faded] tells it from another series of the same tone
 */

/**
 * @typedef {object} BarOptions
 * @property {string} categoryLabel
 * @property {string[]} categories always shown in full; a newline breaks the line
 * @property {string[]} [counts] a line under each category's name, such as "n = 48"
 * @property {Axis} axis of the values
 * @property {string} [statistic] what a value is, such as "geometric mean"
 * @property {BarSeries[]} series
 * @property {boolean} [horizontal] better for long names
 * @property {boolean} [stacked]
 * @property {number} [origin] where bars start: 0, or 1 for ratios
 * @property {(category: number, series: number) => void} [onChoose] on a click or Enter
 */

/**
 * @typedef {object} BarLayout
 * @property {number} width
 * @property {number} height
 * @property {Child[]} axes
 * @property {number} pitch from one category to the next
 * @property {(across: number, value: number) => [number, number]} place
 */

/**
 * The categories' names and counts, wrapped.
 * @param {BarOptions} options
 * @param {number} width
 */
function barNames({categories, counts}, width) {
  const names = categories.map((name, i) => wrapText(counts?.[i] ? `${name}\n${counts[i]}` : name, width));
  return {names, depth: names.reduce((most, lines) => Math.max(most, lines.length), 1) * LINE_HEIGHT};
}

/**
 * Wider than `room`, and then scrolled, rather than cut a name.
 * @param {ChartOptions & BarOptions} options
 * @param {Scale} scale
 * @param {number} lanes bars side by side in a category
 * @param {number} room
 * @returns {BarLayout}
 */
function uprightLayout(options, scale, lanes, room) {
  const {categories, counts = [], height = 260} = options;
  const left = leftMargin(scale);
  const word = widestText([...categories, ...counts].flatMap(name => name.split(/\s/)));
  const pitch = Math.max(Math.floor((room - left - 16) / Math.max(1, categories.length)),
    Math.min(word, 160) + 12, lanes * 9 + 16);
  const {names, depth} = barNames(options, pitch - 10);
  const box = {left, top: 10, right: left + pitch * categories.length, bottom: height};
  return {
    width: box.right + 16,
    height: height + depth + 32,
    pitch,
    axes: [...leftAxis(box, scale),
      ...names.map((lines, i) => svgText(lines, left + (i + 0.5) * pitch, height + 13, 'middle', 'name')),
      bottomTitle({...box, right: Math.min(box.right, room)}, options.categoryLabel, height + depth + 21)],
    place: (across, value) => [left + across, placeY(box, scale, value)],
  };
}

/**
 * @param {BarOptions} options
 * @param {Scale} scale
 * @param {number} lanes
 * @param {number} width
 * @returns {BarLayout}
 */
function horizontalLayout(options, scale, lanes, width) {
  const {names, depth} = barNames(options, width * 0.45);
  const pitch = Math.max(depth + 8, lanes * 11 + 14);
  const left = Math.ceil(widestText([...names.flat(), options.categoryLabel])) + 12;
  const beside = widestText(options.series.flatMap(({bars}) => bars.map(bar => bar?.text ?? '')));
  const box = {left, top: 20, right: width - Math.max(16, beside), bottom: 20 + pitch * names.length};
  return {
    width,
    height: box.bottom + 44,
    pitch,
    axes: [...bottomAxis(box, scale), svgText([options.categoryLabel], left - 8, 9, 'end', 'axis-title'),
      ...names.map((lines, i) => svgText(lines, left - 8,
        box.top + (i + 0.5) * pitch - (lines.length - 1) * LINE_HEIGHT / 2, 'end', 'name'))],
    place: (across, value) => [placeX(box, scale, value), box.top + across],
  };
}

/**
 * @param {BarOptions} options
 * @param {{bar: Bar, category: number, lane: number}} mark
 * @returns {Details}
 */
function barDetails({categories, series, axis, statistic}, {bar, category, lane}) {
  const {value, min = NaN, max = NaN, count = NaN, rows = []} = bar;
  const name = categories[category].replaceAll('\n', ' ');
  return {title: series.length > 1 ? `${name}: ${series[lane].name}` : name, rows: [
    [statistic ?? axis.label, formatExact(value, axis.unit)],
    ['minimum', formatExact(min, axis.unit)],
    ['maximum', formatExact(max, axis.unit)],
    ['observed range', formatExact(max - min, axis.unit)],
    ['samples', formatExact(count)],
    ...rows]};
}

/**
 * Bars by category, grouped or stacked.
 * @param {ChartOptions & BarOptions} options
 */
function barChart(options) {
  const {categories, series, stacked, horizontal, origin = 0} = options;
  const marks = categories.flatMap((_, category) => {
    let reached = origin;
    return series.flatMap(({bars}, lane) => {
      const bar = bars[category];
      if (!bar || !Number.isFinite(bar.value)) return [];
      const from = reached;
      if (stacked) reached += bar.value;
      return [{bar, category, lane, from, to: stacked ? reached : bar.value}];
    });
  });
  const legend = series.map(({name, tone, faded}, i) => ({name, faded, tone: tone ?? seriesTone(i)}));
  /** @type {LegendEntry[]} */
  const shown = series.length > 1 ? [...legend] : [];
  if (marks.some(({bar}) => bar.min !== undefined))
    shown.push({name: 'observed min–max range', tone: 'bad', whisker: true});

  return chartFrame(options, shown, room => {
    const scale = makeScale(options.axis, [[origin], marks.flatMap(({bar, to}) => [to, bar.min, bar.max])], 6);
    const lanes = stacked ? 1 : series.length;
    const {width, height, axes, pitch, place} =
      (horizontal ? horizontalLayout : uprightLayout)(options, scale, lanes, room);
    const thickness = Math.min(horizontal ? 16 : 40, (pitch - 10) / lanes, pitch * 0.8 / lanes);
    const centres = marks.map(({category, lane}) =>
      (category + 0.5) * pitch + (stacked ? 0 : lane - (lanes - 1) / 2) * thickness);
    const boxes = marks.map(({from, to}, i) => {
      const [x1, y1] = place(centres[i] - thickness / 2 + 0.5, from);
      const [x2, y2] = place(centres[i] + thickness / 2 - 0.5, to);
      return {left: Math.min(x1, x2), top: Math.min(y1, y2), right: Math.max(x1, x2), bottom: Math.max(y1, y2)};
    });
    const shapes = marks.flatMap(({bar: {min, max, tone, text}, lane}, i) => {
      const cap = Math.min(4, thickness / 3);
      /** @param {number} value */
      const end = value => `M${place(centres[i] - cap, value)}L${place(centres[i] + cap, value)}`;
      return [
        svgRect(boxes[i], {class: `mark tone-${tone ?? legend[lane].tone}${legend[lane].faded ? ' faded' : ''}`}),
        horizontal && text && svgText([text], boxes[i].right + 6, place(centres[i], origin)[1], 'start'),
        Number.isFinite(min) && Number.isFinite(max) && svg('path', {class: 'whisker',
          d: `${end(min ?? 0)}${end(max ?? 0)}M${place(centres[i], min ?? 0)}L${place(centres[i], max ?? 0)}`})];
    });
    const start = svgLine(...place(0, origin), ...place(pitch * categories.length, origin), 'rule');
    return {
      layers: [svg('svg', {width, height}, axes, shapes, start)],
      count: marks.length,
      box: i => boxes[i],
      details: i => barDetails(options, marks[i]),
      choose: i => options.onChoose?.(marks[i].category, marks[i].lane),
    };
  });
}
