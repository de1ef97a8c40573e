// The page of `compare` and `diff`.
'use strict';

/**
 * The compared points that can share a chart: those of one unit and direction, those that fail most first.
 * @param {ComparisonPoints} points
 */
function comparisonGroups(points) {
  const keys = points.data.metrics.map(({unit, higherIsBetter}) => `${higherIsBetter} ${unit}`);
  /** @type {Map<string, {members: number[], names: Set<string>, bad: number}>} */
  const groups = new Map();
  for (const point of points.all) {
    if (Number.isNaN(points.change(point))) continue;
    const key = keys[points.metricCodes[point]];
    const group = groups.get(key) ?? {members: [], names: new Set(), bad: 0};
    groups.set(key, group);
    group.members.push(point);
    group.bad += Number(points.tone(point) === 'bad');
    group.names.add(points.metric(point).name);
  }
  return [...groups.values()].sort((a, b) => b.bad - a.bad).map(({members, names}) => ({members,
    label: names.size > 3 ? points.metric(members[0]).unit || 'no unit' : [...names].join(', ')}));
}

/**
 * @param {ComparisonPoints} points
 * @param {number[]} members
 * @param {(point: number) => void} choose
 */
function comparisonScatters(points, members, choose) {
  const {unit, higherIsBetter} = points.metric(members[0]);
  const {threshold} = points.data;
  const xs = members.map(point => points.baseline[point]);
  const ys = members.map(point => points.current[point]);
  const [least] = extentOf([xs, ys]);
  const [low, high] = extentOf([xs, ys], true);
  const log = least >= 0 && high / low > 50;
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const point of members) counts.set(points.statuses[point], (counts.get(points.statuses[point]) ?? 0) + 1);
  const shared = {
    x: {label: 'baseline', unit, log},
    xs,
    height: 300,
    legend: [...counts].map(([status, count]) =>
      ({name: `${status} (${formatExact(count)})`, tone: comparisonTone(status)})),
    tone: (/** @type {number} */ i) => points.tone(members[i]),
    details: (/** @type {number} */ i) => points.details(members[i]),
    onChoose: (/** @type {number} */ i) => choose(members[i]),
  };
  const changes = members.map(point => points.change(point));
  const beyond = 1.5 * Math.max(1, threshold ?? 0, ...extentOf([changes]).map(Math.abs));
  /** @type {Guide[]} */
  const guides = threshold ? [{value: threshold}, {value: -threshold}] : [];
  for (const sign of [1, -1])
    if (changes.includes(sign * Infinity)) guides.push({value: sign * beyond, label: 'from zero: off the scale'});
  return sideBySide(
    scatterChart({...shared, title: 'Current against baseline', y: {label: 'current', unit, log}, ys,
      diagonal: true,
      caption: `Each point is a median of runs. ${higherIsBetter ? 'Below' : 'Above'} the line is worse.` +
        (log && least === 0 ? ' Zero sits at the edge.' : '')}),
    scatterChart({...shared, title: 'Change against baseline', y: {label: 'change', unit: '%', include: [0]},
      ys: changes.map(change => Math.max(-beyond, Math.min(beyond, change))),
      guides,
      caption: `${higherIsBetter ? 'Lower' : 'Higher'} is worse.` +
        (threshold ? ` The threshold is dashed at ±${formatExact(threshold, '%')}.` : '')}));
}

/** @param {ComparisonData} data */
function comparisonCap({statuses}) {
  const cuts = statuses.filter(({held, total}) => held < total).map(({name, held, total}) =>
    `${name === 'unchanged' ? 'an even sample of' : 'the first'} ${formatExact(held)} of the ` +
    `${formatExact(total)} ${name} points`);
  return cuts.length > 0 && el('p', {id: 'cap', class: 'lead'},
    `To stay quick, these charts and the table hold ${cuts.join(' and ')}. The verdict and the ` +
    'shared values count every point, and regression_report.points.csv lists them.');
}

/** @param {ComparisonData} data */
function comparisonSections(data) {
  const points = new ComparisonPoints(data);
  const table = comparisonTable(points);
  const groups = comparisonGroups(points);
  return [
    (groups.length > 0 || comparisonCap(data)) && section('All points', comparisonCap(data),
      switcher('Metric', groups.map(group => group.label),
        group => comparisonScatters(points, groups[group].members, table.choose))),
    comparisonShares(points, table.filter),
    table.node];
}

/** @param {{title: string, reasons: [string, string][]}} why each reason follows its point's name */
function comparisonReasons({title, reasons}) {
  return reasons.length > 0 && section(title, el('ul', {},
    reasons.map(([point, reason]) => el('li', {}, el('strong', {}, reason), el('br', {}), point))));
}

{
  const {verdict, facts, notes, pattern, causes, why, placement, points} = pageData();
  const few = notes.length <= 4;
  // A cause belongs on the first screen, even a phone's.
  showPage(banner(verdict), !causes && factList(facts), few && noteSection(notes),
    pattern && section(pattern.title, el('div', {class: 'long-names'}, factList(pattern.facts))),
    causes && comparisonCauses(causes), comparisonReasons(why), comparisonReasons(placement), causes && section('What was compared', factList(facts)),
    points && comparisonSections(points), !few && noteSection(notes));
}
