import path from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../base/errors.js';
import type { AgentSession } from '../../session/types.js';
import { appendJsonLine, readJsonLines } from '../../store/json-lines.js';
import type { Outcome } from '../outcome.js';

export type Result = { type: 'result' } & (Outcome | Pick<Outcome, 'status' | 'message'>);

const storedSchema = z.object({
  /** How many events the log had. */
  after: z.int(),
  result: z.looseObject({ type: z.literal('result'), status: z.string(), message: z.string() }),
});

/** Stores a result beside the log, so that a client still gets it after the session is reopened. */
export function storeResult(session: AgentSession, result: Result): void {
  try {
    appendJsonLine(resultsOf(session), { after: session.state.lastSeq, result });
  } catch (error) {
    // A failure to store does not change the result, and connected clients still get it.
    process.emitWarning(`A result will not outlast its session: ${messageOf(error)}`);
  }
}

/** Undefined if more work has begun since the result, on this server or elsewhere. */
export function storedResult(session: AgentSession): Result | undefined {
  const last = readJsonLines(resultsOf(session), storedSchema).at(-1);
  const isOutdated = session
    .events()
    .slice(last?.after)
    .some(({ type }) => ['task', 'goal-start', 'request'].includes(type));
  return isOutdated ? undefined : (last?.result as Result | undefined);
}

function resultsOf(session: AgentSession): string {
  return path.join(path.dirname(session.getEventLog().path), 'results.jsonl');
}
