// The page of `sweepdiff impact`.
'use strict';

function impactSummary() {
  const {rows, source, marker, unit, model, constant, notes, recommendations} = impactData;
  return [
    notes.length > 0 && el('ul', {class: 'card impact-notes toned tone-doubt'},
      notes.map((/** @type {string} */ note) => el('li', {}, `Note: ${note}.`))),
    el('ul', {}, impactPage.findings.map(finding => el('li', {}, finding)),
      recommendations.length > 0 && el('li', {}, 'First action: ', recommendations[0].action, ' ',
        el('a', {href: '#what-to-actually-do'}, 'All actions'))),
    factList([
      ['Source', source],
      ['Rows', `${formatExact(rows.filtered)} of ${formatExact(rows.source)}${marker && ` have the marker ${marker}`}; ` +
        formatCount(rows.configurations, 'configuration')],
      ['Unit', unit && unit + (impactPage.normalised ? ': the totals of the source, divided by loop_factor × tile_cnt' : '')],
      ['Constant', constant.length > 0 && `${constant.join(', ')}: not estimable`],
      ['Measured on', model && 'sweepdiff’s timing model, not on a card'],
    ].filter(([, value]) => value))];
}

function impactActions() {
  const {recommendations} = impactData;
  if (recommendations.length === 0) return impactStatement('Nothing follows from this report.');
  return [
    remark('Gains come first, ranked by their size times the share of configurations that they were measured in.'),
    el('ol', {class: 'card impact-actions'}, recommendations.map(({action, evidence}) =>
      el('li', {}, el('strong', {}, action), el('p', {}, evidence.replaceAll(' -> ', ' → ')))))];
}

/** @param {ImpactColumn} column */
function impactColumnRow({name, missing, distinct = 0, values = [], tied_to: tied = [], fixed_by: fixed = [], ...column}) {
  const shown = values.slice(0, 12).map(({label, rows}) => `${label} (${formatExact(rows)})`);
  if (distinct > shown.length) shown.push(`and ${formatExact(distinct - shown.length)} more`);
  const ties = column.restatement ? [`restates ${column.restates ?? 'the parameter that changes it'}`]
    : [tied.length > 0 && `one-to-one with ${tied.join(', ')}`, fixed.length > 0 && `fixed by ${fixed.join(', ')}`];
  return [name, column.class, missing === undefined ? '' : formatExact(missing), shown.join(', '), ties.filter(Boolean).join('; ')];
}

function impactMethod() {
  const {rows, columns, constant, marker, filtered} = impactData;
  const varying = columns.filter(column => !constant.includes(column.name));
  const key = varying.filter(column => column.class === 'configuration').map(column => column.name);
  const restating = varying.filter(column => column.restatement).map(column => column.name);
  const staleness = impactPage.definition === null ? 'Not checked: no definition of the test was found.'
    : impactData.absent_axes.length > 0 ? `The report lacks ${impactData.absent_axes.join(', ')} of ${impactPage.definition}.`
      : `The report has every axis of ${impactPage.definition}.`;
  return [
    el('div', {class: 'card impact-method'}, factList([
      ['Filter', `${marker ? `marker = ${marker}` : 'None'}: ${formatExact(rows.filtered)} of ${formatCount(rows.source, 'row')}, ` +
        `saved with the source’s numbers as ${impactFileName(filtered)} beside this page.`],
      ['Repeats', rows.repeated === 0 ? 'No configuration occurs twice.'
        : `${formatCount(rows.repeated, 'configuration')} occurred up to ${rows.most_repeats} times; each counts once, as the median of its repeats.`],
      ['Pairing key', key.length > 0 && `${key.join(', ')}; less the parameter itself and what restates it. Keys are unique in each arm, and joined one to one.`],
      ['Restatements', restating.length > 0 && `${restating.join(', ')}: left out of the key of the parameter that they follow.`],
      ['Speedup', `${impactPage.higherIsBetter ? 'Treatment over baseline' : 'Baseline cost over treatment cost'}, pair by pair. ` +
        `A pair within ${formatAmount(100 * impactPage.tie, '%')} is a tie. One report gives no estimate of run-to-run noise.`],
      ['Constant, so not estimable', constant.map((/** @type {string} */ name) => `${name}=${impactValues(name)[0].label}`).join(', ')],
      ['Axes of the test', staleness],
    ].filter(([, value]) => value))),
    impactTable('columns', ['Column', 'Class', '#Missing', 'Values (configurations)', 'Ties'], varying.map(impactColumnRow), {pageSize: 40})];
}

function impactMethodDetails() {
  const details = el('details', {open: VIEW.has('method') && ''},
    el('summary', {}, 'Filter, pairing key, constants and the audit of every column'), impactMethod());
  details.addEventListener('toggle', () => keepInView('method', details.open ? 'open' : ''));
  return details;
}

showPage(
  banner({tone: 'plain', word: 'IMPACT', title: impactPage.title, headline: impactData.headline}),
  section('Findings', impactSummary()),
  section('Bottlenecks', impactBottlenecks()),
  section('Absolute cost', impactCosts()),
  section('Paired effects', impactEffects()),
  section('Interactions', impactInteractions()),
  section('Coupling and confounding', impactConfounding()),
  section('Null results', impactNulls()),
  section('What to actually do', impactActions()),
  section('Method and caveats', impactMethodDetails()));
