// The kit that every report page is built from. Each function returns an element; a page's script
// passes its parts to showPage(). Strings always become text, never markup.
//
//   main.js     elements, banner, facts, sections, selector, the page's data
//   view.js     the reader's choices, kept in the address
//   format.js   numbers and units
//   table.js    dataTable, gridTable; filter.js is their filter
//   chart.js    what charts share: frame, axes, tooltip, keyboard
//   scatter.js  trend.js  bars.js  heatmap.js
//
// The type checker sees all scripts in one scope, so a page's own top-level names and types start
// with the page's name, or stand inside a block.
'use strict';

/**
 * A colour, by meaning; s0 to s7 are for series that only need telling apart.
 * @typedef {'bad'|'good'|'doubt'|'plain'|'faint'|'s0'|'s1'|'s2'|'s3'|'s4'|'s5'|'s6'|'s7'} Tone
 */

/** @typedef {Node|string|null|undefined|false} Child Nothing is shown for the last three. */
/** @typedef {Record<string, string|number|null|undefined|false>} Attributes */

/** @returns {any} what was given to html_write */
function pageData() {
  return JSON.parse(document.getElementById('data')?.textContent ?? 'null');
}

/**
 * @param {string} packed from html_numbers
 * @returns {Uint8Array|Uint16Array|Float32Array|Float64Array}
 */
function unpack(packed) {
  const text = atob(packed.slice(1));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  if (packed[0] === '1') return bytes;
  if (packed[0] === '2') return new Uint16Array(bytes.buffer);
  return packed[0] === '4' ? new Float32Array(bytes.buffer) : new Float64Array(bytes.buffer);
}

/**
 * Replaces an element's children.
 * @template {Element} T
 * @param {T} node
 * @param {(Child|Child[])[]} children
 */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 */
function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes))
    if (value || value === 0 || value === '') node.setAttribute(name, String(value));
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child|Child[])[]} children
 */
function el(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), ...children);
}

/** @param {(Child|Child[])[]} parts */
function showPage(...parts) {
  document.querySelector('main')?.replaceWith(el('main', {}, ...parts));
}

/**
 * The top of a page.
 * @param {object} verdict
 * @param {Tone} verdict.tone
 * @param {string} verdict.word "REGRESSION"
 * @param {string} verdict.title what was judged
 * @param {string} verdict.headline the result in a sentence
 */
function banner({tone, word, title, headline}) {
  return el('header', {class: `banner tone-${tone}`},
    el('h1', {}, el('span', {class: 'word'}, word), ' ', title),
    el('p', {class: 'headline'}, headline));
}

/** @param {Child[][]} facts each a name and a value, as from html_facts */
function factList(facts) {
  return el('dl', {class: 'facts'},
    facts.flatMap(([name, value]) => [el('dt', {}, name), el('dd', {}, value)]));
}

/**
 * Its id is the title in lower case with hyphens: "#all-points".
 * @param {string} title
 * @param {(Child|Child[])[]} children
 */
function section(title, ...children) {
  const id = title.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return el('section', {id}, el('h2', {}, title), ...children);
}

/**
 * A section of notes, or nothing when there are none.
 * @param {string[]} notes
 */
function noteSection(notes) {
  return notes.length > 0 && section('Notes', el('ul', {}, notes.map(note => el('li', {}, note))));
}

/**
 * Side by side where there is room.
 * @param {(Child|Child[])[]} children
 */
function sideBySide(...children) {
  return el('div', {class: 'side-by-side'}, ...children);
}

/**
 * A small paragraph of explanation.
 * @param {(Child|Child[])[]} children
 */
function remark(...children) {
  return el('p', {class: 'remark'}, ...children);
}

/**
 * @param {string} label
 * @param {() => void} action
 */
function button(label, action) {
  const node = el('button', {type: 'button'}, label);
  node.addEventListener('click', action);
  return node;
}

/**
 * Calls `action` when the element gets a new width, in the next frame: it may change the height,
 * which must not happen while sizes are being reported.
 * @param {HTMLElement} node
 * @param {() => void} action
 */
function onWidth(node, action) {
  let width = 0;
  queueMicrotask(() => { width = node.clientWidth; });
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (node.clientWidth === width) return;
    width = node.clientWidth;
    action();
  })).observe(node);
}

let radioGroups = 0;

/**
 * One choice of several: a row of buttons, or a menu when they are many. `onChange` is called at
 * once, for the view's choice or else the first.
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => void} onChange
 * @param {string} key in the view
 */
function selector(label, choices, onChange, key) {
  const name = `choice-${radioGroups++}`;
  const kept = choices.map((text, i) => i === 0 ? '' : text && choices.indexOf(text) === i ? text : `${text} ${i}`);
  const first = Math.max(0, kept.indexOf(VIEW.get(key) ?? ''));
  const control = choices.length > 8
    ? el('select', {'aria-label': label, autocomplete: 'off'},
      choices.map((text, value) => el('option', {value, selected: value === first && ''}, text)))
    : el('span', {role: 'radiogroup', 'aria-label': label}, choices.map((text, value) =>
      el('label', {}, el('input', {type: 'radio', name, value, autocomplete: 'off', checked: value === first && ''}),
        el('span', {}, text))));
  control.addEventListener('change', event => {
    const index = Number(/** @type {HTMLInputElement} */ (event.target).value);
    keepInView(key, kept[index]);
    onChange(index);
  });
  if (choices.length > 0) onChange(first);
  return el('div', {class: 'selector'}, el('span', {class: 'name'}, label), control);
}

/**
 * A selector above whatever `render` makes for the choice. A single choice needs no selector.
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => Child|Child[]} render
 * @param {string} key in the view, where the label is not the only one of its name
 */
function switcher(label, choices, render, key = label.toLowerCase()) {
  const view = el('div');
  const control = selector(label, choices, index => fill(view, render(index)), key);
  return el('div', {}, choices.length > 1 && control, view);
}
