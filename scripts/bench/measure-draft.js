// One round on one workspace, in a process of its own so that memory and warm-up are its own too.
import fs from 'node:fs';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { execa } from 'execa';
import { median } from './report.js';
import { scriptedSession } from './scripted-session.js';

const [cwd, home] = process.argv.slice(2);
const SAVED = path.join(cwd, 'saved-by-benchmark.js');

function openChat(store = home) {
  const { session, call } = scriptedSession(cwd, store);
  const command = () => call('shell', { command: 'true' });
  /** From the model's call to its result, without the task around it. */
  const timeCommand = async () => {
    const times = {};
    const stop = session.subscribe(({ type }) => (times[type] = performance.now()));
    await command().finally(stop);
    return times['tool-result'] - times['tool-start'];
  };
  return { session, call, command, timeCommand };
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

const chat = openChat();
const edit = () => chat.call('write', { path: 'edited-by-benchmark.js', content: `${Math.random()}\n` });
const save = () => fs.writeFileSync(SAVED, `${Math.random()}\n`);

/** The median of five, each after changes that the replica has to take in. */
async function warm(changes, measure) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    for (const change of changes) await change();
    times.push(await measure());
  }
  return median(times);
}

async function verdict() {
  const { achieved, message } = await chat.session.goal('Check', { command: 'true' });
  if (!achieved) throw new Error(message);
}

async function verdictOnEdit() {
  const { outcome } = await chat.session.verify({ command: 'true' });
  if (outcome !== 'passed') throw new Error(`The verdict is ${outcome}.`);
}

await execa('sync');
const idleBytes = process.memoryUsage.rss();
const delay = monitorEventLoopDelay({ resolution: 1 });
delay.enable();
const figures = {};
try {
  figures.firstMs = await timed(chat.command);
  await verdict();
  // The peer is timed on a quiet disk too.
  await execa('sync');
  figures.commandMs = await warm([save, edit], chat.timeCommand);
  figures.taskMs = await warm([save, edit], () => timed(chat.command));
  figures.verdictMs = await warm([edit], () => timed(verdict));
  figures.withBaselineMs = await warm([save, edit], () => timed(verdictOnEdit));
  figures.listMs = await warm([save], () => timed(() => chat.call('list', {})));
  figures.megabytes = (process.resourceUsage().maxRSS * 1024 - idleBytes) / 2 ** 20;

  const second = openChat();
  figures.secondChatMs = await timed(second.command);
  await Promise.all([chat.session.dispose(), second.session.dispose()]);

  // Another store has no replica yet. The editor prepares one while the user types.
  const prepared = openChat(`${home}-other`);
  await prepared.session.warmUp();
  figures.preparedMs = await timed(prepared.command);
  await prepared.session.dispose();
} finally {
  fs.rmSync(SAVED, { force: true });
}
console.log(JSON.stringify({ ...figures, blockMs: delay.max / 1e6 }));
