import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import type { ModelRouter } from '../../model/router.js';
import type { CommandOf, SendOptions, TaskOptions } from '../../protocol/commands.js';
import type { Attachment, Image } from '../../protocol/events/attachments.js';
import type { SessionEvent } from '../../protocol/events/events.js';
import { isHandoff } from '../../protocol/questions.js';
import { isRunning, type SessionState } from '../../protocol/state/state.js';
import { modeOfNextTask } from '../../protocol/state/task.js';
import type { ToolLabel } from '../../protocol/tool-label.js';
import { findFirst } from '../../protocol/transcript/pages.js';
import { titleFrom } from '../../session/catalog.js';
import { createAgentSession, resumeAgentSession } from '../../session/create-session.js';
import type { AgentSession, SessionConfig } from '../../session/types.js';
import { LogTakenError } from '../../store/event-log.js';
import { Disposables } from '../disposables.js';
import { EditorWorkspace } from '../editor/editor-workspace.js';
import { availableAgents, chosenAgent } from '../external/agent-settings.js';
import { listWindowFolders } from '../input/folder-paths.js';
import { RatingPrompt } from '../learning/ratings.js';
import { log, logEvent } from '../log.js';
import { reportError } from '../report-error.js';
import { idsOf } from '../review/review-file.js';
import type { EditorMcp } from '../security/editor-mcp.js';
import type { ChatStorage } from './chat-storage.js';
import type { ModeChoice } from './mode-choice.js';
import { PendingFiles } from './pending-files.js';
import { PlanEdits } from './plan-edits.js';
import { runSettings } from './run-settings.js';
import { Verdicts } from './verdicts.js';

export interface ChatPlace {
  runId: string;
  folder: vscode.Uri;
}

interface ChatOptions {
  folder: vscode.Uri;
  home: string;
  router: ModelRouter;
  modes: ModeChoice;
  mcp: EditorMcp;
  memory: ChatStorage;
  /** The stored session to take up. */
  runId?: string;
  /** Gets the stored events too. */
  onEvent: (runId: string, event: SessionEvent) => void;
}

/** A session in the editor. The session holds the state. This adds what only the editor has: files, settings and notices. */
export class Chat extends Disposables {
  readonly files: PendingFiles;
  readonly ratings: RatingPrompt;
  readonly verdicts: Verdicts;
  readonly planEdits: PlanEdits;
  readonly toolLabels: Record<string, ToolLabel>;
  /** The name that the user has given it. */
  name: string | undefined;
  /** Whether the draft has a dev server that Tiller knows how to start. */
  private hasDevServer = false;
  private readonly worked = this.own(new vscode.EventEmitter<void>());
  /** The agent has come to the end of a run by itself. */
  readonly onDidWork = this.worked.event;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly lostLog = this.own(new vscode.EventEmitter<void>());
  /** Something that takes no lock has written to the log, so this session can write no more. */
  readonly onDidLoseLog = this.lostLog.event;

  static async open({ folder, home, router, modes, mcp, memory, runId, onEvent }: ChatOptions): Promise<Chat> {
    const workspace = new EditorWorkspace(folder);
    const config: SessionConfig = {
      cwd: folder.fsPath,
      home,
      router,
      get agent() {
        return chosenAgent();
      },
      get rivalAgents() {
        return availableAgents().map(({ agent }) => agent);
      },
      workspace,
      questions: 'all',
      ...mcp.settingsFor(folder),
      windowFolders: listWindowFolders,
      ...runSettings(folder),
    };
    const session = runId ? await resumeAgentSession(runId, config) : createAgentSession(config);
    for (const event of session.events()) onEvent(session.runId, event);
    session.subscribe((event) => onEvent(session.runId, event));

    const chat = new Chat(session, workspace, router, modes, memory);
    chat.own(vscode.workspace.onDidChangeConfiguration(() => Object.assign(config, runSettings(folder))));
    await chat.files.refresh();
    return chat;
  }

  private constructor(
    readonly session: AgentSession,
    readonly workspace: EditorWorkspace,
    readonly router: ModelRouter,
    private readonly modes: ModeChoice,
    memory: ChatStorage,
  ) {
    super();
    this.files = this.own(new PendingFiles(session.changes, workspace));
    this.verdicts = this.own(new Verdicts(session, workspace.folder));
    this.ratings = new RatingPrompt(session, workspace.folder);
    this.planEdits = new PlanEdits(session, memory);
    this.toolLabels = session.toolLabels();
    session.subscribe((event) => {
      logEvent(session.runId, event);
      if (event.type === 'change') this.files.refreshSoon();
      this.changed.fire();
    });
    this.own(
      vscode.workspace.onDidSaveTextDocument(({ uri }) => {
        const path = workspace.pathOf(uri);
        if (path) session.agents.saved(path);
      }),
    );
    for (const { onDidChange } of [this.files, this.verdicts]) this.own(onDidChange(() => this.changed.fire()));
    this.own(this.files.onDidTouch((path) => session.dispatch({ type: 'file-changed', path })));
    this.own(this.files.onDidChange(() => this.lookForDevServer()));
    // The draft includes the user's own files, so their edits make a verdict stale too.
    for (const event of [this.files.onDidChange, this.files.onDidTouch])
      this.own(event(() => (this.isRunning && !isHandoff(this.state.question)) || this.verdicts.refreshSoon()));
  }

  get state(): SessionState {
    return this.session.state;
  }

  get isRunning(): boolean {
    return isRunning(this.state);
  }

  get title(): string {
    return this.name ?? titleOf(this.state);
  }

  /** Whether closing it would stop nothing, and put nothing undecided out of sight. */
  get isSettled(): boolean {
    const { subagents, pendingWork } = this.state;
    const isWatching = subagents.watches.some(({ agent, offer }) => agent.state !== 'stopped' || offer);
    return !this.isRunning && !isWatching && this.files.list.length + pendingWork.processes.length === 0;
  }

  get canPreview(): boolean {
    return this.hasDevServer || this.state.pendingWork.processes.length > 0;
  }

  get place(): ChatPlace {
    return { runId: this.session.runId, folder: this.workspace.folder };
  }

  /** The hunks that are pending or applied temporarily, as the user counts them. */
  get hunkCount(): number {
    return this.files.list.reduce((sum, entry) => sum + entry.hunks.length, 0);
  }

  get pendingHunks(): string[] {
    return idsOf(this.files.list.filter(({ layer }) => layer === 'draft'));
  }

  /** The hunks that the check was found to pass without, and that are still pending. */
  get spareHunks(): string[] {
    return this.pendingHunks.filter((id) => this.verdicts.needOf([id]) === 'spare');
  }

  /** What was attached to a message, by the message's number in the log. */
  attachedTo(seq: number): Attachment[] {
    const next = this.session.events()[seq];
    return next?.type === 'attached' ? next.attachments : [];
  }

  /** The images in the result of a call, of any agent. */
  imagesOf(callId: string): Image[] {
    const result = this.session
      .events()
      .map((event) => (event.type === 'agent-step' ? event.event : event))
      .findLast((event) => event.type === 'tool-result' && event.callId === callId && event.images);
    return (result?.type === 'tool-result' && result.images) || [];
  }

  /** Gives the session a message of the user's. Resolves to whether the log has it. */
  async send(text: string, options: SendOptions = {}): Promise<boolean> {
    const context = { defaultMode: this.modes.picked, planEdit: this.planEdits.current };
    try {
      const { isLogged, finished } = await this.session.dispatch({ type: 'send', text, ...context, ...options });
      if (finished) void this.follow(finished);
      return isLogged;
    } catch (error) {
      this.fail(error);
      return false;
    }
  }

  /** Starts a run, unless one is under way. Resolves when the run is over and the chat is up to date with it. */
  async start(
    command: CommandOf<'task' | 'goal' | 'continue' | 'compare' | 'explore' | 'plan' | 'improve-answer'>,
  ): Promise<void> {
    if (!this.isRunning) await this.follow(this.session.dispatch(command));
  }

  runTask(text: string, options: TaskOptions = {}): Promise<void> {
    return this.start({ type: 'task', text, mode: modeOfNextTask(this.state.task, this.modes.chosen), ...options });
  }

  /** Like `start`, for a run that the user asked for to get a result, such as a check. The chat shows how it fails. */
  async check(work: () => Promise<unknown>): Promise<void> {
    const ignore = (): undefined => undefined;
    if (!this.isRunning) await this.follow(work().then(ignore, ignore));
  }

  /** The user's next words are a task of their own again. */
  abandonGoal(): void {
    if (this.state.goal.isBlocked) this.session.dispatch({ type: 'abandon-goal' });
  }

  rate(seq: number, stars: number): void {
    this.ratings.rate(seq, stars);
    this.verdicts.refreshSoon();
    this.changed.fire();
    if (!this.isRunning) this.proposeLessons();
  }

  /** For when the ratings have been deleted. */
  forgetRatings(): void {
    this.ratings.reload();
    this.verdicts.refreshSoon();
    this.changed.fire();
  }

  /** Runs an install that is on offer in the real workspace, or drops the offer. */
  settleInstall(command: string, runs: boolean): void {
    if (!this.state.pendingWork.installs.includes(command)) return;
    if (!runs) this.session.dispatch({ type: 'dismiss', what: 'install', id: command });
    else if (!this.isRunning)
      void this.follow(this.session.dispatch({ type: 'run-in-workspace', command }).then(() => undefined));
  }

  /** Stops the run, if there is one, and goes back to just before an event. */
  async rewind(to: number): Promise<void> {
    await this.session.dispatch({ type: 'stop' });
    await this.session.dispatch({ type: 'rewind', to });
    await this.files.refresh();
  }

  async close(): Promise<void> {
    await this.session.dispose().finally(() => this.dispose());
  }

  private async follow(run: Promise<{ status: string } | undefined>): Promise<void> {
    const result = await run.catch((error: unknown) => this.fail(error));
    await this.verdicts.upToDate;
    if (!result || result.status === 'aborted' || this.isRunning) return;
    this.worked.fire();
    if (result.status !== 'failed') this.proposeLessons();
  }

  private lookForDevServer(): void {
    if (this.hasDevServer || this.files.list.length === 0) return;
    const found = (command: string | undefined): void => {
      this.hasDevServer = command !== undefined;
      if (this.hasDevServer) this.changed.fire();
    };
    this.session.devServerCommand().then(found, (error: unknown) => log.warn(messageOf(error)));
  }

  private fail(error: unknown): undefined {
    if (error instanceof LogTakenError) this.lostLog.fire();
    else reportError(error);
  }

  /** Nobody waits for this, so a failure is only logged. The feedback is then read the next time. */
  private proposeLessons(): void {
    if (vscode.workspace.getConfiguration('tiller.lessons').get<boolean>('propose'))
      this.session.memory.proposeLessons().catch((error: unknown) => log.warn(messageOf(error)));
  }
}

export function titleOf({ transcript, subagents }: SessionState): string {
  const first = findFirst(transcript.pages, ({ kind }) => kind === 'message');
  return (
    titleFrom(first?.kind === 'message' ? first.text : subagents.watches[0]?.agent.task) || vscode.l10n.t('New chat')
  );
}
