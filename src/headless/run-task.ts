import type { TaskOptions } from '../protocol/commands.js';
import type { RunResult } from '../runtime/runner.js';
import type { AgentSession } from '../session/types.js';

/** A task can end with only an answer. Scripts read only the exit status, so a named check is enforced here. */
export async function runTask(session: AgentSession, task: string, options: TaskOptions): Promise<RunResult> {
  const result = await session.dispatch({ type: 'task', text: task, ...options });
  if (options.check === undefined || result.status !== 'done') return result;
  const known = await session.lastVerdict();
  if (known?.outcome === 'passed' && known.command?.endsWith(options.check) && !known.stale) return result;
  const { level, summary } = await session.dispatch({ type: 'verify', command: options.check });
  return level === 'rejected' ? { ...result, status: 'paused', cause: 'blocked', reason: summary } : result;
}
