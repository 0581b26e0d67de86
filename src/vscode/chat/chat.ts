import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import type { GoalOptions } from '../../goal/goal-options.js';
import { Workflow } from '../../goal/workflow.js';
import type { ModelRouter } from '../../model/router.js';
import type { Attached, Attachment } from '../../protocol/events/attachments.js';
import type { LoggedEvent, SessionEvent } from '../../protocol/events/events.js';
import { NOTHING_SPENT, plus } from '../../protocol/spending.js';
import { GoalProgress } from '../../protocol/state/goal-progress.js';
import { PendingWork } from '../../protocol/state/pending-work.js';
import { Timeline } from '../../protocol/timeline.js';
import { SubagentViews } from '../../protocol/transcript/subagent-views.js';
import { Transcript } from '../../protocol/transcript/transcript.js';
import { titleFrom } from '../../session/catalog.js';
import { createAgentSession, resumeAgentSession } from '../../session/create-session.js';
import type { AgentSession, MessageOptions, SessionConfig, TaskOptions } from '../../session/types.js';
import { LogTakenError } from '../../store/event-log.js';
import { Disposables } from '../disposables.js';
import { EditorWorkspace } from '../editor/editor-workspace.js';
import { listWindowFolders } from '../input/folder-paths.js';
import { RatingPrompt } from '../learning/ratings.js';
import { log, logEvent } from '../log.js';
import { report } from '../report.js';
import { idsOf } from '../review/entries.js';
import type { EditorMcp } from '../security/editor-mcp.js';
import { editorContext } from './editor-context.js';
import { holdsMessage, wordsLoggedIn } from './logged-messages.js';
import type { ModeChoice } from './mode-choice.js';
import { PendingFiles } from './pending-files.js';
import { Questions } from './questions.js';
import { runSettings } from './run-settings.js';
import { Verdicts } from './verdicts.js';

export interface ChatOptions {
  folder: vscode.Uri;
  home: string;
  router: ModelRouter;
  modes: ModeChoice;
  mcp: EditorMcp;
  /** The stored session to take up. */
  runId?: string;
  /** Gets the stored events too. */
  onEvent: (runId: string, event: SessionEvent) => void;
}

const MORE_ATTEMPTS = /^(?:try |再试 ?)?([1-9]\d?) ?(?:more(?: attempts?| times?| tries)?|次)[.。]?$/i;

/** A session in the editor: what it shows, what it waits for, and the user's ways to drive it. */
export class Chat extends Disposables {
  readonly transcript = new Transcript();
  readonly goal = new GoalProgress();
  readonly workflow = new Workflow();
  readonly leftovers = new PendingWork();
  readonly crew = new SubagentViews();
  readonly files: PendingFiles;
  readonly ratings: RatingPrompt;
  readonly verdicts: Verdicts;
  /** No rewind takes this back. */
  spending = NOTHING_SPENT;
  /** The one that the user has given it. */
  name: string | undefined;
  private readonly timeline = new Timeline([this.transcript, this.goal, this.workflow]);
  private readonly worked = this.own(new vscode.EventEmitter<void>());
  /** The agent has come to the end of a run by itself. */
  readonly onDidWork = this.worked.event;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly lostLog = this.own(new vscode.EventEmitter<void>());
  /** Something that takes no lock has written to the log, so this session can write no more. */
  readonly onDidLoseLog = this.lostLog.event;
  /** The number of the latest event in the log. */
  lastSeq = 0;
  private run: Promise<void> | undefined;

  static async open({ folder, home, router, modes, mcp, runId, onEvent }: ChatOptions): Promise<Chat> {
    const workspace = new EditorWorkspace(folder);
    const past: SessionEvent[] = [];
    let chat: Chat | undefined = undefined;
    const questions = new Questions(() => chat?.changed.fire());
    const callbacks = questions.callbacks();
    const config: SessionConfig = {
      cwd: folder.fsPath,
      home,
      router,
      workspace,
      ...callbacks,
      approveHandoff: async (request) => {
        await chat?.verdicts.refresh();
        return callbacks.approveHandoff?.(request) ?? false;
      },
      ...mcp.settingsFor(folder),
      windowFolders: listWindowFolders,
      editorContext: () => editorContext(workspace),
      ...runSettings(folder),
      onEvent: (event) => {
        if (!chat) return void past.push(event);
        chat.apply(event);
        logEvent(chat.session.runId, event);
        onEvent(chat.session.runId, event);
      },
    };
    const session = runId ? await resumeAgentSession(runId, config) : createAgentSession(config);
    chat = new Chat(session, workspace, questions, router, modes);
    for (const event of past) {
      chat.apply(event);
      onEvent(session.runId, event);
    }
    chat.own(vscode.workspace.onDidChangeConfiguration(() => Object.assign(config, runSettings(folder))));
    await chat.files.refresh();
    return chat;
  }

  private constructor(
    readonly session: AgentSession,
    readonly workspace: EditorWorkspace,
    readonly questions: Questions,
    readonly router: ModelRouter,
    private readonly modes: ModeChoice,
  ) {
    super();
    this.files = this.own(new PendingFiles(session.changes, workspace));
    this.verdicts = this.timeline.add(this.own(new Verdicts(session, workspace.folder)));
    this.ratings = this.timeline.add(new RatingPrompt(session, workspace.folder));
    this.own(
      vscode.workspace.onDidSaveTextDocument(({ uri }) => {
        const path = workspace.pathOf(uri);
        if (path) session.agents.saved(path);
      }),
    );
    for (const { onDidChange } of [this.files, this.verdicts]) this.own(onDidChange(() => this.changed.fire()));
    // The draft includes the user's own files, so their edits make a verdict stale too.
    for (const event of [this.files.onDidChange, this.files.onDidTouch])
      this.own(event(() => (this.isRunning && questions.open?.kind !== 'handoff') || this.verdicts.refreshSoon()));
  }

  get isRunning(): boolean {
    return this.run !== undefined;
  }

  get title(): string {
    const first = this.transcript.items.find((item) => item.kind === 'message');
    return (
      this.name ??
      (titleFrom(first?.text ?? [...this.crew.watches.values()][0]?.agent.task) || vscode.l10n.t('New chat'))
    );
  }

  /** Whether closing it would stop nothing, and put nothing undecided out of sight. */
  get isSettled(): boolean {
    return !this.isRunning && this.crew.isSettled && this.files.list.length + this.leftovers.processes.size === 0;
  }

  get place(): { runId: string; folder: vscode.Uri } {
    return { runId: this.session.runId, folder: this.workspace.folder };
  }

  /** Those that are pending or on trial, as the user counts them. */
  get hunkCount(): number {
    return this.files.list.reduce((sum, entry) => sum + entry.hunks.length, 0);
  }

  get pendingHunks(): string[] {
    return idsOf(this.files.list.filter(({ layer }) => layer === 'draft'));
  }

  /** Those that the check was found to pass without, and that are still pending. */
  get spareHunks(): string[] {
    const spare = new Set(this.verdicts.need?.spare);
    return this.pendingHunks.filter((id) => spare.has(id));
  }

  /** What went along with a message, by the message's number in the log. */
  attachedTo(seq: number): Attachment[] {
    const next = this.timeline.at(seq + 1);
    return next?.type === 'attached' ? next.attachments : [];
  }

  /**
   * Answers a question, adds to the run, steers a blocked goal on, or starts a task. Only a `mode` changes a steer's.
   * Resolves to whether the log has the message.
   */
  async say(
    text: string,
    whileRunning: 'steer' | 'follow-up',
    more: MessageOptions & { focus?: string } = {},
  ): Promise<boolean> {
    const { session, questions } = this;
    const { focus, mode, attachments = [] } = more;
    if (!this.run && !this.goal.isBlocked) {
      void this.runTask(text, { attachments });
      return this.logs(['task'], { attachments });
    }
    try {
      if (!this.run) return await this.unblock(text, { mode: this.modes.chosen, attachments });
      // An answer is words alone, so anything more goes as a steer besides.
      const isMore = mode !== undefined || attachments.length > 0;
      if (whileRunning === 'follow-up') session.followUp(text, { mode: this.modes.picked, attachments });
      else if (isMore) {
        session.injectSteer(text, focus, { mode, attachments });
        questions.answerInWords(text);
      } else if (questions.answerInWords(text)) return await this.logsAnswer();
      else session.injectSteer(text, focus);
      return true;
    } catch (error) {
      this.fail(error);
      return false;
    }
  }

  /** Resolves to whether the log gets an event of one of these types, with its attachments, before the run is over. */
  logs(
    types: LoggedEvent['type'][],
    { since = this.lastSeq, attachments }: Attached & { since?: number } = {},
  ): Promise<boolean> {
    const isLogged = (): boolean => holdsMessage(this.timeline.since(since + 1), types, Boolean(attachments?.length));
    return new Promise((resolve) => {
      const listener = this.onDidChange(() => isLogged() && end());
      const end = (): void => {
        listener.dispose();
        resolve(isLogged());
      };
      void (this.run ?? Promise.resolve()).then(end);
    });
  }

  /** The same, for the answer that has just been given to a question. */
  logsAnswer(): Promise<boolean> {
    return this.logs(['answer', 'plan', 'approval']);
  }

  /** Whether the log got a message with this text at or after this time. */
  hasLogged(text: string, since: string): boolean {
    const said = this.timeline.since(1).flatMap((event) => (event.at >= since && wordsLoggedIn(event)) || []);
    return said.some((words) => text.trim().endsWith(words));
  }

  runTask(text: string, options: TaskOptions = {}): Promise<void> {
    const mode = this.modes.chosen ?? (this.workflow.phase === 'plan' ? 'normal' : undefined);
    return this.start(() => this.session.run(text, { mode, ...options }));
  }

  /** With no text and no command, resumes the latest goal. Resolves when the run is over. */
  pursue(text?: string, options?: GoalOptions & Attached): Promise<void> {
    return this.start(() => this.session.goal(text, options));
  }

  /** Takes up the latest run where it ended. */
  goOn(maxAttempts?: number): Promise<void> {
    return this.start(() => this.session.goOn({ maxAttempts }));
  }

  /** The user's next words are a task of their own again. */
  leaveGoal(): void {
    if (this.goal.isBlocked) this.session.leaveGoal();
  }

  /** Runs a check of the user's own asking. If that goes wrong, the end of the run says so in the chat. */
  check(work: () => Promise<unknown>): Promise<void> {
    const ignore = (): undefined => undefined;
    return this.start(() => work().then(ignore, ignore));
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

  async stopAgent(id: string): Promise<void> {
    await this.session.agents.stop(id);
    this.session.agents.dismiss(id);
    if (this.crew.watches.delete(id)) this.changed.fire();
  }

  /** Runs an install that is on offer in the real workspace, or drops the offer. */
  settleInstall(command: string, runs: boolean): void {
    if (!runs) this.leftovers.installs.delete(command);
    else if (this.leftovers.installs.has(command))
      void this.start(() => this.session.runInWorkspace(command).then(() => undefined));
    this.changed.fire();
  }

  /** Stops the run, if there is one, and goes back to just before an event. */
  async rewind(seq: number): Promise<void> {
    this.session.abort();
    await this.run;
    await this.session.rewind(seq);
    await this.files.refresh();
  }

  /** Has the session do a run, unless it is in one. Resolves when the chat is up to date with it. */
  start(work: () => Promise<{ status: string } | undefined>): Promise<void> {
    this.run ??= work()
      .catch((error: unknown) => this.fail(error))
      .then(async (result) => {
        await this.verdicts.refresh().catch(report);
        this.run = undefined;
        this.questions.drop();
        if (!result || result.status === 'aborted') return;
        this.worked.fire();
        if (result.status !== 'failed') this.proposeLessons();
      });
    this.changed.fire();
    return this.run;
  }

  async close(): Promise<void> {
    await this.session.dispose().finally(() => this.dispose());
  }

  private fail(error: unknown): undefined {
    if (error instanceof LogTakenError) this.lostLog.fire();
    else report(error);
  }

  /** Nobody waits for this, so a failure is only logged. The feedback is then read the next time. */
  private proposeLessons(): void {
    if (vscode.workspace.getConfiguration('tiller.lessons').get<boolean>('propose'))
      this.session.memory.proposeLessons().catch((error: unknown) => log.warn(messageOf(error)));
  }

  private async unblock(text: string, options: MessageOptions): Promise<boolean> {
    const count = MORE_ATTEMPTS.exec(text)?.[1];
    if (count === undefined) this.session.injectSteer(text, undefined, options);
    void this.goOn(count === undefined ? undefined : Number(count));
    return count === undefined || this.logs(['run-start']);
  }

  private apply(event: SessionEvent): void {
    if ('seq' in event) this.timeline.append(event);
    else for (const fold of [this.transcript, this.verdicts]) fold.apply(event);
    if ('seq' in event) this.lastSeq = event.seq;
    this.leftovers.apply(event);
    this.crew.apply(event);
    if (event.type === 'decision' && event.write) this.session.agents.saved(event.path);
    if (event.type === 'agent-state' && event.outcome && event.id === this.questions.open?.agent?.id)
      this.questions.drop();
    if (event.type === 'charge') this.spending = plus(this.spending, event);
    if (event.type === 'change') this.files.refreshSoon();
    this.changed.fire();
  }
}
