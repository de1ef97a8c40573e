// Bottleneck shares and absolute costs.
'use strict';

function impactBottlenecks() {
  const {bottlenecks, bottleneck_model: model, rows} = impactData;
  const stages = Object.keys(bottlenecks);
  if (stages.length === 0) {
    return impactStatement('Not available: no configuration has the isolates of all its stages, and of two at least. ',
      `The report measures ${impactPage.costs.metrics.join(', ')}.`);
  }
  /** @type {{name: string, complete: number, bottlenecks: Record<string, number>}[]} */
  const groups = [{name: 'all', complete: model.complete, bottlenecks},
    ...model.by_fidelity.map((/** @type {any} */ level) => ({...level, name: impactLabel(level.column, level.value)}))];
  /** @param {(counts: Record<string, number>, complete: number) => number} count */
  const bars = count => groups.map(({bottlenecks: counts, complete}) => count(counts, complete) === 0 ? null : {
    value: 100 * count(counts, complete) / complete,
    rows: [['configurations', `${formatExact(count(counts, complete))} of ${formatExact(complete)}`]]});
  /** @type {BarSeries[]} */
  const series = stages.map(name => ({name, tone: impactTone(name), bars: bars(counts => counts[name])}));
  if (model.tied > 0) {
    series.push({name: 'tie between stages', tone: 'faint',
      bars: bars((counts, complete) => stages.reduce((left, name) => left - counts[name], complete))});
  }
  const unmeasured = ['UNPACK_ISOLATE', 'MATH_ISOLATE', 'PACK_ISOLATE'].filter(name => !stages.includes(name));
  const incomplete = rows.configurations - model.complete;
  const fidelity = model.by_fidelity[0]?.column;
  return [
    barChart({
      title: `Largest isolate, overall${fidelity ? ` and by ${fidelity}` : ''}`,
      caption: impactCaption(model.complete, 'each counts once, for its largest isolate'),
      categoryLabel: fidelity ?? 'configurations',
      categories: groups.map(({name}) => name),
      counts: groups.map(({complete}) => `n = ${formatExact(complete)}`),
      axis: {label: 'share of configurations', unit: '%'},
      series, stacked: true, horizontal: true,
    }),
    remark('A faster stage shows end to end only while that stage is the slowest. ',
      model.geomean_residual !== null && `L1_TO_L1 is ${impactTimes(model.geomean_residual)} the largest isolate ` +
        `(geometric mean; range ${impactSpan(model.min_residual, model.max_residual)}): the difference is overlap, synchronisation and pipeline overhead. `,
      incomplete > 0 && `Left out for lack of an isolate: ${formatCount(incomplete, 'configuration')}. `,
      unmeasured.length > 0 && `${unmeasured.join(' and ')} was not measured, and may be larger still.`)];
}

/**
 * @param {ImpactCell|null|undefined} cell
 * @param {string[][]} rows
 * @returns {Bar|null}
 */
function impactCostBar(cell, rows = []) {
  if (!cell) return null;
  /** @param {number} value */
  const exact = value => formatExact(value, impactPage.baseUnit === 'cycles' ? '' : impactPage.baseUnit);
  return {...cell, rows: [...rows, ['median', exact(cell.median)],
    ['interquartile range', impactSpan(cell.q1, cell.q3, exact)]]};
}

/**
 * @param {ImpactView} view
 * @param {ImpactCategory[]} categories
 * @param {string} scope " at LoFi"
 * @param {ImpactFactor|null} split
 */
function impactCostChart(view, categories, scope, split) {
  const {metrics, destAcc} = impactPage.costs;
  const unit = impactData.unit || impactData.metric;
  const grouping = view.columns.join(', ') || 'configuration';
  const bundled = destAcc && destAcc.bundle.length > 0 && view.columns.includes(destAcc.name);
  const all = categories.reduce((sum, {rows}) => sum + rows, 0);
  const shown = split ? categories.filter(({common}) => common > 0) : categories;
  const rows = split ? shown.reduce((sum, {common}) => sum + common, 0) : all;
  const series = metrics.flatMap((name, metric) => (split?.labels ?? ['']).map((label, arm) => ({
    name: split ? `${name}, ${split.name}=${label}` : name,
    tone: impactTone(name),
    faded: arm > 0,
    bars: shown.map(category => impactCostBar((split ? category.split[arm] : category.cells)[metric])),
  })));
  const topic = new Map([['input', 'input and register mode'], ['output', 'output format']]).get(view.topic);
  const remarks = [
    'geometric mean; whiskers are the observed min–max range, not variance or run-to-run noise',
    split && `only those measured with both values of ${split.name}: ${formatExact(rows)} of ${formatExact(all)}`,
    bundled && `observed bundled population: ${destAcc.name} + ${destAcc.bundle.join(', ')}; gaps between bars are descriptive, and are not a ${destAcc.name} effect`,
    view.leftOut > 0 && `${formatExact(view.leftOut)} further categories are not drawn`];
  return barChart({
    title: `${metrics.length > 1 ? `Cost in ${unit}` : metrics[0]} by ${topic ?? grouping}${scope}`,
    caption: impactCaption(rows, remarks.filter(Boolean).join(' · ')),
    categoryLabel: grouping,
    categories: shown.map(({label}) => label.join('\n')),
    counts: shown.map(({rows: n, common}) => split ? `n = ${formatExact(common / 2)} + ${formatExact(common / 2)}` : `n = ${formatExact(n)}`),
    axis: impactPage.baseUnit === 'cycles' ? {label: unit} : {label: impactData.metric, unit: impactPage.baseUnit},
    statistic: impactPage.baseUnit === 'cycles' ? `geometric mean, ${unit}` : 'geometric mean',
    series,
  });
}

/**
 * The charts of one fidelity.
 * @param {number} level
 */
function impactCostCharts(level) {
  const {views, fidelity, destAcc} = impactPage.costs;
  const scope = fidelity ? ` at ${fidelity.labels[level]}` : '';
  const charts = views.map(view => {
    const categories = view.categories.filter(category => category.fidelity === level);
    const common = categories.some(category => category.common > 0);
    const whole = categories.every(category => category.common === category.rows);
    const lanes = impactPage.costs.metrics.length * (common ? 2 : 1);
    const pitch = Math.max(lanes * 12 + 20, widestText(categories.flatMap(({label}) => label)) + 16);
    const wide = categories.length * pitch > 480;
    const chart = common && !whole
      ? switcher('Rows', [`common to both values of ${destAcc?.name}`, 'all'],
        choice => impactCostChart(view, categories, scope, choice === 0 ? destAcc : null), `rows.${view.columns.join()}`)
      : impactCostChart(view, categories, scope, common ? destAcc : null);
    return withAttributes(chart, {class: wide && 'impact-wide'});
  });
  return el('div', {class: 'impact-charts'}, charts);
}

function impactCosts() {
  const {fidelity} = impactPage.costs;
  return [
    remark(`${impactPage.higherIsBetter ? 'Higher' : 'Lower'} is faster. These bars describe what was measured, `,
      'over whatever mix of other settings each category has. For what a parameter does, read the paired effects.'),
    switcher(fidelity?.name ?? '', fidelity?.labels ?? [''], impactCostCharts, 'fidelity')];
}
