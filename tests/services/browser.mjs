// Drives headless Chromium over its debugging pipe:  node browser.mjs PAGE [STEP ARGUMENT]...
// It exits 1 when a step fails, a script fails, or the page asks for anything but itself.
//
//   eval EXPRESSION  prints its value on one line: a string as it is, anything else as JSON
//   check EXPRESSION fails unless it is true
//   fits WIDTHxHEIGHT  takes that size, and fails if the page or a table is cut off at the side
//   text SELECTOR    prints the visible text of each match, joined by " | "
//   focus SELECTOR   click SELECTOR   hover SELECTOR    of the first match; after the selector,
//                    "@0.2,0.9" names a place by fractions of its width and height
//   press KEY        Tab, Enter, Escape, ArrowRight, End, ...
//   type TEXT        retype TEXT  in the place of what the focused field holds
//   pick TEXT        that option of the focused menu
//   theme light|dark
//   size WIDTHxHEIGHT  1280x900 at first
//   shot FILE        a PNG of the whole page;  view FILE  one of the window alone
//   open PAGE        goes on with another page
//   go back|reload   as the browser's buttons do
//   wheel PIXELS     scrolls the window down
//
// In an expression, $(SELECTOR) is the first match and $$(SELECTOR) an array of all.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';

const PATIENCE_MS = 240_000;
const KEY_CODES = {Backspace: 8, Tab: 9, Enter: 13, Escape: 27, ' ': 32, PageUp: 33, PageDown: 34,
  End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40};

const profile = mkdtempSync(join(tmpdir(), 'browser-'));
const chromium = spawn(process.env.CHROMIUM ?? 'chromium', [
  '--headless', '--remote-debugging-pipe', `--user-data-dir=${profile}`, '--disable-gpu',
  '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-sync',
  '--disable-component-update', '--disable-extensions', '--disable-dev-shm-usage',
  '--host-resolver-rules=MAP * ~NOTFOUND', '--hide-scrollbars', '--disable-back-forward-cache',
  ...process.getuid?.() === 0 ? ['--no-sandbox'] : [], 'about:blank',
], {
  stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
  // Chromium makes a socket in TMPDIR, and a test's own folder is too long a path for one.
  env: {...process.env, TMPDIR: '/tmp'},
});

let log = '';
chromium.stderr.on('data', text => { log += text; });
chromium.stdio[3].on('error', error => { log += error.message; });
const exited = once(chromium, 'exit');
const broken = new Promise((_, reject) => {
  exited.then(() => reject(new Error(`Chromium stopped:\n${log}`)), reject);
  setTimeout(() => reject(new Error('Chromium does not answer')), PATIENCE_MS).unref();
});

const faults = [];
const waiting = new Map();
let lastId = 0;
let sessionId;
let address;

function receive({id, method, params, result, error}) {
  waiting.get(id ?? method)?.({result, error});
  if (method === 'Runtime.exceptionThrown')
    faults.push(params.exceptionDetails.exception?.description ?? params.exceptionDetails.text);
  if (method === 'Runtime.consoleAPICalled' && params.type === 'error')
    faults.push(params.args.map(argument => argument.value).join(' '));
  if (method === 'Log.entryAdded' && params.entry.level === 'error') faults.push(params.entry.text);
  if (method === 'Network.requestWillBeSent' && params.request.url !== address &&
      !params.request.url.startsWith('data:'))
    faults.push(`the page asked for ${params.request.url}`);
  if (method === 'Page.javascriptDialogOpening') {
    faults.push(`the page opened a dialog: ${params.message}`);
    send('Page.handleJavaScriptDialog', {accept: false});
  }
}

let unread = '';
chromium.stdio[4].setEncoding('utf8').on('data', text => {
  const messages = (unread + text).split('\0');
  unread = messages.pop();
  for (const message of messages) receive(JSON.parse(message));
});

const arrival = key => new Promise(resolve => waiting.set(key, resolve));

async function send(method, params = {}) {
  const id = ++lastId;
  chromium.stdio[3].write(`${JSON.stringify({id, method, params, sessionId})}\0`);
  const {result, error} = await arrival(id);
  if (error) throw new Error(`${method}: ${error.message}`);
  return result;
}

async function evaluate(expression) {
  const {result, exceptionDetails} = await send('Runtime.evaluate',
    {expression, includeCommandLineAPI: true, returnByValue: true, awaitPromise: true});
  if (exceptionDetails) throw new Error(`${expression}: ${result.description}`);
  return result.value;
}

// A chart is redrawn in the frame after the one that changed its width.
const settle = () => evaluate(
  '(async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); })()');

async function element(selector) {
  const expression = `$(${JSON.stringify(selector)})`;
  if (!await evaluate(`${expression} !== null`)) throw new Error(`nothing matches ${selector}`);
  return expression;
}

async function hover(target) {
  const [, selector, across = 0.5, down = 0.5] = target.match(/^(.*?)(?:@([\d.]+),([\d.]+))?$/s);
  const node = await element(selector);
  await evaluate(`${node}.scrollIntoView({block: 'nearest', inline: 'nearest'})`);
  await settle();
  const box = await evaluate(`${node}.getBoundingClientRect().toJSON()`);
  const place = {x: box.x + box.width * across, y: box.y + box.height * down};
  await send('Input.dispatchMouseEvent', {type: 'mouseMoved', ...place});
  return place;
}

async function capture(file, params) {
  writeFileSync(file, (await send('Page.captureScreenshot', params)).data, 'base64');
}

const steps = {
  async open(page) {
    address = pathToFileURL(page).href;
    const loaded = arrival('Page.loadEventFired');
    const {errorText} = await send('Page.navigate', {url: address});
    if (errorText) throw new Error(`cannot open ${page}: ${errorText}`);
    await loaded;
  },
  async go(where) {
    const {currentIndex, entries} = await send('Page.getNavigationHistory');
    const entry = entries[currentIndex - (where === 'back' ? 1 : 0)];
    address = entry.url.split('#')[0];
    const loaded = arrival('Page.loadEventFired');
    await (where === 'back' ? send('Page.navigateToHistoryEntry', {entryId: entry.id}) : send('Page.reload'));
    await loaded;
  },
  wheel: pixels => evaluate(`scrollBy(0, ${pixels})`),
  async eval(expression) {
    const value = await evaluate(expression);
    console.log(typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : JSON.stringify(value));
  },
  async check(expression) {
    if (!await evaluate(`Boolean(${expression})`)) throw new Error(`not true: ${expression}`);
  },
  text: selector => steps.eval(`$$(${JSON.stringify(selector)})
    .filter(node => node.getClientRects().length > 0)
    .map(node => node.innerText ?? node.textContent).join(' | ')`),
  focus: async selector => evaluate(`${await element(selector)}.focus()`),
  hover,
  async click(target) {
    const place = await hover(target);
    for (const type of ['mousePressed', 'mouseReleased'])
      await send('Input.dispatchMouseEvent', {type, ...place, button: 'left', clickCount: 1});
  },
  async press(key) {
    const text = key === 'Enter' ? '\r' : key.length === 1 ? key : undefined;
    for (const type of ['keyDown', 'keyUp'])
      await send('Input.dispatchKeyEvent', {type, key, text, windowsVirtualKeyCode: KEY_CODES[key]});
  },
  type: text => send('Input.insertText', {text}),
  async retype(text) {
    await evaluate('document.activeElement.select()');
    await (text ? steps.type(text) : steps.press('Backspace'));
  },
  pick: text => evaluate(`(menu => {
    [...menu.options].find(option => option.text === ${JSON.stringify(text)}).selected = true;
    menu.dispatchEvent(new Event('change', {bubbles: true}));
  })(document.activeElement)`),
  theme: value => send('Emulation.setEmulatedMedia', {features: [{name: 'prefers-color-scheme', value}]}),
  size(text) {
    const [width, height] = text.split('x').map(Number);
    return send('Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor: 1, mobile: false});
  },
  async fits(text) {
    await steps.size(text);
    await settle();
    await steps.check('$$("html, .scroll").every(node => node.scrollWidth <= node.clientWidth)');
  },
  async shot(file) {
    const {width, height} = (await send('Page.getLayoutMetrics')).cssContentSize;
    await capture(file, {captureBeyondViewport: true, clip: {x: 0, y: 0, width, height, scale: 1}});
  },
  view: file => capture(file, {}),
};

async function run(words) {
  const {targetId} = await send('Target.createTarget', {url: 'about:blank'});
  ({sessionId} = await send('Target.attachToTarget', {targetId, flatten: true}));
  for (const domain of ['Page', 'Runtime', 'Log', 'Network']) await send(`${domain}.enable`);
  await send('Emulation.setFocusEmulationEnabled', {enabled: true});
  await steps.size('1280x900');
  await steps.theme('light');
  for (let i = 0; i < words.length && faults.length === 0; i += 2) {
    if (!Object.hasOwn(steps, words[i]) || i + 1 === words.length)
      throw new Error(`'${words[i]}' is not a step with its argument`);
    await steps[words[i]](words[i + 1]);
    await settle();
  }
}

await Promise.race([run(['open', ...process.argv.slice(2)]), broken])
  .catch(error => faults.push(error.message));
for (const fault of faults) console.error(`browser: ${fault}`);
process.exitCode = faults.length > 0 ? 1 : 0;
sessionId = undefined;
send('Browser.close').catch(() => chromium.kill('SIGKILL'));
setTimeout(() => chromium.kill('SIGKILL'), 10_000).unref();
await exited.catch(() => {});
chromium.stdio.forEach(stream => stream?.destroy());
rmSync(profile, {recursive: true, force: true, maxRetries: 10});
