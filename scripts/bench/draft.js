// Measures the draft against plain system tools, on generated workspaces and on a real repository. Linux only.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import { makeWorkspace } from './generated-workspace.js';
import { median, report } from './report.js';

const { BENCH_FILES = '10000,100000,500000', BENCH_ROUNDS = '3' } = process.env;
const REPOSITORY = process.env.BENCH_REPOSITORY ?? path.resolve(import.meta.dirname, '../..');
/** The targets are for workspaces of at least this size. In a smaller one, starting a sandbox outweighs a walk. */
const TARGET_FILES = 100_000;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-bench-'));
process.once('exit', () => execaSync('rm', ['-rf', scratch]));

async function timed(program, ...args) {
  await execa('sync');
  const started = performance.now();
  await execa(program, args, { stdout: 'ignore' });
  return performance.now() - started;
}

/** Nothing is deleted between two rounds, since ext4 is slow to reuse the inodes of files that have just been deleted. */
async function measureRound(cwd) {
  const folder = fs.mkdtempSync(path.join(scratch, 'round'));
  // The peers leave out .git. A first copy screens git's history, and that counts against Tiller.
  const content = fs.readdirSync(cwd).flatMap((name) => (name === '.git' ? [] : path.join(cwd, name)));
  const cpMs = await timed('cp', '-a', ...content, folder);
  const walks = [];
  for (let walk = 0; walk < 3; walk++) walks.push(await timed('find', ...content, '-printf', '%p %s %T@ %C@ %m\n'));
  const script = path.join(import.meta.dirname, 'measure-draft.js');
  const { stdout } = await execa('node', [script, cwd, `${folder}-home`], {
    env: { XDG_CACHE_HOME: `${folder}-cache` },
  });
  return { cpMs, findMs: median(walks), ...JSON.parse(stdout) };
}

async function measure(name, cwd) {
  const listed = await execa('find', ['.', '-name', '.git', '-prune', '-o', '!', '-type', 'd', '-printf', '.'], {
    cwd,
  });
  const files = listed.stdout.length;
  const rounds = [];
  for (let round = 0; round < (files > 2 * TARGET_FILES ? 1 : Number(BENCH_ROUNDS)); round++)
    rounds.push(await measureRound(cwd));
  const of = (figure) => median(rounds.map((round) => round[figure]));
  for (const [what, figure, peer, target] of [
    ['warm command / find', 'commandMs', 'findMs', 0.3],
    ['task with one command / find', 'taskMs', 'findMs', Infinity],
    ['verdict / find', 'verdictMs', 'findMs', 4],
    ['verdict with a new baseline / find', 'withBaselineMs', 'findMs', Infinity],
    ['list / find', 'listMs', 'findMs', Infinity],
    ['first command / cp -a', 'firstMs', 'cpMs', 1.3],
    ['first command of a second chat / cp -a', 'secondChatMs', 'cpMs', Infinity],
    ['first command, prepared / find', 'preparedMs', 'findMs', Infinity],
  ]) {
    const detail = `${Math.round(of(figure))} ms against ${Math.round(of(peer))} ms`;
    report(`${name}: ${what}`, of(figure) / of(peer), files >= TARGET_FILES ? target : Infinity, detail);
  }
  report(`${name}: longest block, ms`, of('blockMs'), 50, `${files} files`);
  return { files, of };
}

const results = [];
for (const files of BENCH_FILES.split(',').filter(Boolean).map(Number)) {
  const cwd = path.join(scratch, `workspace${files}`);
  await makeWorkspace(cwd, files);
  results.push(await measure(files.toLocaleString('en'), cwd));
}
if (REPOSITORY) await measure(path.basename(REPOSITORY), REPOSITORY);

for (const [index, large] of results.slice(1).entries()) {
  const small = results[index];
  const name = `${small.files.toLocaleString('en')} to ${large.files.toLocaleString('en')}`;
  const growth = (figure) => large.of(figure) / small.of(figure);
  const detail = (figure, unit) => `${Math.round(small.of(figure))} to ${Math.round(large.of(figure))} ${unit}`;
  report(`${name}: growth of a warm command`, growth('commandMs'), 2, detail('commandMs', 'ms'));
  const perFile = growth('megabytes') / (large.files / small.files);
  report(`${name}: growth of memory per file`, perFile, 1, detail('megabytes', 'MB'));
}
