// Measures the draft against plain system tools on generated workspaces. Linux only.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import { median, report } from './report.js';

/** The last is half of the one before it in both counts, and serves only to show how costs grow. */
const SIZES = [
  { sources: 5000, dependencies: 30_000 },
  { sources: 50_000, dependencies: 30_000 },
  { sources: 25_000, dependencies: 15_000, isForGrowth: true },
];
const ROUNDS = 3;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-bench-'));
process.once('exit', () => execaSync('rm', ['-rf', scratch]));

const measure = async (...args) =>
  JSON.parse((await execa('node', [path.join(import.meta.dirname, 'measure.js'), ...args])).stdout);

async function timed(program, ...args) {
  await execa('sync');
  const started = performance.now();
  await execa(program, args, { stdout: 'ignore' });
  return performance.now() - started;
}

async function makeWorkspace(cwd, sources, dependencies) {
  const fill = (top, count) => {
    for (let n = 0; n < count; n++) {
      const folder = path.join(cwd, top, `part${Math.floor(n / 400)}`, `unit${Math.floor(n / 10)}`);
      if (n % 10 === 0) fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(path.join(folder, `file${n}.js`), `export const value${n} = ${n};\n`.repeat(20 + (n % 200)));
    }
  };
  fill('src', sources);
  fill('node_modules', dependencies);
  fs.writeFileSync(path.join(cwd, '.gitignore'), 'node_modules/\ndist/\n*.log\n.env\n');
  const git = (...args) =>
    execa('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], { cwd });
  for (const args of [['init'], ['add', '--all'], ['commit', '--quiet', '--message', 'Begin']]) await git(...args);
}

const results = [];
for (const { sources, dependencies, isForGrowth } of SIZES) {
  const cwd = path.join(scratch, `workspace${sources}`);
  await makeWorkspace(cwd, sources, dependencies);
  // The peers leave out .git. A first copy screens git's history, and that counts against Tiller.
  const content = ['src', 'node_modules'].map((name) => path.join(cwd, name));
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [copy, home] = ['copy', 'home'].map((name) => fs.mkdtempSync(path.join(scratch, name)));
    const cpMs = await timed('cp', '-a', ...content, copy);
    const findMs = await timed('find', ...content, '-printf', '%p %s %T@ %C@ %m\n');
    rounds.push({ cpMs, findMs, ...(await measure('replica', cwd, home)) });
  }
  const of = (name) => median(rounds.map((round) => round[name]));
  results.push({ files: sources + dependencies, of });
  if (isForGrowth) continue;
  const against = (name, peer) => [
    of(name) / of(peer),
    `${Math.round(of(name))} ms against ${Math.round(of(peer))} ms`,
  ];
  for (const [what, limit, [ratio, detail]] of [
    ['first copy / cp -a', 1.5, against('firstMs', 'cpMs')],
    ['warm command / find', 3, against('commandMs', 'findMs')],
    // A check walks the replica too, in full, to undo what the last one wrote. It is reported, with no target.
    ['warm check / find', Infinity, against('checkMs', 'findMs')],
  ]) {
    report(`${sources} sources: ${what}`, ratio, limit, detail);
  }
  report(`${sources} sources: longest block, ms`, Math.max(...rounds.map(({ blockMs }) => blockMs)), 100);
}

// Growth is given per file, so linear is 1. The limit allows for noise.
const [, large, small] = results;
for (const [what, name, unit] of [
  ['first copy', 'firstMs', 'ms'],
  ['warm command', 'commandMs', 'ms'],
  ['memory', 'megabytes', 'MB'],
]) {
  const growth = large.of(name) / large.files / (small.of(name) / small.files);
  report(
    `growth per file: ${what}`,
    growth,
    1.3,
    `${Math.round(small.of(name))} to ${Math.round(large.of(name))} ${unit}`,
  );
}

const diffs = [];
for (let round = 0; round < ROUNDS; round++) {
  await execa('sync');
  diffs.push(await measure('hunks', fs.mkdtempSync(path.join(scratch, 'file')), path.join(scratch, 'home')));
}
report('hunks of 20,000 lines, ms', median(diffs.map(({ hunksMs }) => hunksMs)), 100, `${diffs[0].hunks} hunks`);
