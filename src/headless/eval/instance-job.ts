import path from 'node:path';
import prompt from '../../../prompts/eval.md';
import { messageOf } from '../../base/errors.js';
import { fill } from '../../text/template.js';
import type { Approve } from '../../tools/approvals.js';
import { SetUpError, type Clone } from '../batch/clone.js';
import { isFinal, type JobContext, type JobResult } from '../batch/job.js';
import { withSession } from '../held-session.js';
import { hostConfig, modelName } from '../host.js';
import { asksOnlyToRun } from './approval.js';
import { withCheckout } from './checkout.js';
import { environmentKey, type Environment, type Instance, type Prediction } from './instances.js';
import { applyPatch, score } from './score.js';

export interface InstanceInput {
  instance: Instance;
  environment: Environment;
  /** If a prediction is given, no agent runs. */
  prediction?: Prediction | undefined;
  /** How that prediction was made, if an earlier run has made it. */
  agent?: unknown;
  /** Files and folders that hold the hidden tests or the true fix. */
  hidden: string[];
}

/** `applies` is absent for an empty patch. */
type InstanceScore = Pick<JobResult, 'status' | 'message'> & { applies?: boolean };

const STOPPED: InstanceScore = { status: 'not-scored', message: 'It was stopped before it was scored.' };

export async function doInstance(input: InstanceInput, context: JobContext): Promise<JobResult> {
  const { instance, environment, prediction } = input;
  return withCheckout(instance, environment, context.signal, async (clone, setUpError) => {
    const made = prediction
      ? { model: prediction.model_name_or_path, text: prediction.model_patch ?? '', agent: input.agent }
      : await predict(clone, input, context);
    if ('isFinal' in made) return made;
    const { text, ...about } = made;
    const judgement = await judge(text, setUpError, clone, input, context).catch((error: unknown) => {
      if (!context.signal.aborted) throw error;
      return STOPPED;
    });
    const scoredIn =
      context.signal.aborted || judgement.status === 'not-set-up' ? undefined : environmentKey(environment);
    return { ...judgement, ...about, scoredIn, isFinal: true, patch: Buffer.from(text).toString('base64') };
  }).catch((error: unknown) => {
    if (error instanceof SetUpError) return { status: 'not-set-up', message: error.message, isFinal: false };
    throw error;
  });
}

/** The agent gets the statement and the base commit, and has no way to the answer: no network, no history, no data set. */
async function predict(
  clone: Clone,
  { instance, environment: { url }, hidden }: InstanceInput,
  { options, signal, steerSource }: JobContext,
): Promise<JobResult | { model: string | undefined; text: string; agent: object }> {
  const host = hostConfig(options);
  const security = {
    ...host.security,
    requireApproval: true,
    deny: ['fetch:*'],
    hidden: [...hidden, ...(url && path.isAbsolute(url) ? [url] : [])],
  };
  const approve: Approve = (request) => options.yes === true && asksOnlyToRun(request);
  const config = { ...host, cwd: clone.cwd, signal, steerSource, security, approve };
  return withSession(config, undefined, async (session) => {
    const result = await session.run(fill(prompt, { issue: instance.problem_statement }), { mode: 'quick' });
    const { status, cause, reason = '', iterations: turns, toolCalls, spending, answer } = result;
    if (!isFinal(result)) return { status, cause, message: reason, isFinal: false };
    const agent = { status, cause, turns, toolCalls, spending, answer, log: session.getEventLog().path };
    return { model: modelName(options), text: await clone.patchAsText(await session.changes.patch()), agent };
  });
}

/** A prediction has been paid for, so an error in scoring must not lose it. */
async function judge(
  patch: string,
  setUpError: string | undefined,
  clone: Clone,
  { instance, environment }: InstanceInput,
  context: JobContext,
): Promise<InstanceScore> {
  const { test } = environment;
  const isEmpty = patch.trim() === '';
  const applyError = isEmpty ? undefined : await applyPatch(clone, patch, '--check');
  if (applyError !== undefined) return { status: 'unresolved', applies: false, message: applyError };
  const about = isEmpty ? {} : { applies: true };
  if (setUpError !== undefined) return { ...about, status: 'not-set-up', message: setUpError };
  if (test === undefined)
    return { ...about, status: 'not-scored', message: `No environment says how ${instance.repo} is tested.` };
  if (instance.FAIL_TO_PASS.length === 0) return { ...about, status: 'not-scored', message: 'It has no FAIL_TO_PASS.' };
  try {
    const scored = await score(patch, { ...context, clone, instance, environment: { ...environment, test } });
    return { ...about, ...(context.signal.aborted ? STOPPED : scored) };
  } catch (error) {
    return { ...about, ...(context.signal.aborted ? STOPPED : { status: 'not-set-up', message: messageOf(error) }) };
  }
}
