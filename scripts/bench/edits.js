// Measures edits of large files: how long they take, and how long they block the main thread.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import { median, report } from './report.js';

const ROUNDS = 3;
const MAX_BLOCK_MS = 50;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-bench-'));
process.once('exit', () => execaSync('rm', ['-rf', scratch]));

async function measure(what) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const folders = ['workspace', 'home'].map((name) => fs.mkdtempSync(path.join(scratch, name)));
    await execa('sync');
    const { stdout } = await execa('node', [path.join(import.meta.dirname, 'measure-edits.js'), what, ...folders]);
    rounds.push(JSON.parse(stdout));
  }
  return rounds;
}

const diffs = await measure('hunks');
report('hunks of 20,000 lines, ms', median(diffs.map(({ totalMs }) => totalMs)), 100, `${diffs[0].hunks} hunks`);

for (const format of ['LF', 'CRLF', 'UTF-16']) {
  const rounds = await measure(format);
  for (const [step, { hunks }] of Object.entries(rounds[0])) {
    const blocks = rounds.map((round) => round[step].blockMs);
    const totalMs = median(rounds.map((round) => round[step].totalMs));
    const detail = `worst ${Math.round(Math.max(...blocks))}, ${Math.round(totalMs)} ms in all, ${hunks} hunks`;
    report(`8 MB, ${format}, ${step}: longest block, ms`, median(blocks), MAX_BLOCK_MS, detail);
  }
}
