// How the regressions spread over each parameter's values.
'use strict';

/**
 * @typedef {object} ComparisonBreakdown
 * @property {number} facet
 * @property {boolean} named the pattern names it
 * @property {number} lean how far the hits are from an even spread over the values
 * @property {number} values how many there are; the bars are those with the most hits
 * @property {{value: string, hits: number, points: number}[]} bars
 */

/**
 * @typedef {object} ComparisonShares Counted over all points, held by the page or not.
 * @property {string} status of the hits
 * @property {ComparisonBreakdown[]} breakdowns
 */

/** @type {Record<string, [string, string]>} the hits, and what they did */
const COMPARISON_HITS = {
  regression: ['regressions', 'regressed'],
  accepted: ['accepted slowdowns', 'slowed down'],
  improvement: ['improvements', 'improved'],
};

/**
 * @param {ComparisonPoints} points
 * @param {string} status
 * @param {ComparisonBreakdown} breakdown
 * @param {(query: string) => void} filter
 */
function comparisonBreakdown(points, status, {facet, values, bars}, filter) {
  const {name} = points.facets[facet];
  const verb = COMPARISON_HITS[status][1];
  if (values === bars.length && bars.every(bar => Number.isFinite(Number(bar.value))))
    bars.sort((a, b) => Number(a.value) - Number(b.value));
  return barChart({
    title: `By ${name}`,
    caption: values > bars.length ? `The ${bars.length} of ${formatExact(values)} values with the most.` : '',
    horizontal: true,
    categoryLabel: name,
    categories: bars.map(bar => bar.value),
    axis: {label: `points that ${verb}`, unit: '%'},
    statistic: 'share',
    series: [{name: verb, tone: comparisonTone(status), bars: bars.map(bar => {
      const text = `${formatExact(bar.hits)} of ${formatExact(bar.points)}`;
      return {value: Number((100 * bar.hits / bar.points).toPrecision(4)), text, rows: [[verb, text]]};
    })}],
    onChoose: i => filter(`status=${status} ${filterTerm(name, bars[i].value)}`),
  });
}

/**
 * @param {ComparisonPoints} points
 * @param {(query: string) => void} filter shows some points in the table
 */
function comparisonShares(points, filter) {
  const {shares} = points.data;
  if (!shares || shares.breakdowns.length === 0) return null;
  const breakdowns = [...shares.breakdowns].sort((a, b) => Number(b.named) - Number(a.named) || b.lean - a.lean);
  // Parameters that move together would give the same chart again.
  const shapes = breakdowns.map(({bars}) => bars.map(({hits, points: count}) => [hits, count]).join());
  const shown = breakdowns.filter(({named}, i) => named || shapes.indexOf(shapes[i]) === i).slice(0, 4);
  const others = breakdowns.filter(breakdown => !shown.includes(breakdown)).map(({facet}) => points.facets[facet].name);
  return section(`Where the ${COMPARISON_HITS[shares.status][0]} lie`,
    sideBySide(shown.map(breakdown => comparisonBreakdown(points, shares.status, breakdown, filter))),
    remark('Choose a bar to list its points. Parameters that move together look alike here, so this shows where, not why.',
      others.length > 0 && ` The spread is also uneven by ${others.join(', ')}.`));
}
