// Measures the list and search tools on generated workspaces, and search against plain ripgrep.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { execa, execaSync } from 'execa';
import { median, report } from './report.js';

const SIZES = [
  { files: 50_000, lines: 120 },
  { files: 250_000, lines: 2 },
];
const ROUNDS = 3;
const MAX_BLOCK_MS = 50;
const CALLS = {
  list: ['list', {}],
  'list by glob': ['list', { glob: 'src/**/file1*7.{js,ts}' }],
  'search, no match': ['search', { pattern: 'absent' }],
  'search, one match': ['search', { pattern: 'value49999 ', files_only: true }],
  'search, every file matches': ['search', { pattern: 'export', glob: '*.js' }],
};

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-bench-'));
process.once('exit', () => execaSync('rm', ['-rf', scratch]));

function makeWorkspace(cwd, files, lines) {
  for (let n = 0; n < files; n++) {
    const folder = path.join(cwd, 'src', `part${Math.floor(n / 400)}`, `unit${Math.floor(n / 10)}`);
    if (n % 10 === 0) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `file${n}.js`), `export const value${n} = ${n};\n`.repeat(lines));
  }
}

async function timeRipgrep(cwd, pattern) {
  const started = performance.now();
  await execa(rgPath, ['--no-config', '--line-number', pattern, '.'], { cwd, stdio: 'ignore', reject: false });
  return performance.now() - started;
}

for (const { files, lines } of SIZES) {
  const cwd = path.join(scratch, `workspace${files}`);
  makeWorkspace(cwd, files, lines);
  await execa('sync');
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const args = [cwd, fs.mkdtempSync(path.join(scratch, 'home')), JSON.stringify(CALLS)];
    const results = JSON.parse(
      (await execa('node', [path.join(import.meta.dirname, 'measure-search.js'), ...args])).stdout,
    );
    for (const [what, [name, { pattern }]] of Object.entries(CALLS))
      if (name === 'search') results[what].plainMs = await timeRipgrep(cwd, pattern);
    rounds.push(results);
  }
  for (const [what, [name]] of Object.entries(CALLS)) {
    const all = (key) => rounds.map((round) => round[what][key]);
    const totalMs = median(all('totalMs'));
    const detail = `worst ${Math.round(Math.max(...all('blockMs')))}, ${Math.round(totalMs)} ms in all`;
    report(`${files} files, ${what}: longest block, ms`, median(all('blockMs')), MAX_BLOCK_MS, detail);
    if (name !== 'search') continue;
    // The tool first lists the files, to leave out secrets and to keep their order. The ratio has no target.
    const plainMs = median(all('plainMs'));
    const times = `${Math.round(totalMs)} ms against ${Math.round(plainMs)} ms`;
    report(`${files} files, ${what} / rg`, totalMs / plainMs, Infinity, times);
  }
}
