// The page of `sweepdiff history`: what changed where, then each point's trend, the worst first.
'use strict';

/**
 * @typedef {object} HistorySeries
 * @property {string} name
 * @property {string} metric
 * @property {string} unit
 * @property {boolean} higherIsBetter
 * @property {string} values packed, one for each entry
 * @property {{at: number, label: string, tone: Tone}[]} steps
 * @property {string} worst the label of its gravest step, or empty
 * @property {Tone} tone
 */

/**
 * @typedef {object} HistoryTest
 * @property {Parameters<typeof banner>[0]} heading
 * @property {string[][]} facts
 * @property {{title: string, grid: Grid, more: ?string}[]} tables
 * @property {string[]} notes
 * @property {{id: string, subject: ?string, author: ?string, time: number, gap: ?string}[]} entries
 * @property {HistorySeries[]} series the worst first
 * @property {number} points those without a series included
 * @property {boolean} commits rather than nights
 * @property {boolean} model
 */

const HISTORY_CHARTS = 6;

/**
 * @param {HistoryTest} test
 * @param {HistorySeries} series
 */
function historyChart({entries, commits, model}, series) {
  const direction = series.higherIsBetter ? 'higher is better' : 'lower is better';
  return trendChart({
    title: series.name,
    xLabel: commits ? 'commit' : 'night',
    labels: entries.map(({id}) => commits ? id.slice(0, 7) : id),
    y: {label: `${model ? 'model ' : ''}${series.metric}`, unit: series.unit},
    caption: `${series.worst ? `${series.worst}; ` : ''}${direction}`,
    series: [{name: series.metric, values: unpack(series.values)}],
    steps: series.steps,
    gaps: entries.flatMap(({gap}, at) => gap ? [{at, label: gap}] : []),
    details(at) {
      const {id, subject, author, time} = entries[at];
      if (!commits) return {title: id};
      const date = new Date(time * 1000).toJSON()?.slice(0, 10) ?? '';
      return {title: `${id} ${subject}`, rows: [['author', author ?? ''], ['date', date]]};
    },
  });
}

/**
 * From a series' first number to its last, in percent.
 * @param {HistorySeries} series
 */
function historyOverall(series) {
  const known = unpack(series.values).filter(Number.isFinite);
  const change = known[known.length - 1] - known[0];
  return change === 0 ? 0 : 100 * change / Math.abs(known[0]);
}

/**
 * A few charts at a time, starting from the point that is chosen in the table below them.
 * @param {HistoryTest} test
 */
function historyTrends(test) {
  const {series, entries} = test;
  const charts = el('div');
  const status = el('span', {role: 'status'});
  let start = 0;
  const previous = button('Previous', () => show(Math.max(0, start - HISTORY_CHARTS)));
  const next = button('Next', () => show(start + HISTORY_CHARTS));
  /** @param {number} first */
  function show(first) {
    if (first >= series.length) return;
    start = first;
    const page = series.slice(start, start + HISTORY_CHARTS);
    fill(charts, sideBySide(page.map(one => historyChart(test, one))));
    status.textContent =
      `${start + 1}–${start + page.length} of ${formatCount(series.length, 'point')}, worst first`;
    previous.setAttribute('aria-disabled', String(start === 0));
    next.setAttribute('aria-disabled', String(start + HISTORY_CHARTS >= series.length));
  }
  show(0);

  const paged = series.length > HISTORY_CHARTS;
  const trends = section('Trends',
    paged && el('div', {class: 'tools'}, status, el('span', {}, previous, ' ', next)), charts,
    test.commits && remark('Each line is chained from the ratios of neighbouring commits, ' +
      'each pair measured on one host.'));
  /** @type {number[]} */
  const overall = [];
  /** @param {number} row */
  const overallOf = row => overall[row] ??= historyOverall(series[row]);
  const left = test.points - series.length;
  return [trends, paged && section('All points', dataTable({
    label: 'points',
    count: series.length,
    caption: `Choose a row to see its trend.${
      left > 0 ? ` The ${formatCount(left, 'point')} that changed least are left out.` : ''}`,
    columns: [
      {title: 'gravest step', text: row => series[row].worst, tone: row => series[row].tone},
      {title: 'steps at', text: row => series[row].steps.map(({at}) => entries[at].id).join(' ')},
      {title: 'first to last', text: row => formatChange(overallOf(row)), number: overallOf},
      {title: 'point', text: row => series[row].name},
    ],
    onChoose(row) {
      show(row);
      trends.scrollIntoView();
    },
  }))];
}

/** @param {HistoryTest} test */
function historyTest(test) {
  return [
    ...test.tables.map(({title, grid, more}) =>
      section(title, gridTable(title, grid, {pageSize: 10, caption: more ?? undefined}))),
    ...test.series.length > 0 ? historyTrends(test) : [],
    noteSection(test.notes),
  ];
}

{
  /** @type {{heading: HistoryTest['heading'], tests: HistoryTest[]}} */
  const {heading, tests} = pageData();
  /** @param {HistoryTest} test */
  const gravity = test => ['bad', 'doubt', 'good'].indexOf(test.heading.tone);
  tests.sort((a, b) => gravity(a) - gravity(b));
  showPage(banner(heading), tests.length === 1
    ? [factList(tests[0].facts), ...historyTest(tests[0])]
    : section('Tests',
      gridTable('tests', {
        columns: [{title: 'verdict'}, {title: 'test'}, {title: 'summary'}],
        rows: tests.map(({heading: own}) => [own.word, own.title, own.headline]),
        tones: tests.map(test => test.heading.tone),
      }),
      switcher('Test', tests.map(test => test.heading.title),
        index => [factList(tests[index].facts), ...historyTest(tests[index])])));
}
