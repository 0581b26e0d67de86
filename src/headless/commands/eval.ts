import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../base/hash.js';
import type { BatchJob, JobResult } from '../batch/job.js';
import { Results, type StoredResult } from '../batch/results.js';
import { runJobs, type JobOptions } from '../batch/run-jobs.js';
import { withEarlierAnswerKeys } from '../eval/answer-keys.js';
import type { InstanceInput } from '../eval/instance-job.js';
import {
  environmentKey,
  readEnvironments,
  readInstances,
  readPredictions,
  type Prediction,
} from '../eval/instances.js';
import { modelName, requireModel } from '../host.js';
import { print, printJson, printStatus } from '../terminal/text.js';
import { UsageError } from '../usage-error.js';

export type EvalOptions = JobOptions & { out: string; environments?: string; predictions?: string; limit?: number };

/** Succeeds if every instance has a prediction, however many are resolved. */
export async function evaluate(file: string, options: EvalOptions, signal: AbortSignal): Promise<boolean> {
  const planned = jobsIn(file, options);
  if (options.redis === undefined && options.predictions === undefined) requireModel(options);
  const results = new Results(path.resolve(options.out));
  requireOneSource(planned, results, options);
  const hidden = withEarlierAnswerKeys([file, results.folder]);
  const jobs = planned.map((job) => ({ ...job, input: { ...job.input, hidden } }));

  const due = jobs.flatMap((job) => remainingJob(job, results) ?? []);
  if (due.length < jobs.length)
    printStatus(`Resuming: ${jobs.length - due.length} of ${jobs.length} are done already.`);
  writePredictions(results);
  await runJobs(due, results, options, signal, {
    vet: (result) => rejectOtherModel(result, results),
    onStored: () => writePredictions(results),
  });

  const tally = tallyOf(jobs.map((job) => results.of(job)));
  fs.writeFileSync(path.join(results.folder, 'report.json'), `${JSON.stringify(tally, null, 2)}\n`);
  const isComplete = tally.predictions === jobs.length && !signal.aborted;
  if (options.json)
    printJson({ type: 'result', status: isComplete ? 'done' : signal.aborted ? 'aborted' : 'failed', ...tally });
  else printTally(tally, results.folder);
  return isComplete;
}

function jobsIn(file: string, options: EvalOptions): BatchJob<InstanceInput>[] {
  const instances = readInstances(file);
  const environmentOf = readEnvironments(options.environments);
  const predictions = options.predictions === undefined ? undefined : readPredictions(options.predictions, instances);
  const chosen = instances.filter(({ instance_id: id }) => predictions?.has(id) ?? true).slice(0, options.limit);
  if (chosen.length === 0) throw new UsageError(`No prediction is for an instance of ${file}.`);
  return chosen.map((instance) => {
    const prediction = predictions?.get(instance.instance_id);
    const input = { instance, prediction, environment: environmentOf(instance), hidden: [] };
    return { kind: 'instance', id: instance.instance_id, key: sha256(JSON.stringify([instance, prediction])), input };
  });
}

/** The harness gets a folder's predictions together, so they must come from one model and one input. */
function requireOneSource(jobs: BatchJob<InstanceInput>[], results: Results, options: EvalOptions): void {
  const given = new Set<unknown>(jobs.flatMap(({ input }) => input.prediction?.model_name_or_path ?? []));
  const isOwn = ({ agent, model }: StoredResult): boolean =>
    given.size > 0 ? given.has(model) : Boolean(agent) && (options.redis !== undefined || model === modelName(options));
  const foreign = results.all.find(
    (result) =>
      result.isFinal && (!isOwn(result) || jobs.some(({ id, key }) => id === result.id && key !== result.key)),
  );
  if (foreign)
    throw new UsageError(
      `${options.out} has a result for ${foreign.id} from another model or input. Name another --out.`,
    );
}

/** Which model a worker has is known only from its results. */
function rejectOtherModel(result: JobResult, results: Results): JobResult {
  const first = results.all.find(({ isFinal }) => isFinal);
  if (!result.agent || !first || first.model === result.model) return result;
  const message = `Its worker has the model ${String(result.model)}, and earlier results are of ${String(first.model)}.`;
  return { status: 'failed', message, isFinal: false };
}

/** The part of a job that an earlier run left undone. An existing prediction is at most scored again. */
function remainingJob(job: BatchJob<InstanceInput>, results: Results): BatchJob<InstanceInput> | undefined {
  const result = results.of(job);
  if (!result?.isFinal) return job;
  if (result.scoredIn === environmentKey(job.input.environment)) return undefined;
  return { ...job, input: { ...job.input, prediction: predictionOf(result, results), agent: result.agent } };
}

function predictionOf({ id, model }: StoredResult, results: Results): Prediction {
  return {
    instance_id: id,
    model_name_or_path: String(model),
    model_patch: fs.readFileSync(results.patchOf(id), 'utf8'),
  };
}

/** Writes the predictions in the format of the official harness. */
function writePredictions(results: Results): void {
  const lines = results.all.filter(({ isFinal }) => isFinal).map((result) => predictionOf(result, results));
  results.writeLines('predictions.jsonl', lines);
}

type Tally = Record<
  'instances' | 'predictions' | 'applies' | 'empty' | 'resolved' | 'unresolved' | 'notSetUp' | 'notScored' | 'notRun',
  number
>;

function tallyOf(results: (StoredResult | undefined)[]): Tally {
  const count = (test: (result: StoredResult) => boolean): number =>
    results.filter((result) => result && test(result)).length;
  const having = (wanted: string): number => count(({ status }) => status === wanted);
  const scores = {
    resolved: having('resolved'),
    unresolved: having('unresolved'),
    notSetUp: having('not-set-up'),
    notScored: having('not-scored'),
  };
  return {
    instances: results.length,
    predictions: count(({ isFinal }) => isFinal),
    applies: count(({ applies }) => applies === true),
    empty: count(({ isFinal, applies }) => isFinal && applies === undefined),
    ...scores,
    notRun: Object.values(scores).reduce((rest, some) => rest - some, results.length),
  };
}

function printTally({ instances, predictions, applies, empty, ...scores }: Tally, folder: string): void {
  const printRow = (name: string, count: number): void => print(`  ${name.padEnd(22)}${count}`);
  print(`Predictions for ${predictions} of ${instances} instances are in ${path.join(folder, 'predictions.jsonl')}`);
  printRow('patch applies', applies);
  printRow('patch does not apply', predictions - applies - empty);
  printRow('empty patch', empty);
  print('Scored on this machine, and not by the official harness:');
  printRow('resolved', scores.resolved);
  printRow('unresolved', scores.unresolved);
  printRow('could not be set up', scores.notSetUp);
  printRow('not scored', scores.notScored);
  printRow('not run', scores.notRun);
}
