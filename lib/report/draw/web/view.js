// What the reader has chosen. It is kept after the address's "#", so that it survives Back and a
// reload, and can be shared. Controls start from it, and turn the browser's own restoring off.
'use strict';

const VIEW = new URLSearchParams(location.hash.includes('=') ? location.hash.slice(1) : '');

/**
 * @param {string} key
 * @param {string} value empty for the default
 */
function keepInView(key, value) {
  if (value === (VIEW.get(key) ?? '')) return;
  if (value) VIEW.set(key, value);
  else VIEW.delete(key);
  history.replaceState(null, '', `#${VIEW}`);
}

/**
 * Scrolls to an element once the charts around it have their height.
 * @param {Element|null} node
 * @param {ScrollLogicalPosition} block
 */
function scrollToPart(node, block = 'nearest') {
  requestAnimationFrame(() => node?.scrollIntoView({block}));
}

addEventListener('hashchange', () => location.reload());

// Following a link within the page would put its target in the place of the view.
addEventListener('click', event => {
  const link = event.target instanceof Element && event.target.closest('a[href^="#"]');
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  scrollToPart(document.getElementById(link.hash.slice(1)), 'start');
});
