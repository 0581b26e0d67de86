// The user's past goals, each with the files that it began with, so that it can be replayed.

import path from 'node:path';
import * as z from 'zod';
import { ChangeSerializer } from '../draft/changes/change-serializer.js';
import { captureState, overlayFor } from '../draft/changes/past-state.js';
import type { Overlay } from '../draft/changes/snapshot.js';
import type { Events, LoggedEvent } from '../protocol/events/events.js';
import { cachedFold } from '../store/cached-fold.js';
import { ContentStore } from '../store/content-store.js';
import { readEvents } from '../store/event-log.js';
import { LESSONS_FILE, type Home } from '../store/home.js';

const recordSchema = z.object({
  goal: z.object({
    text: z.string(),
    command: z.string(),
    maxAttempts: z.number(),
    timeoutMs: z.number(),
    allowsOldFailures: z.boolean().optional(),
    isOffline: z.boolean().optional(),
  }),
  /** The hash and time of the goal's 'starting-state' event. A fork has the same ones. */
  hash: z.string(),
  at: z.string(),
  /** The time and cost of the original run. The cost is absent where a price was unknown. */
  ms: z.number(),
  costUsd: z.number().optional(),
});
export type RecordedGoal = z.infer<typeof recordSchema> & { runId: string };

/** A goal whose state cannot be kept is just not replayed. */
export async function recordStart(
  root: string,
  overlay: Overlay,
  forms: ChangeSerializer,
  events: Events,
): Promise<void> {
  const state = await captureState(root, overlay).catch(() => undefined);
  if (!state) return;
  const files = [...state.files].map(([file, draft]) =>
    forms.storeChange({ path: file, base: undefined, draft, hunks: [] }),
  );
  events.record({ type: 'starting-state', commit: state.commit, files });
}

/** The goals that a check has decided, the latest first. */
export async function recordedGoals(home: Home): Promise<RecordedGoal[]> {
  const goals = new Map<string, RecordedGoal>();
  for (const runId of home.runIds) {
    const file = path.join(home.session(runId), 'goals.json');
    for (const record of await cachedFold(file, z.array(recordSchema), goalsIn).catch(() => []))
      goals.set(record.hash, { ...record, runId });
  }
  return [...goals.values()].sort((a, b) => b.at.localeCompare(a.at));
}

/** The overlay that restores a goal's starting files. It removes the lessons, so that neither side can read them. */
export async function startOf({ runId, hash }: RecordedGoal, home: Home): Promise<Overlay> {
  const folder = home.session(runId);
  const forms = new ChangeSerializer(new ContentStore(path.join(folder, 'content')));
  const state = (await readEvents(folder))
    .filter((event) => event.type === 'starting-state')
    .find((event) => event.hash === hash);
  const files = new Map(state?.files.map((file) => [file.path, forms.loadChange(file).draft]));
  return new Map([...(await overlayFor(home.workspace, { commit: state?.commit, files })), [LESSONS_FILE, undefined]]);
}

/** A goal that is cut short and taken up again is one goal, and what happens in between is no part of it. */
function goalsIn(events: LoggedEvent[]): z.infer<typeof recordSchema>[] {
  const records: z.infer<typeof recordSchema>[] = [];
  let open: (typeof records)[number] | undefined;
  let active: { goal: RecordedGoal['goal']; since: string } | undefined;
  for (const event of events) {
    if (event.type === 'goal-start') {
      active = { goal: recordSchema.shape.goal.parse(event), since: event.at };
      if (!event.resumed || event.command !== open?.goal.command) open = undefined;
    }
    if (!active) continue;
    if (event.type === 'starting-state')
      open = { goal: active.goal, hash: event.hash, at: event.at, ms: 0, costUsd: 0 };
    if (event.type === 'charge' && open?.costUsd !== undefined)
      open.costUsd = event.costUsd === undefined ? undefined : open.costUsd + event.costUsd;
    if (event.type !== 'goal-end') continue;

    if (open) open.ms += Date.parse(event.at) - Date.parse(active.since);
    active = undefined;
    if (open && ['achieved', 'qualified', 'blocked'].includes(event.status)) {
      records.push(open);
      open = undefined;
    }
  }
  return records;
}
