import { messageOf } from '../../base/errors.js';
import { doInstance, type InstanceInput } from '../eval/instance-job.js';
import { doGoal, type GoalInput } from './goal-job.js';
import type { BatchJob, JobContext, JobResult } from './job.js';

/** Never rejects. An error becomes the job's result, so that other jobs go on. */
export async function doJob({ kind, input }: BatchJob, context: JobContext): Promise<JobResult> {
  try {
    return await (kind === 'goal' ? doGoal(input as GoalInput, context) : doInstance(input as InstanceInput, context));
  } catch (error) {
    return { status: context.signal.aborted ? 'aborted' : 'failed', message: messageOf(error), isFinal: false };
  }
}
