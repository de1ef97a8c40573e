// Runs V8's own profiler in any Node.js that starts with --require of this file.
'use strict';

const {writeFileSync} = require('fs');
const {Session} = require('inspector');
const {fileURLToPath} = require('url');
const {threadId} = require('worker_threads');

const INTERVAL_MICROSECONDS = 250;

/** @param {import('inspector').Profiler.Profile} profile */
function stacksOf({nodes}) {
  const byId = new Map(nodes.map(node => [node.id, node]));
  const lines = [];
  const todo = (nodes[0].children ?? []).map(id => ({id, callers: ''}));
  for (const {id, callers} of todo) {
    const {callFrame: {functionName, url, lineNumber}, hitCount, positionTicks, children} = byId.get(id);
    if (functionName === '(idle)' || functionName === '(program)') continue;
    const file = url.startsWith('file:') ? fileURLToPath(url) : url;
    const call = `${callers}\t${functionName || '(anonymous)'}\t${file}`;
    for (const {line, ticks} of positionTicks ?? [{line: lineNumber + 1, ticks: hitCount}])
      if (ticks) lines.push(`${ticks}${call}\t${line}\n`);
    // V8 does not say from which line a call was made.
    for (const child of children ?? []) todo.push({id: child, callers: `${call}\t${lineNumber + 1}`});
  }
  return lines.join('');
}

const session = new Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.setSamplingInterval', {interval: INTERVAL_MICROSECONDS});
session.post('Profiler.start');
process.on('exit', () => session.post('Profiler.stop', (error, result) => {
  if (!error) writeFileSync(`${__dirname}/${process.pid}-${threadId}.stacks`, stacksOf(result.profile));
}));
