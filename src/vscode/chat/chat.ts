import * as vscode from 'vscode';
import type { GoalOptions } from '../../goal/choose-goal.js';
import { NOTHING_SPENT, plus } from '../../loop/spending.js';
import type { ModelRouter } from '../../model/router.js';
import { createAgentSession, resumeAgentSession } from '../../session/create-session.js';
import type { AgentSession, SessionConfig } from '../../session/types.js';
import type { SessionEvent } from '../../store/events.js';
import { Timeline } from '../../store/timeline.js';
import type { Answer } from '../../webview/protocol.js';
import { Disposables } from '../disposables.js';
import { EditorWorkspace } from '../editor-workspace.js';
import { report } from '../report.js';
import { editorContext } from './editor-context.js';
import { GoalProgress } from './goal-progress.js';
import { GoalWatch } from './goal-watch.js';
import { Leftovers } from './leftovers.js';
import { PendingFiles } from './pending-files.js';
import { runSettings } from './run-settings.js';
import { Transcript } from './transcript.js';

export interface ChatOptions {
  folder: vscode.Uri;
  home: string;
  router: ModelRouter;
  /** The stored session to take up. */
  runId?: string;
  /** Gets the stored events too. */
  onEvent: (event: SessionEvent) => void;
}

/** A session in the editor: what it shows, what it waits for, and the user's ways to drive it. */
export class Chat extends Disposables {
  readonly transcript = new Transcript();
  readonly goal = new GoalProgress();
  readonly leftovers = new Leftovers();
  readonly files: PendingFiles;
  /** No rewind takes this back. */
  spending = NOTHING_SPENT;
  private readonly timeline = new Timeline([this.transcript, this.goal]);
  private readonly worked = this.own(new vscode.EventEmitter<void>());
  /** The agent has come to the end of a run by itself. */
  readonly onDidWork = this.worked.event;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private question: { item: number; resolve: (answer: Answer) => void } | undefined;
  private run: Promise<void> | undefined;

  static async open({ folder, home, router, runId, onEvent }: ChatOptions): Promise<Chat> {
    const workspace = new EditorWorkspace(folder);
    const past: SessionEvent[] = [];
    let chat: Chat | undefined = undefined;
    const config: SessionConfig = {
      cwd: folder.fsPath,
      home,
      router,
      workspace,
      approve: ({ callId }) => chat?.ask(callId) ?? false,
      approveHandoff: async ({ callId }) => Boolean(await chat?.ask(callId)),
      editorContext: () => editorContext(workspace),
      ...runSettings(folder),
      onEvent: (event) => {
        if (chat) chat.apply(event);
        else past.push(event);
        onEvent(event);
      },
    };
    chat = new Chat(runId ? await resumeAgentSession(runId, config) : createAgentSession(config), workspace);
    chat.own(vscode.workspace.onDidChangeConfiguration(() => Object.assign(config, runSettings(folder))));
    for (const event of past) chat.apply(event);
    await chat.files.refresh();
    return chat;
  }

  private constructor(
    readonly session: AgentSession,
    readonly workspace: EditorWorkspace,
  ) {
    super();
    this.files = this.own(new PendingFiles(session.changes, workspace));
    this.own(this.files.onDidChange(() => this.changed.fire()));
    const watch = new GoalWatch(this.goal, workspace);
    this.own(
      this.files.onDidTouch((path) =>
        watch.notice(path).then((isOutdated) => isOutdated && this.changed.fire(), report),
      ),
    );
  }

  get isRunning(): boolean {
    return this.run !== undefined;
  }

  get isAsking(): boolean {
    return this.question !== undefined;
  }

  /** Starts a task, or adds to the one that is running. */
  say(text: string, whileRunning: 'steer' | 'follow-up', focus?: string): void {
    if (!this.run) void this.start(() => this.session.run(text));
    else if (whileRunning === 'steer') this.session.injectSteer(text, focus);
    else this.session.followUp(text);
  }

  /** With no text, resumes the latest goal. Resolves when the run is over. */
  pursue(text?: string, options?: GoalOptions): Promise<void> {
    return this.start(() => this.session.goal(text, options));
  }

  /** Takes up the latest run where it ended. */
  goOn(): Promise<void> {
    return this.goal.isLatestRun ? this.pursue() : this.start(() => this.session.goOn());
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

  /** An answer counts only for the call that it was given to. */
  answer(item: number, answer: Answer): void {
    if (this.question?.item !== item) return;
    this.question.resolve(answer);
    this.question = undefined;
  }

  async close(): Promise<void> {
    await this.session.dispose();
    this.dispose();
  }

  private start(work: () => Promise<{ status: string } | undefined>): Promise<void> {
    this.run ??= work()
      .catch(report)
      .then((result) => {
        this.run = this.question = undefined;
        this.changed.fire();
        if (result && result.status !== 'aborted') this.worked.fire();
      });
    return this.run;
  }

  private async ask(callId: string): Promise<boolean | 'always'> {
    const answer = await new Promise<Answer>((resolve) => {
      this.question = { item: this.transcript.ask(callId), resolve };
      this.changed.fire();
    });
    return answer === 'always' ? answer : answer === 'once';
  }

  private apply(event: SessionEvent): void {
    if ('seq' in event) this.timeline.append(event);
    else this.transcript.apply(event);
    this.leftovers.apply(event);
    if (event.type === 'charge') this.spending = plus(this.spending, event);
    if (event.type === 'change') this.files.refreshSoon();
    this.changed.fire();
  }
}
