// Paired effects, interactions, bundles and null results.
'use strict';

/** @type {Record<string, string>} */
const IMPACT_OUTCOMES = {equal: 'exactly equal', unknown: 'nothing to compare'};

/** @param {string} outcome */
const impactOutcome = outcome => IMPACT_OUTCOMES[outcome] ?? outcome;

/** @param {ImpactEffect} effect */
const impactIsNull = ({outcome}) => outcome === 'equal' || outcome === 'negligible';

/** @param {ImpactChange} change */
const impactKey = ({parameter, baseline, treatment}) => JSON.stringify([parameter, baseline, treatment]);

/** @param {ImpactEffect} effect */
function impactEffectBar(effect) {
  /** @param {number} value */
  const exact = value => formatExact(value, 'x');
  /** @param {number[]|null} lines */
  const place = lines => lines?.[0] ? `, lines ${lines.join(' and ')}` : '';
  return {value: effect.geomean_speedup, rows: [
    ['median', exact(effect.median_speedup)],
    ['interquartile range', impactSpan(effect.q1_speedup, effect.q3_speedup, exact)],
    ['worst pair', exact(effect.min_speedup) + place(effect.worst_lines)],
    ['best pair', exact(effect.max_speedup) + place(effect.best_lines)],
    ['wins / ties / losses', `${effect.wins} / ${effect.ties} / ${effect.losses}`],
    ['matched pairs', impactCoverage(effect)]]};
}

/** @param {ImpactEffect[]} effects of one parameter and baseline, all exact */
function impactEffectChart(effects) {
  const {parameter, baseline} = effects[0];
  const treatments = [...new Set(effects.map(effect => effect.treatment))];
  const metrics = impactPage.costs.metrics.filter(name => effects.some(effect => effect.metric === name));
  const leading = treatments.map(treatment => effects.find(effect => effect.treatment === treatment) ?? effects[0]);
  const pairs = leading.reduce((sum, effect) => sum + effect.pairs, 0);
  const dropped = [...new Set(effects.flatMap(effect => effect.restated))];
  return barChart({
    title: `Speedup${metrics.length === 1 ? ` of ${metrics[0]}` : ''} by ${parameter}, against ${impactLabel(parameter, baseline)}`,
    caption: impactCaption(impactData.rows.configurations, `geometric mean over ${formatCount(pairs, 'exact pair')}` +
      (dropped.length > 0 ? ` · follows ${parameter}, so not in the key: ${dropped.join(', ')}` : '')),
    categoryLabel: parameter,
    categories: treatments.map(treatment => impactLabel(parameter, treatment)),
    counts: leading.map(effect => `${impactCoverage(effect)} pairs`),
    // A fixed least range keeps a change of 0.1% from filling the chart.
    axis: {label: 'speedup', unit: 'x', include: [0.8, 1.2]},
    statistic: 'geometric-mean speedup',
    origin: 1,
    horizontal: true,
    series: metrics.map(name => ({name, tone: impactTone(name), bars: treatments.map(treatment => {
      const effect = effects.find(each => each.treatment === treatment && each.metric === name);
      return effect && impactEffectBar(effect);
    })})),
  });
}

/** @param {ImpactEffect[]} effects */
function impactEffectTable(effects) {
  return impactTable('paired effects',
    ['Parameter', 'Change', '#Geometric mean', '#Median', '#Interquartile', '#Range', '#Win/tie/loss', '#Pairs', 'Only at'],
    effects.map(effect => [effect.parameter, impactArrow(effect), impactTimes(effect.geomean_speedup),
      impactTimes(effect.median_speedup), impactSpan(effect.q1_speedup, effect.q3_speedup),
      impactSpan(effect.min_speedup, effect.max_speedup), `${effect.wins}/${effect.ties}/${effect.losses}`,
      impactCoverage(effect), effect.region.join(', ')]));
}

function impactEffects() {
  const exact = impactData.effects.filter(effect => effect.bundled_with.length === 0);
  if (exact.length === 0) {
    return impactStatement('None: no two configurations differ in one of the parameters alone.',
      impactData.bundles.length > 0 && ' What changes together is under coupling and confounding.');
  }
  const metrics = [...new Set(exact.map(effect => effect.metric))];
  const charted = exact.filter(effect => impactPage.costs.metrics.includes(effect.metric));
  /** @param {ImpactEffect} effect */
  const chartOf = ({parameter, baseline}) => JSON.stringify([parameter, baseline]);
  const charts = [...new Set(charted.filter(effect => !impactIsNull(effect)).map(chartOf))];
  return [
    remark('A pair is two configurations that differ in the one parameter. Above 1x, the change is faster than its baseline. ',
      'Pairs are counted as matched/possible, where possible is every setting of the other columns that has either value.'),
    switcher('Metric', metrics, i => impactEffectTable(exact.filter(effect => effect.metric === metrics[i]))),
    el('div', {class: 'impact-charts'},
      charts.map(chart => impactEffectChart(charted.filter(effect => chartOf(effect) === chart))))];
}

/** @param {ImpactChange & Record<string, any>} interaction */
function impactHeatmap(interaction) {
  const {parameter, baseline, modifier, matched} = interaction;
  /** @type {Record<string, any>[]} */
  const cells = interaction.cells;
  const rows = [...new Set(cells.map(cell => cell.treatment))];
  const columns = impactValues(modifier).filter(({value}) => cells.some(cell => cell.at === value));
  const pairs = cells.reduce((sum, cell) => sum + cell.pairs, 0);
  const basis = matched > 0
    ? `${impactLabel(parameter, interaction.treatment)} does ${impactTimes(interaction.strength)} as well at ` +
      `${modifier}=${impactLabel(modifier, interaction.strongest_at)} as at ${impactLabel(modifier, interaction.weakest_at)}, other settings equal`
    : `descriptive: ${modifier} changes together with other columns here, and may not be the cause`;
  return heatmapChart({
    title: `${impactData.metric} speedup of ${parameter} against ${impactLabel(parameter, baseline)}, by ${modifier}`,
    caption: impactCaption(impactData.rows.configurations, `geometric mean over ${formatCount(pairs, 'exact pair')} · ${basis}`),
    rowLabel: parameter,
    rows: rows.map(value => impactLabel(parameter, value)),
    columnLabel: modifier,
    columns: columns.map(({label}) => label),
    cells: rows.map(treatment => columns.map(({value}) => {
      const cell = cells.find(each => each.treatment === treatment && each.at === value);
      return cell && {value: cell.geomean_speedup, text: `${impactTimes(cell.geomean_speedup)} (${formatExact(cell.pairs)})`,
        rows: [['range', impactSpan(cell.min_speedup, cell.max_speedup)], ['pairs', formatExact(cell.pairs)]]};
    })),
    axis: {label: 'geometric-mean speedup', unit: 'x', log: true},
    centre: 1, above: 'good', below: 'doubt', reach: 0.5,
  });
}

function impactInteractions() {
  const shownAtOnce = 4;
  const {interactions, metric} = impactData;
  const limit = formatAmount(100 * (impactPage.material - 1), '%');
  if (impactPage.checked === 0) return impactStatement('Not estimable: no parameter has exact pairs at two values of another.');
  if (interactions.length === 0) {
    return impactStatement(`None: in ${formatCount(impactPage.checked, 'combination')} of a parameter and another column, `,
      `no effect on ${metric} changes by ${limit} or more.`);
  }
  // Columns that change together give much the same picture, so a parameter shows one of them at once.
  const first = interactions.filter(each => each.matched > 0 ||
    each === interactions.find(other => other.matched === 0 && other.parameter === each.parameter)).slice(0, shownAtOnce);
  const rest = interactions.filter(each => !first.includes(each));
  return [
    remark(`${formatCount(impactPage.checked, 'combination')} of a parameter and another column were checked. `,
      `These change an effect on ${metric} by ${limit} or more, the strongest first. In brackets: pairs.`),
    el('div', {class: 'impact-charts'}, first.map(impactHeatmap)),
    rest.length > 0 && switcher('More', rest.map(({parameter, modifier}) => `${parameter} × ${modifier}`), i => impactHeatmap(rest[i]))];
}

/** @param {ImpactChange & Record<string, any>} bundle */
function impactBundleCard(bundle) {
  const effects = impactData.effects.filter(effect => impactKey(effect) === impactKey(bundle));
  const more = bundle.missing_count - bundle.missing_combinations.length;
  return el('div', {class: 'card impact-bundle'},
    el('h3', {}, `Bundle: ${bundle.parameter} ${impactArrow(bundle)}, with ${bundle.bundled_with.join(', ')}`),
    el('p', {}, `The independent effect of ${bundle.parameter} cannot be identified from this comparison.`),
    factList([
      ['Also changes', bundle.changes.join('; ').replaceAll(' -> ', ' → ')],
      ['Speedup of the whole', effects.filter(effect => impactPage.costs.metrics.includes(effect.metric))
        .map(effect => `${effect.metric} ${impactTimes(effect.geomean_speedup)}`).join(', ')],
      ['Only at', effects[0]?.region.join(', ')],
      ['Descriptive', effects[0]?.pooled && 'Configurations that differ only in the bundled columns count as their geometric mean.'],
      bundle.inseparable ? ['Why', `${bundle.inseparable}.`]
        : ['To separate, add any of', el('ul', {}, bundle.missing_combinations.map((/** @type {string} */ text) => el('li', {}, text)),
          more > 0 && el('li', {}, `or ${formatExact(more)} more like these`))],
    ].filter(([, value]) => value)));
}

function impactBundles() {
  const {bundles, effects, metric} = impactData;
  const alike = [...new Set(effects.filter(effect => effect.same_pairs_as).map(effect => effect.parameter))];
  const details = el('div');
  /** @param {number|undefined} i */
  const show = i => fill(details, i !== undefined && impactBundleCard(bundles[i]));
  const rows = bundles.map(bundle => {
    const effect = effects.find(each => each.metric === metric && impactKey(each) === impactKey(bundle));
    return [bundle.parameter, impactArrow(bundle), bundle.bundled_with.join(', '), ...effect
      ? [impactTimes(effect.geomean_speedup), impactSpan(effect.min_speedup, effect.max_speedup), impactCoverage(effect)] : []];
  });
  return [
    remark('The sweep never makes these changes alone, so each figure is the effect of a bundle of columns, not of the parameter. ',
      bundles.length > 1 && 'Choose a row for what would separate it. ',
      alike.length > 0 && `Bundles of ${alike.join(', ')} that are the same pairs under another name are not repeated.`),
    impactTable('bundles', ['Parameter', 'Change', 'Bundled with', `#${metric} speedup, geometric mean`, '#Range', '#Pairs'], rows,
      {onCurrent: show, onChoose: () => scrollToPart(details), pageSize: 12}),
    details];
}

function impactConfounding() {
  const {bundles, restrictions} = impactData;
  if (bundles.length + restrictions.length === 0)
    return impactStatement('None: no comparison needs a bundle, and no value is confined to one value of another column.');
  return [
    bundles.length > 0 && impactBundles(),
    restrictions.length > 0 && el('h3', {}, 'Values that the sweep has in one setting only'),
    restrictions.length > 0 && impactTable('restrictions', ['Value', '#Configurations', 'Occurs only with'],
      restrictions.map(({column, value, rows, only_with: others}) =>
        [`${column}=${impactLabel(column, value)}`, formatExact(rows), others.join(', ')]), {pageSize: 12})].flat();
}

function impactCongestion() {
  const {congestion, unit, rows} = impactData;
  if (congestion.length === 0) return remark('Not measured: the report has no L1_CONGESTION columns.');
  /** @param {number} value */
  const signed = value => (value > 0 ? '+' : '') + formatAmount(value);
  return impactTable('congestion', ['Metric', 'Against', 'Outcome', '#Cost ratio', '#Range', '#Median change', '#Range of change', '#Exactly equal', '#Pairs'],
    congestion.map(each => [each.metric, each.isolate ?? 'no isolate', impactOutcome(each.outcome), ...each.pairs === 0 ? [] : [
      impactTimes(each.geomean_ratio), impactSpan(each.min_ratio, each.max_ratio), signed(each.median_cycles),
      impactSpan(each.min_cycles, each.max_cycles, signed), formatExact(each.equal),
      impactCoverage({pairs: each.pairs, possible: rows.configurations})]]),
    {caption: `The ratio is the geometric mean of congested over isolated cost, each in the same row. Changes are in ${unit}.`});
}

function impactCodeSize() {
  const sizes = impactData.code_size;
  if (!impactData.columns.some(column => column.class === 'code-size'))
    return remark('Not measured: the report has no TEXT_SIZE columns.');
  if (sizes.length === 0) return remark('Not estimable: no pair has a code size.');
  const metrics = [...new Set(sizes.map(size => size.metric))];
  /** @param {ImpactEffect} size */
  const equal = size => size.min_bytes === 0 && size.max_bytes === 0;
  if (sizes.every(equal)) {
    const pairs = sizes.filter(size => size.metric === metrics[0]).reduce((sum, size) => sum + size.pairs, 0);
    return impactStatement(`Exactly equal: ${metrics.join(', ')} changed by 0 bytes in all ${formatCount(pairs, 'pair')}.`);
  }
  /** @param {number} value */
  const bytes = value => `${value > 0 ? '+' : ''}${formatExact(Math.round(value * 10) / 10)}`;
  return switcher('Metric', metrics, i => impactTable('code size',
    ['Parameter', 'Change', `#Median change of ${metrics[i]}, bytes`, '#Range, bytes', '#Pairs', 'Remark'],
    sizes.filter(size => size.metric === metrics[i]).map(size => [size.parameter, impactArrow(size), bytes(size.median_bytes),
      impactSpan(size.min_bytes, size.max_bytes, bytes), impactCoverage(size),
      [equal(size) && 'exactly equal', size.bundled_with.length > 0 && 'bundle'].filter(Boolean).join(', ')]),
    {pageSize: 15}), 'code size');
}

function impactNulls() {
  const {effects, metric} = impactData;
  const exact = effects.filter(effect => effect.metric === metric && effect.bundled_with.length === 0);
  const nulls = exact.filter(impactIsNull);
  const tie = formatAmount(100 * impactPage.tie, '%');
  /** @param {number} ratio */
  const change = ratio => `${ratio > 1 ? '+' : ''}${Number((100 * (ratio - 1)).toPrecision(2))}%`;
  return [
    el('h3', {}, `Changes that leave ${metric} as it is`),
    nulls.length === 0 ? remark(exact.length > 0 ? `None: every change moves some pair by more than ${tie}.` : 'Not estimable without exact pairs.')
      : impactTable('null effects', ['Parameter', 'Change', 'Outcome', '#Speed, geometric mean', '#Range', '#Exactly equal', '#Pairs'],
        nulls.map(effect => [effect.parameter, impactArrow(effect), impactOutcome(effect.outcome), change(effect.geomean_speedup),
          impactSpan(effect.min_speedup, effect.max_speedup, change), formatExact(effect.equal), impactCoverage(effect)]),
        {caption: `Negligible: not equal, but every pair is within ${tie}.`}),
    el('h3', {}, 'L1 congestion'), impactCongestion(),
    el('h3', {}, 'Code size'), impactCodeSize()];
}
