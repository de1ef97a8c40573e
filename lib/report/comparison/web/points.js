// The comparison's points, as page.c packs them. A point is an index, gravest first.
'use strict';

/**
 * @typedef {object} ComparisonData
 * @property {{name: string, total: number, held: number}[]} statuses of each stretch of points
 * @property {{name: string, values: string[], codes: string}[]} columns module, marker, then the
 *   configuration; the codes are by row, and left out for a single value
 * @property {{name: string, unit: string, higherIsBetter: boolean}[]} metrics
 * @property {string} metricLabel
 * @property {string} row this and the next four are by point
 * @property {string} metric
 * @property {string} baseline
 * @property {string} current
 * @property {string} finding equal for the points of one finding; it ends before the unchanged points
 * @property {string} low this and the next bound the change, in percent; they may end early
 * @property {string} high
 * @property {string} unsure 1 where the repeats in files cannot tell the change from noise; may be empty
 * @property {Record<number, string[]|undefined>} runs by point, then side
 * @property {number} mostWithRuns of each status
 * @property {number|null} threshold in percent, when it is the same for all points
 * @property {ComparisonShares|null} shares
 */

/**
 * @typedef {object} ComparisonFacet
 * @property {string} name
 * @property {boolean} varies
 * @property {string[]} [values]
 * @property {(point: number) => number} code equal for equal values
 * @property {(point: number) => string} text
 */

/** @type {Record<string, Tone|undefined>} */
const COMPARISON_TONES = {failed: 'bad', regression: 'bad', accepted: 's3', noisy: 'doubt',
  placement: 'doubt', undecided: 'doubt', missing: 'doubt', invalid: 'doubt', improvement: 'good',
  unchanged: 'faint'};

/** @param {string} status */
function comparisonTone(status) {
  return COMPARISON_TONES[status] ?? 'plain';
}

/**
 * The axes, less each that tells no more of the points apart than those before it.
 * @param {ComparisonFacet[]} axes
 * @param {number[]} points
 */
function comparisonTellingAxes(axes, points) {
  let classes = points.map(() => 0);
  let count = 1;
  return axes.filter(({code}) => {
    /** @type {Map<number, number>} */
    const split = new Map();
    classes = points.map((point, i) => {
      const key = code(point) * count + classes[i];
      if (!split.has(key)) split.set(key, split.size);
      return split.get(key) ?? 0;
    });
    const tells = split.size > count;
    count = split.size;
    return tells;
  });
}

class ComparisonPoints {
  /** @param {ComparisonData} data */
  constructor(data) {
    this.data = data;
    this.baseline = unpack(data.baseline);
    this.current = unpack(data.current);
    this.low = unpack(data.low);
    this.high = unpack(data.high);
    this.unsure = unpack(data.unsure);
    this.finding = unpack(data.finding);
    this.metricCodes = unpack(data.metric);
    this.all = Array.from(this.baseline, (_, point) => point);
    this.statuses = data.statuses.flatMap(({name, held}) => Array(held).fill(name));

    const rows = unpack(data.row);
    /** @type {ComparisonFacet[]} the columns, then the metric */
    this.facets = data.columns.map(({name, values, codes: packed}) => {
      const codes = unpack(packed);
      /** @param {number} point */
      const code = point => codes[rows[point]] ?? 0;
      return {name, varies: values.length > 1, values, code, text: point => values[code(point)]};
    });
    this.facets.push({name: data.metricLabel, varies: true, code: point => this.metricCodes[point],
      text: point => this.metric(point).name});
    this.axes = this.facets.slice(2, -1);
    /** @type {Map<string, ComparisonFacet[]>} */
    this.axesByModule = new Map();
  }

  /** @param {number} point */
  metric(point) {
    return this.data.metrics[this.metricCodes[point]];
  }

  /** @param {number} point */
  tone(point) {
    return comparisonTone(this.statuses[point]);
  }

  /**
   * In percent: infinite from a baseline of zero, and NaN without two numbers.
   * @param {number} point
   */
  change(point) {
    const difference = this.statuses[point] === 'failed' ? NaN : this.current[point] - this.baseline[point];
    return difference === 0 ? 0 : 100 * (difference / Math.abs(this.baseline[point]));
  }

  /**
   * One of a point's medians or runs, or their difference. All have one unit and are rounded alike.
   * @param {number} point
   * @param {number} amount
   */
  amountText(point, amount, unit = this.metric(point).unit) {
    return formatAmount(amount, unit, Math.max(Math.abs(this.baseline[point]) || 0, Math.abs(this.current[point]) || 0));
  }

  /** @param {number} point */
  differenceText(point) {
    const difference = this.current[point] - this.baseline[point];
    return (difference > 0 ? '+' : '') + this.amountText(point, difference);
  }

  /** @param {number} point */
  changeText(point) {
    const change = this.change(point);
    return Math.abs(change) === Infinity ? this.differenceText(point) : formatChange(change);
  }

  /**
   * With any doubt about it. Empty without an interval, or for runs that repeat exactly.
   * @param {number} point
   */
  intervalText(point) {
    const [low, high] = [this.low[point], this.high[point]];
    const range = high - low >= 0.005 ? [low, high].map(end => formatChange(end, Math.abs(end) < 0.095 ? 2 : 1)).join(' to ') : '';
    return [this.unsure[point] && 'may be noise', range].filter(Boolean).join(': ');
  }

  /** @param {number} point */
  name(point) {
    return [this.facets[0].text(point), this.facets[1].text(point), this.metric(point).name]
      .filter(Boolean).join(' · ');
  }

  /**
   * The names and values that tell the point from others of its module.
   * @param {number} point
   */
  configuration(point) {
    const [modules] = this.facets;
    const module = modules.text(point);
    let axes = this.axesByModule.get(module);
    if (!axes) {
      const members = this.all.filter(other => modules.text(other) === module);
      axes = this.axes.filter(({varies, code}) => varies && members.some(other => code(other) !== code(point)));
      if (axes.length > 10) axes = comparisonTellingAxes(axes, members);
      this.axesByModule.set(module, axes);
    }
    return axes.map(({name, text}) => [name, text(point)]).filter(([, value]) => value);
  }

  /**
   * @param {number} point
   * @returns {Details}
   */
  details(point) {
    const change = this.change(point);
    const difference = this.differenceText(point);
    return {title: this.name(point), rows: [
      ['status', this.statuses[point]],
      ['change', Number.isNaN(change) ? ''
        : Number.isFinite(change) ? `${formatChange(change)} (${difference})` : difference],
      ['interval', this.intervalText(point)],
      ['baseline', this.amountText(point, this.baseline[point])],
      ['current', this.amountText(point, this.current[point])],
      ...this.configuration(point)]};
  }
}
