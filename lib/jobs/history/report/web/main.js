// The page of `sweepdiff history`: what changed where, then each point's trend, the worst first.
'use strict';

/**
 * @typedef {object} HistorySeries
 * @property {string} name
 * @property {string} metric
 * @property {string} unit
 * @property {boolean} higherIsBetter
 * @property {string} values packed, one for each entry
 * @property {(TrendStep & {creep: boolean})[]} steps
 * @property {string} worst the label of its gravest step, or empty
 * @property {Tone} tone
 */

/**
 * @typedef {object} HistoryTest
 * @property {Parameters<typeof banner>[0]} heading
 * @property {string[][]} facts
 * @property {{title: string, causes: string[][], grid: Grid, more: ?string}[]} tables
 * @property {string[]} notes
 * @property {{id: string, subject: ?string, author: ?string, time: number, gap: ?string,
 *   host: ?string, startsLine: boolean}[]} entries
 * @property {HistorySeries[]} series the worst first
 * @property {number} points those without a series included
 * @property {boolean} commits rather than nights
 * @property {boolean} model
 * @property {number} hosts how many machines measured it
 */

const HISTORY_CHARTS = 6;

/**
 * The first entry and the end of each stretch whose values compare with each other.
 * @param {HistoryTest} test
 */
function historyLines({entries}) {
  const starts = entries.flatMap(({startsLine}, at) => startsLine || at === 0 ? [at] : []);
  return starts.map((start, i) => [start, starts[i + 1] ?? entries.length]);
}

/**
 * Values along commits are a chain of ratios, whose level drifts from what was measured. This scales
 * the chain at each step, so that it passes through the figures of the step's row. With several hosts it
 * does so at the first step only, or a change of host would look like one of the code.
 * @param {HistoryTest} test
 * @param {HistorySeries} series
 */
function historyLevels(test, {values: packed, steps}) {
  const chain = unpack(packed);
  if (!test.commits) return chain;
  const values = Float64Array.from(chain);
  for (const [start, end] of historyLines(test)) {
    let free = start;
    for (const {at, after, creep} of [...steps].sort((a, b) => a.at - b.at)) {
      const factor = (after ?? NaN) / chain[at];
      if (creep || at < start || at >= end || !(factor > 0 && factor < Infinity)) continue;
      let from = at - 1;
      while (from > start && (free === start || Number.isNaN(chain[from]) || chain[from - 1] === chain[from])) from--;
      for (let i = Math.max(from, free); i < end; i++) values[i] = chain[i] * factor;
      if (test.hosts > 1) break;
      free = at + 1;
    }
  }
  return values;
}

/**
 * @param {HistoryTest} test
 * @param {HistorySeries} series
 */
function historyChart(test, series) {
  const {entries, commits, model} = test;
  const direction = series.higherIsBetter ? 'higher is better' : 'lower is better';
  return trendChart({
    title: series.name,
    xLabel: commits ? 'commit' : 'night',
    labels: entries.map(({id}) => commits ? id.slice(0, 7) : id),
    y: {label: `${model ? 'model ' : ''}${series.metric}`, unit: series.unit},
    caption: `${series.worst ? `${series.steps.length > 1 ? 'gravest step ' : ''}${series.worst}; ` : ''}${direction}${
      historyLines(test).length > 1 ? '; pieces that are not joined do not compare' : ''}`,
    series: [{name: series.metric, values: historyLevels(test, series)}],
    steps: series.steps,
    gaps: entries.flatMap(({gap}, at) => gap ? [{at, label: gap}] : []),
    breaks: historyLines(test).slice(1).map(([start]) => start),
    details(at) {
      const {id, subject, author, time, host} = entries[at];
      if (!commits) return {title: id};
      const date = new Date(time * 1000).toJSON()?.slice(0, 10) ?? '';
      return {title: `${id} ${subject}`, rows: [['author', author ?? ''], ['date', date],
        ...host && !model ? [['host', host]] : []]};
    },
  });
}

/**
 * From a series' first number to its last, in percent, without the jumps from one line to the next.
 * @param {HistoryTest} test
 * @param {HistorySeries} series
 */
function historyOverall(test, series) {
  const values = historyLevels(test, series);
  const changes = historyLines(test).flatMap(([start, end]) => {
    const known = values.slice(start, end).filter(Number.isFinite);
    const change = known[known.length - 1] - known[0];
    return known.length > 0 ? [change === 0 ? 0 : change / Math.abs(known[0])] : [];
  });
  return 100 * changes.reduce((sum, change) => sum + change + (sum && sum * change), changes.length > 0 ? 0 : NaN);
}

/**
 * A few charts at a time, and a table of all. `reveal` leads to the chart of one series.
 * @param {HistoryTest} test
 */
function historyTrends(test) {
  const {series, entries} = test;
  const charts = el('div');
  const status = el('span', {role: 'status'});
  let start = 0;
  const previous = button('Previous', () => turnTo(start - HISTORY_CHARTS));
  const next = button('Next', () => turnTo(start + HISTORY_CHARTS));
  /** Shows the page that has the view's chart, and gives that chart. */
  function show() {
    const chosen = series.findIndex(({name}) => name === VIEW.get('trend'));
    start = Math.max(0, chosen - chosen % HISTORY_CHARTS);
    const page = series.slice(start, start + HISTORY_CHARTS);
    const figures = page.map((one, i) =>
      withAttributes(historyChart(test, one), {'aria-current': start + i === chosen && 'true'}));
    fill(charts, sideBySide(figures));
    status.textContent =
      `${start + 1}–${start + page.length} of ${formatCount(series.length, 'point')}, worst first`;
    previous.setAttribute('aria-disabled', String(start === 0));
    next.setAttribute('aria-disabled', String(start + HISTORY_CHARTS >= series.length));
    return figures[chosen - start];
  }
  /** @param {number} index */
  function turnTo(index) {
    if (!series[index]) return null;
    keepInView('trend', series[index].name);
    return show();
  }
  /** @param {number} index */
  const reveal = index => scrollToPart(turnTo(index), 'start');
  show();

  const paged = series.length > HISTORY_CHARTS;
  const trends = section('Trends',
    paged && el('div', {class: 'tools'}, status, el('span', {}, previous, ' ', next)), charts,
    test.commits && remark('Each line is chained from the ratios of neighbouring commits, ' +
      `each pair measured on one host, and scaled at ${test.hosts > 1 ? 'its first' : 'each'} step to what was measured there.` +
      (historyLines(test).length > 1 ? ' Pieces that are not joined may be from different machines.' : '')));
  /** @type {number[]} */
  const overall = [];
  /** @param {number} row */
  const overallOf = row => overall[row] ??= historyOverall(test, series[row]);
  const left = test.points - series.length;
  const table = paged && section('All points', dataTable({
    label: 'points',
    count: series.length,
    caption: `Choose a row to see its trend.${
      left > 0 ? ` The ${formatCount(left, 'point')} that changed least are left out.` : ''}`,
    columns: [
      {title: 'gravest step', text: row => series[row].worst, tone: row => series[row].tone,
        rank: row => series[row].worst === 'failed' ? Infinity : parseFloat(series[row].worst)},
      {title: 'steps at', text: row => series[row].steps.map(({at}) => entries[at].id).join(' '),
        rank: row => series[row].steps[0]?.at ?? NaN},
      {title: 'first to last', text: row => formatChange(overallOf(row)), number: overallOf},
      {title: 'point', text: row => series[row].name},
    ],
    onChoose: reveal,
  }));
  return {parts: [trends, table], reveal};
}

/** @param {HistoryTest} test */
function historyTest(test) {
  const trends = test.series.length > 0 && historyTrends(test);
  const byName = new Map(test.series.map(({name}, index) => [name, index]));
  return [
    ...test.tables.map(({title, causes, grid, more}) => {
      const column = grid.columns.findIndex(({title: name}) => name === 'largest at' || name === 'such as');
      /** @type {TableOptions['onChoose']|false} */
      const reveal = trends && column >= 0 && (row => trends.reveal(byName.get(grid.rows[row][column]) ?? -1));
      return section(title, gridTable(title, grid, {pageSize: 10, onChoose: reveal || undefined,
        caption: [more, reveal && 'Choose a row to see its trend.'].filter(Boolean).join('. ')}),
      causes.length > 0 && factList(causes));
    }),
    ...trends ? trends.parts : [],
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
