// The impact page's data, and the phrases that its sections share. docs/tenstorrent/impact.md lists
// the fields of `impact`.
'use strict';

/**
 * @typedef {{parameter: string, baseline: string, treatment: string}} ImpactChange
 * @typedef {ImpactChange & {metric: string, pairs: number, possible: number, bundled_with: string[]}} ImpactPaired
 * @typedef {ImpactPaired & Record<string, any>} ImpactEffect
 * @typedef {{name: string, labels: string[]}} ImpactFactor
 * @typedef {{count: number, value: number, min: number, max: number, median: number, q1: number, q3: number}} ImpactCell
 * @typedef {{label: string[], fidelity: number, rows: number, common: number, cells: (ImpactCell|null)[], split: (ImpactCell|null)[][]}} ImpactCategory
 * @typedef {{topic: string, columns: string[], categories: ImpactCategory[], leftOut: number}} ImpactView
 */

/**
 * @typedef {object} ImpactColumn
 * @property {string} name
 * @property {string} class
 * @property {number} [missing]
 * @property {number} [distinct]
 * @property {{value: string, label: string, rows: number}[]} [values]
 * @property {string[]} [tied_to]
 * @property {string[]} [fixed_by]
 * @property {boolean} [restatement]
 * @property {string|null} [restates]
 */

/**
 * @typedef {object} ImpactLists
 * @property {ImpactColumn[]} columns
 * @property {ImpactEffect[]} effects
 * @property {ImpactEffect[]} code_size
 * @property {(ImpactChange & Record<string, any>)[]} bundles
 * @property {(ImpactChange & Record<string, any>)[]} interactions
 * @property {Record<string, any>[]} congestion
 * @property {{column: string, value: string, rows: number, only_with: string[]}[]} restrictions
 * @property {{kind: string, action: string, evidence: string}[]} recommendations
 */

/**
 * @typedef {object} ImpactPage
 * @property {ImpactLists & Record<string, any>} impact
 * @property {string} title
 * @property {string[]} findings
 * @property {{metrics: string[], views: ImpactView[], fidelity: ImpactFactor|null, destAcc: (ImpactFactor & {bundle: string[]})|null}} costs
 * @property {string} baseUnit
 * @property {boolean} higherIsBetter
 * @property {boolean} normalised
 * @property {string|null} definition
 * @property {number} checked combinations that were tried for an interaction
 * @property {number} tie
 * @property {number} material
 */

/** @type {ImpactPage} */
const impactPage = pageData();
const impactData = impactPage.impact;

/** @param {string} path */
const impactFileName = path => path.slice(path.lastIndexOf('/') + 1);

/** @param {string} name */
const impactValues = name => impactData.columns.find(column => column.name === name)?.values ?? [];

/**
 * @param {string} column
 * @param {string} value
 */
function impactLabel(column, value) {
  return impactValues(column).find(level => level.value === value)?.label ?? value;
}

/** @param {ImpactChange} change */
function impactArrow({parameter, baseline, treatment}) {
  return `${impactLabel(parameter, baseline)} → ${impactLabel(parameter, treatment)}`;
}

/** @param {number|null} ratio */
function impactTimes(ratio) {
  if (ratio === null) return '';
  if (ratio < 0.1 || ratio >= 100) return `${Number(ratio.toPrecision(3))}x`;
  return `${ratio.toFixed(ratio !== 1 && Math.abs(ratio - 1) < 0.02 ? 3 : 2)}x`;
}

/**
 * @param {number} low
 * @param {number} high
 * @param {(value: number) => string} format
 */
function impactSpan(low, high, format = impactTimes) {
  return format(low) === format(high) ? format(low) : `${format(low)} to ${format(high)}`;
}

/** @param {{pairs: number, possible: number}} paired */
const impactCoverage = ({pairs, possible}) => `${formatExact(pairs)}/${formatExact(possible)}`;

/**
 * A metric has one colour throughout the page.
 * @param {string} metric
 */
function impactTone(metric) {
  const place = impactPage.costs.metrics.indexOf(metric);
  return seriesTone(place < 0 ? impactPage.costs.metrics.length : place);
}

/**
 * @param {number} rows that the figure is made of
 * @param {string} aggregation
 */
function impactCaption(rows, aggregation) {
  const {source, marker, model} = impactData;
  const origin = [impactFileName(source) + (model ? ' (model)' : ''), marker, formatCount(rows, 'configuration')];
  return `${origin.filter(Boolean).join(' · ')} · ${aggregation}`;
}

/**
 * @param {string} label
 * @param {string[]} titles one that starts with "#" is of numbers
 * @param {string[][]} rows
 * @param {Partial<TableOptions>} options
 */
function impactTable(label, titles, rows, options = {}) {
  const columns = titles.map(title => ({title: title.replace(/^#/, ''), numeric: title[0] === '#'}));
  return gridTable(label, {columns, rows}, options);
}

/** @param {(Child|Child[])[]} children */
const impactStatement = (...children) => el('p', {class: 'card statement'}, ...children);
