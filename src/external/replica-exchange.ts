// While an external agent works, its writes become hunks, and its replica follows the user's files and decisions.
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import changedPrompt from '../../prompts/external/files-changed.md';
import { ignoreRulesAt } from '../draft/files/ignore-rules.js';
import { isGitData } from '../draft/files/paths.js';
import { SecretPaths } from '../draft/files/secret-paths.js';
import { droppedIn, NO_HARVEST } from '../draft/replica/harvest.js';
import { CommandIntent } from '../draft/uncommitted/command-intent.js';
import { describeUncommitted } from '../loop/prompt/git-state.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { harvestNotes, lossNote } from '../tools/commands/process.js';
import type { StartedCall } from './rows.js';
import { warnAbout } from './warnings.js';

const INTERVAL_MS = 1000;
/** The agent is paused during an exchange, so in a large tree exchanges are rarer. */
const PAUSES_TO_WORK = 10;
const MAX_PATHS_NAMED = 20;

export class ReplicaExchange {
  private dueAt = 0;
  private current: Promise<void> | undefined;
  /** The files that syncs have changed since the agent was last told. */
  private readonly synced = new Set<string>();
  /** The files that the agent has written through the protocol, until a sync has put them into its replica. */
  private readonly written = new Set<string>();
  /** The files whose changes were dropped, which the agent hears of in another note. */
  private dropped: string[] = [];

  constructor(private readonly context: AgentContext) {}

  /** Stages the agent's writes, and makes its replica the draft. */
  async sync(signal: AbortSignal): Promise<void> {
    const changed = await this.context.draft.commands.syncForAgent(signal);
    for (const file of changed) if (!this.written.has(file)) this.synced.add(file);
  }

  /** Like `sync`, after the agent has written a file through the protocol. */
  async syncWrite(file: string, signal: AbortSignal): Promise<void> {
    this.written.add(file);
    await this.sync(signal);
    this.written.delete(file);
  }

  whenDue(running: StartedCall[], signal: AbortSignal): Promise<void> | undefined {
    return !this.current && performance.now() >= this.dueAt ? this.now(running, signal) : undefined;
  }

  /** During an exchange, this only makes the next one due. */
  now(running: StartedCall[], signal: AbortSignal): Promise<void> {
    const startedAt = performance.now();
    this.dueAt = startedAt;
    this.current ??= this.exchange(running, signal).finally(() => {
      const endedAt = performance.now();
      this.current = undefined;
      if (this.dueAt === startedAt)
        this.dueAt = endedAt + Math.max(INTERVAL_MS, (endedAt - startedAt) * PAUSES_TO_WORK);
    });
    return this.current;
  }

  /** A harvest leaves ignored files in the replica, as a build's output. One that the agent has edited is meant for the user. */
  noteEdited(paths: string[]): Promise<void> {
    const { cwd, draft } = this.context;
    const secretPaths = new SecretPaths(cwd);
    const isForUser = (file: string): boolean => !path.isAbsolute(file) && !isGitData(file) && !secretPaths.has(file);
    return draft.commands.review(paths.filter(isForUser));
  }

  /** Logs, for the next prompt, what has happened to the agent's replica. A new session has seen no file yet. */
  async beginTurn({ isNewSession }: { isNewSession: boolean }): Promise<void> {
    if (isNewSession) this.synced.clear();
    const { cwd, draft, log } = this.context;
    const [rules, secretPaths] = [await ignoreRulesAt(cwd), new SecretPaths(cwd)];
    const known = new Set([...this.dropped, ...log.userActions.files]);
    const isNews = (file: string): boolean =>
      !known.has(file) && !isGitData(file) && !secretPaths.has(file) && !rules.ignores(file, false);
    const files = abridged([...this.synced].filter(isNews).sort(), MAX_PATHS_NAMED).join(', ');
    for (const paths of [this.synced, this.written]) paths.clear();
    const loss = lossNote({ commands: draft.commands, ownsDraft: true });
    // Claude Code does not ask git about a repository with the replica's settings.
    const uncommitted = isNewSession && (await describeUncommitted(await this.context.project()));
    for (const text of [uncommitted, loss, files && fill(changedPrompt, { files })])
      if (text) log.record({ type: 'note', text });
    this.dueAt = performance.now() + INTERVAL_MS;
  }

  /** Stages the last writes. The user hears now of those that the draft cannot hold, and the agent with its next prompt. */
  async endTurn(agent: string): Promise<void> {
    const { draft, log } = this.context;
    const { warning, ...harvest } = await draft.commands.collect();
    const dropped = droppedIn(harvest);
    const notes = harvestNotes({ ...NO_HARVEST, ...dropped, warning });
    if (notes.length > 0) log.record({ type: 'note', text: notes.join('\n') });
    this.dropped = (Object.values(dropped) as string[][]).flat();
    const paths = abridged(this.dropped, MAX_PATHS_NAMED).join(', ');
    const message = l10n.t(
      'Its changes to these paths are dropped, since they are secret, too large or outside the draft: {0}',
      paths,
    );
    if (paths) warnAbout(agent, message, log);
  }

  /**
   * A sync would replace a file that a running command has open. While a command such as `git stash; npm test; git stash pop`
   * runs, the replica is not the agent's work either.
   */
  private async exchange(running: StartedCall[], signal: AbortSignal): Promise<void> {
    const { commands } = this.context.draft;
    if (running.length === 0 && commands.canPause) await this.sync(signal);
    else if (!new CommandIntent(running.flatMap(({ call }) => call.command ?? [])).restores) await commands.snapshot();
  }
}
