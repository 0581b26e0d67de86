import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import { sourceTest } from '../../protocol/events/changes.js';
import type { Finding, NeededHunks } from '../../protocol/events/verdicts.js';
import { isHandoff } from '../../protocol/questions.js';
import type { AgentSession } from '../../session/types.js';
import { isWarning, withEarlierFlags, type Verdict } from '../../verify/verdict.js';
import { Disposables } from '../disposables.js';
import { reportError } from '../report-error.js';
import { thresholdSettings } from './run-settings.js';

/** Telling whether a verdict is stale takes a look at every file, and a user types in bursts. */
const SETTLE_MS = 200;

/** A session's latest verdict, kept up to date with the draft, the user's own files and the thresholds. */
export class Verdicts extends Disposables {
  latest: (Verdict & { stale: boolean }) | undefined;
  /** Resolves when `latest` has been read since the last run ended, or since the open handoff was asked. */
  upToDate = Promise.resolve();
  private awaitedRefreshes = 0;
  /** Read from the session when first needed after an event. */
  private knownFlags: Finding[] | undefined;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly lock = new Mutex();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly session: AgentSession,
    folder: vscode.Uri,
  ) {
    super();
    const takeThresholds = (): void => {
      try {
        session.updateThresholds(thresholdSettings(folder));
        this.refreshSoon();
      } catch (error) {
        reportError(error);
      }
    };
    takeThresholds();
    session.subscribe((event) => {
      if (['verdict', 'change', 'rewind'].includes(event.type)) this.knownFlags = undefined;
      if (event.type === 'run-end' || (event.type === 'question' && isHandoff(event))) this.upToDate = this.catchUp();
    });
    this.own(
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration('tiller.verdict') && takeThresholds(),
      ),
    );
    // The rest of the repository counts too, and no watcher of the workspace sees it change.
    const refreshIfAny = (): void => this.latest && this.refreshSoon();
    this.own(vscode.workspace.onDidSaveTextDocument(refreshIfAny));
    this.own(vscode.window.onDidEndTerminalShellExecution(refreshIfAny));
    this.own(vscode.window.onDidChangeWindowState(({ focused }) => focused && refreshIfAny()));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  /** Whether `upToDate` is still pending. */
  get isBehind(): boolean {
    return this.awaitedRefreshes > 0;
  }

  /** Which hunks are needed. That holds only for the content that it was found on. */
  get need(): NeededHunks | undefined {
    return this.latest?.stale === false ? this.session.state.result.neededHunks : undefined;
  }

  /** All that its card lists. */
  get findings(): Finding[] {
    return withEarlierFlags(this.latest?.findings ?? [], this.flags);
  }

  /** A warning stays on its hunk when the verdict goes stale, or another takes its place. */
  warningsOn(ids: string[]): Finding[] {
    return this.flagsOn(ids).filter(isWarning);
  }

  notesOn(ids: string[]): Finding[] {
    return this.flagsOn(ids).filter(({ isNote }) => isNote);
  }

  flagsOn(ids: string[]): Finding[] {
    const isWanted = sourceTest(ids);
    return this.flags.filter(({ hunks }) => hunks?.some(isWanted));
  }

  get warnedHunks(): string[] {
    return this.flags.filter(isWarning).flatMap(({ hunks = [] }) => hunks);
  }

  /** Whether the check was found to need some of these hunks, or none of them. */
  needOf(ids: string[]): 'needed' | 'spare' | undefined {
    const { needed = [], spare = [] } = this.need ?? {};
    if (needed.some(sourceTest(ids))) return 'needed';
    return ids.every((id) => spare.some(sourceTest([id]))) ? 'spare' : undefined;
  }

  private get flags(): Finding[] {
    return (this.knownFlags ??= this.session.flags());
  }

  refreshSoon(): void {
    this.timer ??= setTimeout(() => void this.refresh().catch(reportError), SETTLE_MS);
  }

  refresh(): Promise<void> {
    return this.lock.runExclusive(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      const before = this.latest;
      const verdict = await this.session.lastVerdict();
      // What was never checked cannot be out of date.
      this.latest = verdict && { ...verdict, stale: verdict.stale && verdict.outcome !== 'unchecked' };
      if (before ?? this.latest) this.changed.fire();
    });
  }

  private async catchUp(): Promise<void> {
    this.awaitedRefreshes++;
    await this.refresh().catch(reportError);
    this.awaitedRefreshes--;
    this.changed.fire();
  }
}
