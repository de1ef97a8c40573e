// The table of points, and the runs of the chosen one.
'use strict';

/**
 * @param {ComparisonPoints} points
 * @param {number[]} rows the points to list
 * @param {boolean} grouped each stands for its finding
 * @returns {TableColumn[]}
 */
function comparisonColumns(points, rows, grouped) {
  const units = new Set(points.data.metrics.map(metric => metric.unit));
  const [unit] = units;
  const headed = units.size === 1 && !DISPLAY_UNITS.has(unit);
  /** @type {(title: 'baseline'|'current') => TableColumn} */
  const amounts = title => ({
    title,
    unit: headed ? unit : '',
    number: row => points[title][rows[row]],
    text: row => formatAmount(points[title][rows[row]], headed ? '' : points.metric(rows[row]).unit),
    exact: row => formatExact(points[title][rows[row]], points.metric(rows[row]).unit),
  });
  /** @type {(facet: ComparisonFacet, hidden: boolean) => TableColumn} */
  const texts = ({name, text}, hidden) => ({title: name, hidden, text: row => text(rows[row])});
  const [module, marker] = points.facets;
  const axes = points.axes.filter(axis => axis.varies);
  const joined = axes.length > 12;
  return [
    {title: 'status', text: row => points.statuses[rows[row]], tone: row => points.tone(rows[row])},
    {title: 'change', number: row => points.change(rows[row]), text: row => points.changeText(rows[row])},
    {title: 'interval', hidden: !points.high.length, number: row => points.high[rows[row]] ?? NaN,
      text: row => points.intervalText(rows[row])},
    amounts('baseline'),
    amounts('current'),
    {title: 'points', hidden: !grouped || rows.every(point => points.finding[point] === 1),
      number: row => points.finding[rows[row]], text: row => formatExact(points.finding[rows[row]])},
    texts(module, !module.varies),
    texts(marker, !marker.varies && !marker.text(0)),
    texts(points.facets[points.facets.length - 1], false),
    ...points.axes.map(axis => texts(axis, joined || !axis.varies)),
    ...joined ? [{title: 'configuration', derived: true, text: (/** @type {number} */ row) =>
      points.configuration(rows[row]).map(pair => pair.join('=')).join(' ')}] : [],
  ];
}

/**
 * @param {ComparisonPoints} points
 * @param {number} point
 * @param {number[][]} runs by side
 */
function comparisonRunChart(points, point, runs) {
  const {name, unit, higherIsBetter} = points.metric(point);
  const sides = /** @type {const} */ (['baseline', 'current']);
  /** @type {Tone[]} */
  const tones = ['faint', points.tone(point) === 'faint' ? 'plain' : points.tone(point)];
  const better = `${higherIsBetter ? 'Higher' : 'Lower'} is better.`;
  const longest = Math.max(...runs.map(values => values.length));
  if (runs.every(values => values.every(value => value === values[0]))) {
    return barChart({
      title: 'Both sides', horizontal: true, categoryLabel: 'side', categories: [...sides],
      caption: longest > 1 ? `Each side's runs are all equal. ${better}` : better,
      axis: {label: name, unit},
      series: [{name, bars: sides.map((side, i) =>
        ({value: points[side][point], tone: tones[i], text: formatCount(runs[i].length, 'run')}))}],
    });
  }
  return trendChart({
    title: 'Every run', xLabel: 'run', y: {label: name, unit},
    caption: `The runs that it was judged on, in order. Dashed lines are the medians. ${better}`,
    labels: Array.from({length: longest}, (_, run) => String(run + 1)),
    series: sides.map((side, i) => ({name: side, tone: tones[i], values: runs[i]})),
    guides: sides.map(side => ({value: points[side][point]})).filter(({value}) => !Number.isNaN(value)),
    details: run => ({title: `Run ${run + 1}`}),
  });
}

/**
 * @param {ComparisonPoints} points
 * @param {number} point
 */
function comparisonRuns(points, point) {
  const {title, rows} = points.details(point);
  const runs = points.data.runs[point]?.map(packed => [...unpack(packed)]);
  const others = points.axes.map(({name, text}) => [name, text(point)])
    .filter(([name, value]) => value && !points.configuration(point).some(pair => pair[0] === name));
  const {unit} = points.metric(point);
  const lists = ['baseline runs', 'current runs'].map((name, side) =>
    [name, runs?.[side].map(value => formatAmount(value, DISPLAY_UNITS.has(unit) ? unit : '')).join('; ') ?? '']);
  const several = runs?.some(values => new Set(values).size > 1);
  return [el('h3', {}, title), sideBySide(
    el('div', {}, factList([...rows.slice(0, 5), ...several ? lists : [], ...rows.slice(5)].filter(row => row[1])),
      others.length > 0 && remark(`Also: ${others.map(pair => pair.join('=')).join(', ')}`)),
    runs ? comparisonRunChart(points, point, runs)
      : remark(`The page holds the runs of the first ${formatExact(points.data.mostWithRuns)} points of each status.`))];
}

/**
 * The section, with ways for the charts to filter its table and to show a point's runs.
 * @param {ComparisonPoints} points
 */
function comparisonTable(points) {
  const card = el('div', {class: 'card', id: 'runs', 'aria-live': 'polite'}, comparisonRuns(points, 0));
  /** @param {number} point */
  const choose = point => {
    fill(card, comparisonRuns(points, point));
    requestAnimationFrame(() => card.scrollIntoView({block: 'nearest'}));
  };
  const leaders = points.all.filter(point => points.finding[point] > 0);
  const views = [
    ...leaders.length > 0 ? [{label: 'Findings', rows: leaders}] : [],
    {label: 'All points', rows: points.all}];
  /** @type {ReturnType<typeof dataTable>} */
  let table;
  const node = switcher('Show', views.map(({label, rows}) => `${label} (${formatExact(rows.length)})`), view => {
    const {label, rows} = views[view];
    const grouped = rows === leaders && rows.some(point => points.finding[point] > 1);
    table = dataTable({
      label, count: rows.length, pageSize: 12, columns: comparisonColumns(points, rows, grouped),
      caption: (grouped ? 'A finding is the points of one configuration or benchmark, shown by the most extreme. ' : '') +
        'Choose a row to see its runs.',
      onChoose: row => choose(rows[row]),
    });
    return table;
  });
  return {
    node: section('Points and their runs', node, card),
    choose,
    /** @param {string} query */
    filter(query) {
      node.querySelectorAll('input')[views.length - 1]?.click();
      table.filter(query);
      table.scrollIntoView({block: 'nearest'});
    },
  };
}
