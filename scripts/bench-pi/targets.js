// Measures each target on both sides, in turns, and compares the medians.
import fs from 'node:fs';
import path from 'node:path';
import { median } from '../bench/report.js';
import { attempt, sidesIn } from './attempt.js';
import { scripted } from './endpoint.js';
import { READ_TASK, steerTask } from './scripted-tasks.js';

const MARKED_TURNS = [10, 100, 1000];
/** One turn can meet a garbage collection, so a turn's figure is the median of it and this many on either side. */
const NEIGHBOURS = 5;
const TURNS = MARKED_TURNS.at(-1) + NEIGHBOURS;
const RESULT_BYTES = 2048;
/** A start is quick to measure, and varies the most. */
const STARTS_A_ROUND = 3;

const textOf = (turn) =>
  Array.from({ length: 60 }, (_, line) => `export const value${turn}x${line} = compute("entry", ${line});\n`)
    .join('')
    .slice(0, RESULT_BYTES);
const fileOf = (turn) => `src/file-${turn}.js`;

/** Each turn reads another file, since Tiller pauses a model that repeats itself. */
const LONG_RUN = {
  prepare(cwd) {
    fs.mkdirSync(path.join(cwd, 'src'));
    for (let turn = 0; turn < TURNS; turn++) fs.writeFileSync(path.join(cwd, fileOf(turn)), textOf(turn));
  },
  job: { prompt: 'Read every file.', maxTurns: TURNS + 1 },
  answer: scripted((turn, body) =>
    turn < TURNS
      ? { calls: [['read', { path: fileOf(turn) }]] }
      : { text: body.length > TURNS * RESULT_BYTES ? 'All read.' : 'Results are missing.' },
  ),
  judge: ({ result, calls }) => ({ success: result.answer === 'All read.' && calls.length === TURNS + 1 }),
};

/** `limit` is the highest ratio of Tiller's median to Pi's that meets the target. */
const TARGETS = [
  { measure: 'Steer until a request holds it, ms', sample: 'steer', limit: 0.01 },
  { measure: "The same, against Pi's abort and prompt, ms", sample: 'steer', pisSample: 'abort', limit: 1 },
  ...MARKED_TURNS.map((turn) => ({ measure: `Overhead at turn ${turn}, ms`, sample: `turn ${turn}`, limit: 1 })),
  { measure: 'Peak memory after 1000 turns, MB', sample: 'memory', limit: 1 },
  { measure: 'Cold start to the first request, ms', sample: 'start', limit: 1.3 },
];

export async function measureTargets(setUp, rounds) {
  const samples = { tiller: {}, pi: {} };
  for (let round = 0; round < rounds; round++) {
    console.log(`Round ${round + 1} of ${rounds}`);
    for (const measure of [...Array(STARTS_A_ROUND).fill(coldStart), steering, longRun]) {
      for (const side of sidesIn(round))
        for (const [name, value] of Object.entries(await measure(setUp, side)))
          (samples[side][name] ??= []).push(value);
    }
  }
  const targets = TARGETS.map(({ measure, sample, pisSample = sample, limit }) => {
    const [pi, tiller] = [median(samples.pi[pisSample]), median(samples.tiller[sample])];
    return { measure, pi, tiller, ratio: tiller / pi, limit, met: tiller / pi <= limit };
  });
  const [pi, tiller] = [samples.pi, samples.tiller].map(({ stale }) => stale.filter(Boolean).length);
  targets.splice(1, 0, { measure: `Stale writes in ${rounds} steers`, pi, tiller, met: tiller === 0 });
  return { targets, samples };
}

async function coldStart(setUp, side) {
  const { calls, startedAt } = await succeed(setUp, side, READ_TASK);
  return { start: calls[0].askedAt - startedAt };
}

async function steering(setUp, side) {
  const { steerMs, hasStaleWrite } = await attempt(setUp, side, steerTask());
  const aborted = side === 'pi' && { abort: (await succeed(setUp, side, steerTask('abortAndPrompt'))).steerMs };
  return { steer: steerMs, stale: hasStaleWrite, ...aborted };
}

async function longRun(setUp, side) {
  const { calls, result } = await succeed(setUp, side, LONG_RUN);
  const overheads = calls.slice(1).map(({ askedAt }, index) => askedAt - calls[index].answeredAt);
  const around = (turn) => median(overheads.slice(turn - 1 - NEIGHBOURS, turn + NEIGHBOURS));
  return { ...Object.fromEntries(MARKED_TURNS.map((turn) => [`turn ${turn}`, around(turn)])), memory: result.peakMb };
}

/** The time of a run that went wrong measures nothing. */
async function succeed(setUp, side, task) {
  const outcome = await attempt(setUp, side, task);
  if (!outcome.success) throw new Error(`${side} failed "${task.job.prompt}": ${JSON.stringify(outcome.result)}`);
  return outcome;
}
