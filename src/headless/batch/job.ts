import * as z from 'zod';
import type { SteerSource } from '../../loop/steer-source.js';
import type { Cause } from '../../protocol/events/events.js';
import type { HostOptions } from '../host.js';

/** One piece of a batch, as plain data. The model, the approvals and the sandbox are up to the process that does it. */
export interface BatchJob<Input = unknown> {
  kind: 'goal' | 'instance';
  id: string;
  /** Two jobs have the same key if their results are interchangeable. */
  key: string;
  input: Input;
}

export interface JobContext {
  options: HostOptions;
  signal: AbortSignal;
  steerSource?: SteerSource;
}

export const resultSchema = z.looseObject({
  status: z.string(),
  message: z.string(),
  /** False if the result says nothing of the work, as after a model error. A resumed batch does the job again. */
  isFinal: z.boolean(),
  cause: z.string().optional(),
  /** The warnings on the hunks of the patch. */
  warnings: z.array(z.string()).optional(),
  /** In base64, since a file need not be UTF-8. */
  patch: z.string().optional(),
});
export type JobResult = z.infer<typeof resultSchema>;

export interface JobListener {
  onStart: (job: BatchJob) => void;
  onResult: (job: BatchJob, result: JobResult) => void;
}

/** Causes that say nothing about the agent's work. */
const OUTSIDE_CAUSES: Cause[] = [
  'key',
  'not-found',
  'unreachable',
  'server',
  'request',
  'quota',
  'policy',
  'internal',
  'agent-missing',
  'agent-sign-in',
  'agent-failed',
];

export function isFinal({ status, cause }: { status: string; cause?: Cause | undefined }): boolean {
  return status !== 'aborted' && !(cause && OUTSIDE_CAUSES.includes(cause));
}

/** With a wrong key or model, every other job of that process would fail alike. */
export function hasWrongModelSettings({ cause }: JobResult): boolean {
  return cause === 'key' || cause === 'not-found';
}
