'use strict';

/**
 * @typedef {object} TrendSeries
 * @property {string} name
 * @property {ArrayLike<number|null>} values one for each label; a dashed line bridges null and NaN
 * @property {Tone} [tone]
 * @property {(at: number) => Tone|undefined} [pointTone]
 */

/**
 * @typedef {object} TrendStep
 * @property {number} at the first changed value
 * @property {string} label
 * @property {Tone} tone
 * @property {number|null} [before] with `after`, the figures that it was judged on
 * @property {number|null} [after]
 */

/**
 * @typedef {object} TrendOptions
 * @property {string} xLabel
 * @property {string[]} labels short, as a commit id is; the axis shows those that fit
 * @property {Axis} y
 * @property {TrendSeries[]} series
 * @property {TrendStep[]} [steps]
 * @property {{at: number, label: string}[]} [gaps] shaded; the label tells why there is no value
 * @property {number[]} [breaks] the values that no line leads to
 * @property {Guide[]} [guides]
 * @property {(at: number) => Partial<Details>} [details] a longer title, and rows after the values
 * @property {(at: number) => void} [onChoose] on a click or Enter
 */

/**
 * @param {TrendSeries} series
 * @param {Tone} tone
 * @param {(at: number) => number} xOf
 * @param {(value: number) => number} yOf
 * @param {number[]} breaks
 */
function trendLine({values, pointTone}, tone, xOf, yOf, breaks) {
  const known = Array.from(values, (_, at) => at).filter(at => Number.isFinite(values[at]));
  const roomy = known.length * 7 <= xOf(values.length) - xOf(0);
  /** @param {number} at */
  const place = at => `${xOf(at).toFixed(1)} ${yOf(values[at] ?? NaN).toFixed(1)}`;
  let solid = '';
  let dashed = '';
  const dots = known.map((at, i) => {
    const broken = breaks.some(start => known[i - 1] < start && start <= at);
    const joined = known[i - 1] === at - 1 && !broken;
    solid += (joined ? 'L' : 'M') + place(at);
    if (i > 0 && !joined && !broken) dashed += `M${place(known[i - 1])}L${place(at)}`;
    const own = pointTone?.(at);
    const alone = !joined && (known[i + 1] !== at + 1 || breaks.includes(at + 1));
    return (roomy || alone || own) && svg('circle', {cx: xOf(at), cy: yOf(values[at] ?? NaN),
      r: own ? 4 : 2.5, class: own ? `mark tone-${own}` : 'mark'});
  });
  return svg('g', {class: `tone-${tone}`}, svg('path', {d: solid, class: 'line'}),
    svg('path', {d: dashed, class: 'line bridge'}), dots);
}

/**
 * Those of the labels that do not run into an earlier one or off the chart.
 * @param {{x: number, text: string, className?: string}[]} labels
 * @param {number} y
 * @param {number} width
 */
function spacedLabels(labels, y, width) {
  let free = 0;
  return labels.map(({x, text, className}) => {
    const half = widestText([text]) / 2;
    const centre = Math.min(x, width - half - 4);
    if (centre - half < free) return null;
    free = centre + half + 14;
    return svgText([text], centre, y, 'middle', className);
  });
}

/**
 * Values over a sequence, such as commits or nights.
 * @param {ChartOptions & TrendOptions} options
 */
function trendChart(options) {
  const {labels, series, gaps = [], breaks = [], guides = [], height = 240} = options;
  const steps = [...options.steps ?? []].sort((a, b) => a.at - b.at);
  const legend = series.map(({name, tone}, i) => ({name, tone: tone ?? seriesTone(i)}));
  const largest = Math.max(...extentOf(series.map(line => line.values)).map(Math.abs));
  /** @param {number|null|undefined} value */
  const amount = value => formatAmount(value ?? NaN, options.y.unit, largest);
  return chartFrame(options, series.length > 1 ? legend : [], width => {
    const y = makeScale(options.y,
      [...series.map(line => line.values), guides.map(guide => guide.value)], height / 40);
    const box = {left: leftMargin(y), top: steps.length > 0 ? 22 : 10, right: width - 16,
      bottom: height - 44};
    const pitch = (box.right - box.left) / Math.max(1, labels.length);
    /** @param {number} at */
    const xOf = at => box.left + (at + 0.5) * pitch;
    /** @type {(at: number, half: number) => Box} */
    const band = (at, half) => ({...box, left: xOf(at) - half, right: xOf(at) + half});
    const picture = svg('svg', {width, height},
      gaps.map(({at}) => svgRect(band(at, Math.max(1, pitch / 2)), {class: 'gap'})),
      leftAxis(box, y, guides),
      spacedLabels(labels.map((text, at) => ({x: xOf(at), text})), box.bottom + 13, width),
      bottomTitle(box, options.xLabel, box.bottom + 34),
      steps.map(({at, tone}) => svgLine(xOf(at), box.top - 4, xOf(at), box.bottom, `step tone-${tone}`)),
      spacedLabels(steps.map(({at, label, tone}) =>
        ({x: xOf(at), text: label, className: `toned tone-${tone}`})), 8, width),
      series.map((line, i) => trendLine(line, legend[i].tone, xOf, value => placeY(box, y, value), breaks)));
    return {
      layers: [picture],
      count: labels.length,
      box(at) {
        const value = series.length === 1 ? series[0].values[at] ?? NaN : NaN;
        return Number.isFinite(value) ? boxAround(xOf(at), placeY(box, y, value), 6) : band(at, 4);
      },
      markAt: x => x < box.left || x >= box.right ? -1 : Math.floor((x - box.left) / pitch),
      details(at) {
        const more = options.details?.(at);
        return {title: more?.title ?? labels[at], rows: [
          ...series.map(({name, values}) => [name, amount(values[at])]),
          ...steps.filter(step => step.at === at).map(({label, before, after}) =>
            ['step', amount(before) && amount(after) ? `${label}, from ${amount(before)} to ${amount(after)}` : label]),
          ...gaps.filter(gap => gap.at === at).map(gap => [breaks.includes(at) ? 'new line' : 'no value', gap.label]),
          ...more?.rows ?? []]};
      },
      choose: options.onChoose,
    };
  });
}
