import { Refusal } from '../../base/errors.js';
import { UndoStack } from '../../draft/review/undo-stack.js';
import { KNOWN_AGENTS } from '../../external/known-agents.js';
import type { LoggedEvent } from '../../protocol/events/events.js';
import { SessionCatalog, type StoredSession } from '../../session/catalog.js';
import { readEvents } from '../../store/event-log.js';
import { Home } from '../../store/home.js';
import { UsageError } from '../usage-error.js';

export interface SessionSelector {
  cwd: string;
  /** A session's id, or a prefix of the id. */
  run?: string | undefined;
}

/** The session that is named, or else the folder's latest. */
export async function findSession({ cwd, run }: SessionSelector): Promise<StoredSession> {
  const all = await new SessionCatalog({ cwd }).list();
  const [first, second] = all.filter(({ runId }) => runId.startsWith(run ?? ''));
  if (run !== undefined && (!first || second))
    throw new UsageError(
      `${cwd} has ${first ? 'more than one' : 'no'} session that starts with "${run}". See: tiller sessions`,
    );
  if (!first) throw new Refusal(`${cwd} has no stored session.`);
  return first;
}

/** The id of the agent that had a session's latest prompt, if Tiller knows that agent. */
export async function lastAgentOf(cwd: string, runId: string): Promise<string | undefined> {
  const events = await readEvents(new Home(cwd).session(runId));
  const last = events.findLast(
    (event) => event.type === 'agent-offer' || (event.type === 'reply' && !event.isExternal),
  );
  return KNOWN_AGENTS.find(({ name }) => last?.type === 'agent-offer' && last.agent === name)?.id;
}

/** The session with the folder's latest decision that can be undone. Each `tiller run` is a session of its own. */
export async function findLastDecidedSession(cwd: string): Promise<{ runId: string }> {
  const home = new Home(cwd);
  let last: { runId: string; at: string } | undefined;
  for (const { runId, updatedAt, fault } of await new SessionCatalog({ cwd }).list()) {
    if (fault !== undefined || (last && updatedAt < last.at)) continue;
    const at = timeOfLatestDecision(await readEvents(home.session(runId)));
    if (at !== undefined && at > (last?.at ?? '')) last = { runId, at };
  }
  if (!last) throw new Refusal('There is no decision to undo.');
  return last;
}

function timeOfLatestDecision(events: LoggedEvent[]): string | undefined {
  const stack = new UndoStack();
  for (const event of events) stack.apply(event);
  const batch = stack.latest()[0]?.batch;
  return events.find((event) => event.type === 'decision' && event.batch === batch)?.at;
}
