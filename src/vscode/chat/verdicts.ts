import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { SessionEvent } from '../../protocol/events/events.js';
import type { Finding, NeededHunks } from '../../protocol/events/verdicts.js';
import type { AgentSession } from '../../session/types.js';
import { isWarning, withEarlierFlags, type Verdict } from '../../verify/verdict.js';
import { Disposables } from '../disposables.js';
import { report } from '../report.js';
import { thresholdSettings } from './run-settings.js';

/** Telling whether a verdict is stale takes a look at every file, and a user types in bursts. */
const SETTLE_MS = 200;

/** A session's latest verdict, kept up to date with the draft, the user's own files and the thresholds. */
export class Verdicts extends Disposables {
  latest: (Verdict & { stale: boolean }) | undefined;
  /** Whether the chat has gone on to another task since. */
  isPast = false;
  /** What the check did on the draft, until its verdict is given. */
  firstResult: { passed: boolean; summary: string } | undefined;
  /** Read from the session when first needed after an event. */
  private knownFlags: Finding[] | undefined;
  private lastNeed: NeededHunks | undefined;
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
        report(error);
      }
    };
    takeThresholds();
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

  /** It holds only for the content that it was found on. */
  get need(): NeededHunks | undefined {
    return this.latest?.stale === false ? this.lastNeed : undefined;
  }

  /** All that its card lists. */
  get findings(): Finding[] {
    return withEarlierFlags(this.latest?.findings ?? [], this.flags);
  }

  apply(event: SessionEvent): void {
    if (event.type === 'first-result') this.firstResult = { passed: event.passed, summary: event.summary };
    if (['verdict', 'request', 'run-end'].includes(event.type)) this.firstResult = undefined;
    if (event.type === 'verdict' || event.type === 'change') this.knownFlags = undefined;
    if (event.type === 'verdict') {
      this.lastNeed = undefined;
      this.isPast = false;
    }
    if (event.type === 'need') this.lastNeed = event;
    if (event.type === 'task') this.isPast = true;
  }

  reset(): void {
    this.knownFlags = this.lastNeed = this.firstResult = undefined;
    this.isPast = false;
  }

  /** A warning stays on its hunk when the verdict goes stale, or another takes its place. */
  warningsOn(ids: string[]): Finding[] {
    return this.flagsOn(ids).filter(isWarning);
  }

  notesOn(ids: string[]): Finding[] {
    return this.flagsOn(ids).filter(({ isNote }) => isNote);
  }

  flagsOn(ids: string[]): Finding[] {
    const wanted = new Set(ids);
    return this.flags.filter(({ hunks }) => hunks?.some((id) => wanted.has(id)));
  }

  private get flags(): Finding[] {
    return (this.knownFlags ??= this.session.flags());
  }

  refreshSoon(): void {
    this.timer ??= setTimeout(() => void this.refresh().catch(report), SETTLE_MS);
  }

  refresh(): Promise<void> {
    return this.lock.runExclusive(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      const [before, latest] = [this.latest, await this.session.lastVerdict()];
      this.latest = latest;
      if (before ?? latest) this.changed.fire();
    });
  }
}
