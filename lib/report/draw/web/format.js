// Numbers and units. Amounts are in the base units of results/unit.h: "ns", "B", "B/s", "1/s".
'use strict';

/** @type {Map<string, [string, number][]>} */
const DISPLAY_UNITS = new Map([
  ['ns', [['s', 1e9], ['ms', 1e6], ['us', 1e3]]],
  ['B', [['GiB', 2 ** 30], ['MiB', 2 ** 20], ['KiB', 2 ** 10]]],
  ['B/s', [['GB/s', 1e9], ['MB/s', 1e6], ['kB/s', 1e3]]],
  ['1/s', [['G/s', 1e9], ['M/s', 1e6], ['k/s', 1e3], ['/s', 1]]],
]);
const SHORT_DIGITS = new Intl.NumberFormat('en', {maximumSignificantDigits: 4});
const HALF_DIGITS = new Intl.NumberFormat('en', {maximumFractionDigits: 1});
const WHOLE_DIGITS = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const EXACT_DIGITS = new Intl.NumberFormat('en', {maximumSignificantDigits: 13});

/**
 * The unit in which to read an amount, and how many of the base one of it is.
 * @param {number} amount
 * @param {string} unit
 * @returns {[string, number]}
 */
function displayUnit(amount, unit) {
  const steps = DISPLAY_UNITS.get(unit) ?? [];
  return steps.find(([, scale]) => Math.abs(amount) >= scale || scale === 1) ?? [unit, 1];
}

/**
 * @param {number} number
 * @param {Intl.NumberFormat} digits
 * @param {string} unit
 */
function numberWithUnit(number, digits, unit) {
  if (Number.isNaN(number)) return '';
  const size = Math.abs(number);
  const extreme = Number.isFinite(size) && size !== 0 && (size < 1e-6 || size >= 1e15);
  const text = extreme
    ? Number(number.toPrecision(digits === EXACT_DIGITS ? 13 : 4)).toExponential()
    : digits.format(number || 0);
  return ['', '%', 'x'].includes(unit) ? text + unit : `${text} ${unit}`;
}

/**
 * Rounded for reading, as the text reports do: "1.235 ms", "12,346 cycles". Empty for NaN.
 * @param {number} amount
 * @param {number} largest of the amounts that are read together, which picks the unit for all
 */
function formatAmount(amount, unit = '', largest = amount) {
  const [name, scale] = displayUnit(largest, unit);
  const size = Math.abs(amount / scale);
  return numberWithUnit(amount / scale, size < 1000 ? SHORT_DIGITS : size % 1 === 0.5 ? HALF_DIGITS : WHOLE_DIGITS, name);
}

/**
 * With every digit, for a tooltip: "1,234,567 ns". Empty for NaN.
 * @param {number} amount
 */
function formatExact(amount, unit = '') {
  return numberWithUnit(amount, EXACT_DIGITS, unit === '1/s' ? '/s' : unit);
}

/**
 * "+12.34%". Empty for NaN.
 * @param {number} percent
 */
function formatChange(percent, places = 2) {
  if (Number.isNaN(percent)) return '';
  const size = Number.isFinite(percent) ? Math.abs(percent).toFixed(places) : '∞';
  return `${percent < 0 ? '-' : '+'}${size}%`;
}

/**
 * "1,200 points", "1 point".
 * @param {number} count
 * @param {string} noun
 */
function formatCount(count, noun) {
  return `${WHOLE_DIGITS.format(count)} ${noun}${count === 1 ? '' : 's'}`;
}
