// SWE-bench instances, for both sides, on a real model. `tiller eval` scores the patches of both.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import '../../test/support/load-source.js';
import { requireBubblewrap } from '../programs.js';
import { inScratch, rowOf, runSide, sidesIn } from './attempt.js';
import { forwarded } from './endpoint.js';
import { OUT } from './report.js';

const { SetUpError } = await import('../../src/headless/batch/clone.js');
const { withCheckout } = await import('../../src/headless/eval/checkout.js');
const { readEnvironments, readInstances } = await import('../../src/headless/eval/instances.js');
const { readJsonLines } = await import('../../src/store/json-lines.js');
const { resultSchema } = await import('../../src/headless/batch/job.js');
const { idSchema } = await import('../../src/headless/batch/records.js');
const { fill } = await import('../../src/text/template.js');

const FOLDER = path.resolve(OUT, 'instances');
const PROMPT = fs.readFileSync('prompts/eval.md', 'utf8');

export async function runInstances(setUp, server, { instances: file, environments, limit, ...limits }) {
  const [instances, environmentOf] = [readInstances(file).slice(0, limit), readEnvironments(environments)];
  const job = { model: server.model, bubblewrap: await requireBubblewrap(), ...limits };
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER, { recursive: true });

  const rows = [];
  for (const [round, instance] of instances.entries()) {
    const [{ instance_id: id }, environment] = [instance, environmentOf(instance)];
    const hidden = [path.resolve(file), FOLDER, ...(path.isAbsolute(environment.url ?? '') ? [environment.url] : [])];
    for (const side of sidesIn(round)) {
      const task = { answer: forwarded(server), job: { ...job, hidden } };
      const { patch, ...outcome } = await predict(setUp, side, task, instance, environment);
      const prediction = { instance_id: id, model_name_or_path: `${side} ${server.model}`, model_patch: patch };
      if (patch !== undefined) fs.appendFileSync(predictionsOf(side), `${JSON.stringify(prediction)}\n`);
      rows.push(rowOf(id, side, outcome));
      console.log(`${id}, ${side}: ${outcome.result.status}`);
    }
  }

  const scores = { tiller: await score('tiller', file, environments), pi: await score('pi', file, environments) };
  return rows.map((row) => {
    const { status = 'not-scored' } = scores[row.side].find(({ id }) => id === row.task) ?? {};
    return { ...row, score: status, success: { resolved: true, unresolved: false }[status] };
  });
}

function predictionsOf(side) {
  return path.join(FOLDER, `${side}.jsonl`);
}

/** Each side gets a checkout of its own, and git makes the patch of what it has left there. */
async function predict(setUp, side, task, instance, environment) {
  const prompt = fill(PROMPT, { issue: instance.problem_statement });
  try {
    return await withCheckout(instance, environment, new AbortController().signal, async (clone) => {
      const outcome = await inScratch((home) =>
        runSide(setUp, side, { ...task, job: { ...task.job, prompt, home, cwd: clone.cwd } }),
      );
      await clone.git(['add', '--all']);
      const flags = ['--binary', '--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
      const patch = await clone.git(['diff', '--cached', ...flags]);
      return { ...outcome, patch: patch && `${patch}\n` };
    });
  } catch (error) {
    if (error instanceof SetUpError) return { result: { status: 'not-set-up', answer: error.message }, calls: [] };
    throw error;
  }
}

async function score(side, file, environments) {
  if (!fs.existsSync(predictionsOf(side))) return [];
  const out = path.join(FOLDER, side);
  const flags = ['--predictions', predictionsOf(side), '--out', out];
  if (environments) flags.push('--environments', environments);
  console.log(`Scoring the patches of ${side}`);
  // It also fails if one instance cannot be set up, which the results then say.
  await execa(process.execPath, ['dist/cli.js', 'eval', file, ...flags], { stdio: 'inherit', reject: false });
  return readJsonLines(path.join(out, 'results.jsonl'), resultSchema.extend({ id: idSchema }));
}
