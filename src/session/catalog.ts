import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { messageOf, Refusal, unlessMissing } from '../base/errors.js';
import { storedLayer } from '../draft/changes/stored-layer.js';
import type { ChangeLayer } from '../protocol/events/changes.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import { Timeline } from '../protocol/timeline.js';
import { cachedFold } from '../store/cached-fold.js';
import { logIn, readEvents } from '../store/event-log.js';
import { Home } from '../store/home.js';
import { chatRecordOf, wordsSaidIn } from './chat-record.js';

const outlineSchema = z.object({
  updatedAt: z.string(),
  /** The user's messages, oldest first. */
  messages: z.array(z.string()),
  /** All the words of the user and the models, for a search: also plans, answers, comments and those of sub-agents. */
  said: z.array(z.string()),
  /** How many hunks are pending or applied temporarily. */
  undecided: z.number(),
  /** Why the session cannot be opened, if that is known. */
  fault: z.string().optional(),
});
type Outline = z.infer<typeof outlineSchema>;

export type StoredSession = Outline & { runId: string; title: string };

const MAX_TITLE_CHARACTERS = 60;

/** The stored sessions of one workspace. Close a session before it is removed, and let it be idle while it is forked. */
export class SessionCatalog {
  private readonly home: Home;

  constructor({ cwd, home }: { cwd: string; home?: string }) {
    this.home = new Home(cwd, home);
  }

  /** The sessions that are not empty, the latest first. */
  async list(): Promise<StoredSession[]> {
    const sessions: StoredSession[] = [];
    for (const runId of this.home.runIds) {
      const outline = await outlineOf(this.home.session(runId));
      if (outline && (outline.messages.length > 0 || outline.undecided > 0 || outline.fault))
        sessions.push({ ...outline, runId, title: this.nameOf(runId) ?? (titleFrom(outline.messages[0]) || runId) });
    }
    return sessions.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  }

  /** The name that the user has given a session. */
  nameOf(runId: string): string | undefined {
    return unlessMissing(() => fs.readFileSync(path.join(this.home.session(runId), 'name'), 'utf8')) || undefined;
  }

  events(runId: string): Promise<LoggedEvent[]> {
    return readEvents(this.folderOf(runId));
  }

  /** An empty name makes the first message the title again. */
  rename(runId: string, name: string): void {
    fs.writeFileSync(path.join(this.folderOf(runId), 'name'), titleFrom(name), { mode: 0o600 });
  }

  /** Copies a session with its conversation and its draft, and gives the run id under which to resume the copy. */
  async fork(runId: string): Promise<string> {
    const folder = this.folderOf(runId);
    const copy = randomUUID();
    if (undecidedIn(await readEvents(folder), 'trial') > 0)
      throw new Refusal(l10n.t('Some changes are applied temporarily. Keep or revert them first.'));
    // A folder with this name is not listed, so an interrupted copy never shows as a session.
    const unfinished = `${this.home.session(copy)}.part`;
    // The lock belongs to the original, and Windows cannot read it.
    const filter = (file: string): boolean => !path.relative(folder, file).startsWith('lock');
    await fs.promises.cp(folder, unfinished, { recursive: true, filter, mode: fs.constants.COPYFILE_FICLONE });
    await fs.promises.rename(unfinished, this.home.session(copy));
    return copy;
  }

  /** Deletes a session with its log and its pending changes. The workspace is not touched. */
  async remove(runId: string): Promise<void> {
    // The folder is renamed first, so that a concurrent listing cannot write an outline into it.
    const renamed = `${this.folderOf(runId)}.gone`;
    await fs.promises.rename(this.home.session(runId), renamed);
    await fs.promises.rm(renamed, { recursive: true, maxRetries: 3 });
  }

  private folderOf(runId: string): string {
    const folder = this.home.session(runId);
    if (!fs.existsSync(folder)) throw new Refusal(`${this.home.workspace} has no stored session ${runId}.`);
    return folder;
  }
}

export function titleFrom(message = ''): string {
  const line = message.replace(/\s+/g, ' ').trim();
  return line.length > MAX_TITLE_CHARACTERS ? `${line.slice(0, MAX_TITLE_CHARACTERS - 1).toWellFormed()}…` : line;
}

async function outlineOf(folder: string): Promise<Outline | undefined> {
  const stats = fs.statSync(logIn(folder), { throwIfNoEntry: false });
  if (!stats) return undefined;
  const empty = { updatedAt: stats.mtime.toISOString(), messages: [], said: [], undecided: 0 };
  const outline = (events: LoggedEvent[]): Outline => ({ ...empty, ...contentsOf(events) });
  return cachedFold(path.join(folder, 'outline.json'), outlineSchema, outline).catch((error: unknown) => ({
    ...empty,
    fault: messageOf(error),
  }));
}

function contentsOf(events: LoggedEvent[]): Partial<Outline> {
  const timeline = new Timeline();
  for (const event of events) timeline.append(event);
  const inForce = timeline.inForce();
  const lastActivity = events.findLast(({ type }) => type === 'run-end' || type === 'decision');
  return {
    ...(lastActivity && { updatedAt: lastActivity.at }),
    messages: inForce.flatMap(userMessagesIn),
    said: wordsSaidIn(chatRecordOf(events)),
    undecided: undecidedIn(events, 'draft') + undecidedIn(events, 'trial'),
  };
}

function userMessagesIn(event: LoggedEvent): string[] {
  if (event.type === 'task' && event.via) return [`/${event.via} ${event.message}`];
  if (event.type === 'task' || event.type === 'steer' || event.type === 'follow-up') return [event.message];
  if (event.type === 'agent' && event.role === 'monitor') return [`/watch ${event.task}`];
  if (event.type === 'experiment-start') return [`A/B: ${event.variant.text}`];
  return event.type === 'goal-start' && !event.origin && !event.resumed ? [`/goal ${event.text}`] : [];
}

function undecidedIn(events: LoggedEvent[], layer: ChangeLayer): number {
  return [...storedLayer(layer, events).changes.values()].reduce((sum, { hunks }) => sum + hunks.length, 0);
}
