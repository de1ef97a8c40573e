// The table of points, and the runs of the chosen one.
'use strict';

/**
 * @param {ComparisonPoints} points
 * @param {Map<number, number>|null} sizes how many points each row stands for, if it may be several
 * @returns {TableColumn[]}
 */
function comparisonColumns(points, sizes) {
  const units = new Set(points.data.metrics.map(metric => metric.unit));
  const [unit] = units;
  const headed = units.size === 1 && !DISPLAY_UNITS.has(unit);
  /** @type {(title: 'baseline'|'current') => TableColumn} */
  const amounts = title => ({
    title,
    unit: headed ? unit : '',
    number: row => points[title][row],
    text: row => points.amountText(row, points[title][row], headed ? '' : undefined),
    exact: row => formatExact(points[title][row], points.metric(row).unit),
  });
  /** @type {(facet: ComparisonFacet, hidden: boolean) => TableColumn} */
  const texts = ({name, text, values}, hidden) => ({title: name, hidden, text, values});
  const [module, marker] = points.facets;
  const axes = points.axes.filter(axis => axis.varies);
  const joined = axes.length > 12;
  return [
    {title: 'status', text: row => points.statuses[row], tone: row => points.tone(row)},
    {title: 'change', number: row => points.change(row), text: row => points.changeText(row)},
    {title: 'interval', hidden: points.high.length + points.unsure.length === 0, number: row => points.high[row] ?? NaN,
      text: row => points.intervalText(row)},
    amounts('baseline'),
    amounts('current'),
    {title: 'points', hidden: !sizes, derived: true,
      number: row => sizes?.get(row) ?? NaN, text: row => formatExact(sizes?.get(row) ?? NaN)},
    texts(module, !module.varies),
    texts(marker, !marker.varies && !marker.text(0)),
    texts(points.facets[points.facets.length - 1], false),
    ...points.axes.map(axis => texts(axis, joined || !axis.varies)),
    ...joined ? [{title: 'configuration', derived: true, text: (/** @type {number} */ row) =>
      points.configuration(row).map(pair => pair.join('=')).join(' ')}] : [],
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
    [name, runs?.[side].map(value => points.amountText(point, value, DISPLAY_UNITS.has(unit) ? unit : '')).join('; ') ?? '']);
  const several = runs?.some(values => new Set(values).size > 1);
  return [el('h3', {}, title), sideBySide(
    el('div', {}, factList([...rows.slice(0, 5), ...several ? lists : [], ...rows.slice(5)].filter(row => row[1])),
      others.length > 0 && remark(`Also: ${others.map(pair => pair.join('=')).join(', ')}`)),
    runs ? comparisonRunChart(points, point, runs)
      : remark(`The page holds the runs of the first ${formatExact(points.data.mostWithRuns)} points of each status.`))];
}

/**
 * Of each finding, the first of these points, and how many of them it has.
 * @param {ComparisonPoints} points
 * @param {number[]} members
 * @param {Map<number, number>} sizes is filled anew
 */
function comparisonLeaders(points, members, sizes) {
  /** @type {Map<number, number>} */
  const leaders = new Map();
  sizes.clear();
  for (const point of members) {
    if (point >= points.finding.length) break;
    const leader = leaders.get(points.finding[point]) ?? point;
    leaders.set(points.finding[point], leader);
    sizes.set(leader, (sizes.get(leader) ?? 0) + 1);
  }
  return [...sizes.keys()];
}

/**
 * The section, with ways for the charts to filter its table and to show a point's runs.
 * @param {ComparisonPoints} points
 */
function comparisonTable(points) {
  const card = el('div', {class: 'card', id: 'runs', 'aria-live': 'polite'});
  const findings = new Set(points.finding).size;
  const grouped = findings < points.finding.length;
  const views = [...findings > 0 ? [`Findings (${formatExact(findings)})`] : [],
    `All points (${formatExact(points.all.length)})`];
  /** @type {ReturnType<typeof dataTable>} */
  let table;
  /** @param {number} view */
  const render = view => {
    const all = view === views.length - 1;
    /** @type {Map<number, number>} */
    const sizes = new Map();
    const elsewhere = remark();
    table = dataTable({
      label: 'points', count: points.all.length, pageSize: 12,
      columns: comparisonColumns(points, !all && grouped ? sizes : null),
      caption: (!all && grouped ? 'A finding is the points of one configuration or benchmark, shown by the most extreme that matches. ' : '') +
        'Choose a row to see its runs.',
      narrow: all ? undefined : rows => {
        const leaders = comparisonLeaders(points, rows, sizes);
        fill(elsewhere, leaders.length === 0 && rows.length > 0 &&
          `Only unchanged points match. “All points” lists ${rows.length > 1 ? `the ${formatExact(rows.length)}` : 'the one'}.`);
        return leaders;
      },
      onCurrent(point) {
        card.hidden = point === undefined;
        if (point !== undefined) fill(card, comparisonRuns(points, point));
      },
      onChoose: () => scrollToPart(card),
    });
    return [table, elsewhere];
  };
  const holder = el('div', {}, switcher('Show', views, render));
  const redraw = () => fill(holder, switcher('Show', views, render));
  /** @param {string} query */
  const showAll = query => {
    keepInView('show', findings > 0 ? views[1] : '');
    keepInView('points.filter', query);
    redraw();
  };
  return {
    node: section('Points and their runs', holder, card),
    /** @param {number} point */
    choose(point) {
      keepInView('points.row', String(point));
      if (table.lists(point)) redraw();
      else showAll('');
      scrollToPart(card);
    },
    /** @param {string} query */
    filter(query) {
      keepInView('points.row', '');
      showAll(query);
      table.querySelector('input')?.focus({preventScroll: true});
      scrollToPart(table);
    },
  };
}
