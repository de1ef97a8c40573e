// The causes of a regression: the hottest changed lines, and a differential flame graph.
'use strict';

/**
 * Costs are the baseline's and the current side's, as fractions of the baseline's whole.
 * @typedef {object} ComparisonProfile
 * @property {string} name of the point
 * @property {string} method
 * @property {number} whole the baseline's samples, instructions or cycles
 * @property {{function: string, place: string, source: string|null, changed: boolean, costs: number[]}[]} lines
 * @property {[string, number, number][]} stacks folded, each with its costs
 */

/** @typedef {{name: string, costs: number[], own: number[], callees: Map<string, ComparisonCall>}} ComparisonCall */

/** @param {ComparisonProfile} profile */
function comparisonCallTree({stacks}) {
  /** @type {(name: string) => ComparisonCall} */
  const callOf = name => ({name, costs: [0, 0], own: [0, 0], callees: new Map()});
  const root = callOf('all');
  for (const [names, ...costs] of stacks) {
    const path = [root];
    for (const name of names.split(';')) {
      const {callees} = path[path.length - 1];
      const callee = callees.get(name) ?? callOf(name);
      callees.set(name, callee);
      path.push(callee);
    }
    costs.forEach((cost, side) => {
      for (const call of path) call.costs[side] += cost;
      path[path.length - 1].own[side] += cost;
    });
  }
  return root;
}

/**
 * Samples mean little to a reader, so they are shown as percentages.
 * @param {ComparisonProfile} profile
 * @param {number} cost
 */
function comparisonCost({method, whole}, cost) {
  if (method === 'model') return formatAmount(Math.round(cost * whole), 'model cycles');
  return `${(100 * cost).toFixed(method === 'counting' ? 2 : 1)}%`;
}

/**
 * A name, shortened to fit.
 * @param {string} name
 * @param {number} width
 */
function comparisonFitName(name, width) {
  const whole = widestText([name]);
  let kept = Math.floor(name.length * width / whole);
  if (whole <= width) return name;
  while (kept >= 2 && widestText([`${name.slice(0, kept)}…`]) > width) kept--;
  return kept >= 2 ? `${name.slice(0, kept)}…` : '';
}

/**
 * @param {ComparisonProfile} profile
 * @param {ComparisonCall[]} path from the root to the call that fills the width
 * @param {number} room
 * @param {(path: ComparisonCall[]) => void} zoom
 * @returns {Drawing}
 */
function comparisonFlames(profile, path, room, zoom) {
  const ROW = 20;
  const perCost = room / path[path.length - 1].costs[1];
  const bars = path.map((_, depth) => ({path: path.slice(0, depth + 1), left: 0, width: room}));
  for (let i = bars.length - 1; i < bars.length; i++) {
    let {left} = bars[i];
    const above = bars[i].path;
    for (const call of [...above[above.length - 1].callees.values()].sort((a, b) => NATURAL_ORDER(a.name, b.name))) {
      const width = call.costs[1] * perCost;
      if (width >= 2) bars.push({path: [...above, call], left, width});
      left += width;
    }
  }
  const calls = bars.map(bar => bar.path[bar.path.length - 1]);
  const growths = calls.map(({own}) => own[1] - own[0]);
  const most = Math.max(...growths.map(Math.abs), calls[0].costs[1] - calls[0].costs[0]) || 1;
  /** @param {number} i */
  const box = i => ({left: bars[i].left, right: bars[i].left + bars[i].width - 1,
    top: ROW * (bars[i].path.length - 1), bottom: ROW * bars[i].path.length - 1});
  const marks = bars.flatMap(({width}, i) => {
    const strength = Math.abs(growths[i]) / most;
    return [
      svgRect(box(i), {class: `mark tone-${strength < 0.05 ? 'faint' : growths[i] > 0 ? 'bad' : 'good'}`,
        rx: 2, 'fill-opacity': 0.18 + 0.45 * strength}),
      svgText([comparisonFitName(calls[i].name, width - 8)], box(i).left + 4, box(i).top + ROW / 2, 'start', 'name')];
  });
  /** @param {number[]} costs */
  const change = costs => costs.map(cost => comparisonCost(profile, cost)).join(' to ');
  return {
    layers: [svg('svg', {width: room, height: ROW * bars[bars.length - 1].path.length}, marks)],
    count: bars.length,
    box,
    details: i => ({title: calls[i].name,
      rows: [['with its calls', change(calls[i].costs)], ['by itself', change(calls[i].own)]]}),
    choose: i => zoom(bars[i].path),
  };
}

/** @param {ComparisonProfile} profile */
function comparisonFlameGraph(profile) {
  const holder = el('div', {id: 'flames'});
  /** @param {ComparisonCall[]} path */
  const show = path => fill(holder, chartFrame({title: 'Where the time goes',
    caption: 'Callers are above what they call. Width is the current side\'s cost, and colour the change in a ' +
      'function\'s own. Choose a bar to zoom in, and one above it to zoom out.'},
  [{name: 'slower', tone: 'bad'}, {name: 'faster', tone: 'good'}, {name: 'about the same', tone: 'faint'}],
  room => comparisonFlames(profile, path, room, chosen => {
    show(chosen);
    /** @type {HTMLElement|null} */ (holder.querySelector('.plot'))?.focus({preventScroll: true});
  })));
  return show([comparisonCallTree(profile)]);
}

/** @param {ComparisonProfile} profile */
function comparisonHotLines(profile) {
  const {lines} = profile;
  return lines.length > 0 && el('div', {id: 'hot-lines'}, dataTable({label: 'Hottest changed lines', count: lines.length,
    caption: 'The hottest changed lines, with what they call, and the lines of the causes.' +
      (profile.method === 'model' ? '' : ' 100% is one iteration of the baseline.'),
    columns: [
      {title: 'line', text: i => lines[i].place},
      {title: 'function', text: i => lines[i].function},
      {title: 'commit', text: i => lines[i].changed ? 'changed' : 'not changed', tone: i => lines[i].changed ? 'bad' : 'faint'},
      {title: 'baseline', hidden: lines.every(line => line.changed),
        text: i => lines[i].changed ? '' : comparisonCost(profile, lines[i].costs[0]),
        number: i => lines[i].changed ? NaN : lines[i].costs[0]},
      {title: 'current', text: i => comparisonCost(profile, lines[i].costs[1]), number: i => lines[i].costs[1]},
      {title: 'source', text: i => lines[i].source ?? ''}]}));
}

/** @param {{title: string, facts: string[][], profiles: ComparisonProfile[]}} causes */
function comparisonCauses({title, facts, profiles}) {
  const names = profiles.map(({name}) => name.split(' '));
  const shared = names.length < 2 ? [] : names[0].filter(word => word.includes('=') && names.every(words => words.includes(word)));
  return section(title, factList(facts), profiles.length > 0 && el('br'),
    switcher('Profile', names.map(words => words.filter(word => !shared.includes(word)).join(' ')),
      i => [shared.length > 0 && remark(`All at ${shared.join(' ')}`), comparisonHotLines(profiles[i]),
        comparisonFlameGraph(profiles[i])]));
}
