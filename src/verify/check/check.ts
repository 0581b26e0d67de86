import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import type { ContentId } from '../../draft/content-id.js';
import type { DraftCommands } from '../../draft/draft-commands.js';
import type { Snapshot } from '../../draft/snapshot.js';
import { hasSucceeded } from '../../exec/run-process.js';
import type { Obstacle } from '../../exec/sandbox/obstacles.js';
import { withStrictPipes } from '../../exec/shell-syntax.js';
import { systemShell } from '../../exec/shell.js';
import type { Action } from '../../guard/action.js';
import type { Events } from '../../store/events.js';
import { sha256 } from '../../store/hash.js';
import type { CheckScope } from '../../store/verdicts.js';
import type { Approvals, Wish } from '../../tools/approvals.js';
import { anatomyOf, type Anatomy } from './anatomy.js';
import type { CheckHistory, CheckRun } from './check-history.js';
import { relativeTo } from '../reports/failure.js';
import { reportingEnv, reportInFiles, reportInOutput } from '../reports/read-report.js';
import { countFailing } from '../reports/report.js';
import { setUpFault } from './set-up.js';
import { withAnnouncements } from './stages.js';
import type { TimeLimits } from './time-limits.js';

/** Asked when a check reaches its time limit, while it runs on. `over` aborts if it ends. Yes doubles the limit. */
export type KeepWaiting = (
  check: { command: string; limitMs: number },
  over: AbortSignal,
) => boolean | Promise<boolean>;

export interface CheckParts {
  root: string;
  commands: DraftCommands;
  history: CheckHistory;
  limits: TimeLimits;
  approvals: Approvals;
  /** Resolves once every secret that a check could print is known. */
  settleSecrets: () => Promise<void>;
  events: Events;
  host: { keepWaiting?: KeepWaiting };
}

export interface RunOnContent extends CheckRun {
  content: string;
  /** The installs that ran just before it. */
  installs: string[];
  obstacle?: Obstacle | undefined;
}

export interface CheckRequest {
  /** If it is empty, only the structure is judged. */
  command: string;
  timeoutMs: number;
  /** For a command that the user has not named. */
  isOffline?: boolean | undefined;
  /** It runs while the model works, so it shows nothing and does not ask for more time. */
  isBackground?: true | undefined;
  signal: AbortSignal;
}

const MAX_KEPT_CHARACTERS = 2_000_000;

/** One command, ready to be run on any selection of hunks. Every run is logged. */
export class Check {
  readonly command: string;
  readonly anatomy: Anatomy;
  readonly root: string;
  readonly signal: AbortSignal;

  /** Throws unless the guard lets it run. */
  static async open(request: CheckRequest, parts: CheckParts): Promise<Check> {
    const { command, isOffline, signal } = request;
    const { leavesSandbox = false } = await parts.approvals.require(
      wishFor({ kind: 'check', command, isOffline }),
      signal,
    );
    await parts.settleSecrets();
    return new Check(request, leavesSandbox, parts);
  }

  private constructor(
    readonly options: CheckRequest,
    readonly usesContainers: boolean,
    private readonly parts: CheckParts,
    /** The user's answer on each install. */
    private readonly installs = new Map<string, boolean>(),
  ) {
    this.command = options.command;
    this.root = parts.root;
    this.signal = options.signal;
    this.anatomy = anatomyOf(this.command, parts.root);
  }

  /** The result on these very files, if there is one that a new run would not better. */
  async known(snapshot: Snapshot): Promise<RunOnContent | undefined> {
    const { commands, history } = this.parts;
    const id = await commands.identify(snapshot, this.signal);
    const known = history.get(this.keyOf(this.command, id));
    const hadLessTime = known?.end.kind === 'timed-out' && known.end.seconds * 1000 < this.limitMs;
    return known && !hadLessTime ? { ...known, content: id.content, installs: [] } : undefined;
  }

  /** What has run on these very files is not run again. */
  async recall(snapshot: Snapshot, scope: CheckScope): Promise<CheckRun> {
    return (await this.known(snapshot)) ?? this.run(snapshot, scope);
  }

  /** The same check, which this signal stops too. */
  until(signal: AbortSignal): Check {
    const options = { ...this.options, signal: AbortSignal.any([this.signal, signal]) };
    return new Check(options, this.usesContainers, this.parts, this.installs);
  }

  /** Throws if it is stopped. `line` takes the command's place, to run some of its tests. */
  async run(snapshot: Snapshot, scope?: CheckScope, line = this.command): Promise<RunOnContent> {
    const { root, signal } = this;
    const { commands, history, events } = this.parts;
    const { isBackground } = this.options;
    events.record({ type: 'check-start', command: line, scope, isBackground });
    const options = {
      signal,
      timeoutMs: this.limitMs,
      keepsWhole: true,
      access: { network: !this.options.isOffline, leavesSandbox: this.usesContainers },
      mayInstall: this.mayInstall.bind(this),
      env: await reportingEnv(this.anatomy.commands),
      isBackground,
      // A selection that the user never chose may well hang.
      keepWaiting: isBackground || (scope && scope !== 'baseline') ? undefined : this.keepWaiting.bind(this),
    };
    const strictLine = systemShell().name === 'bash' ? withStrictPipes(withAnnouncements(line)) : line;
    const { end, output, whole, report, built, id, installs, missedInstalls, obstacle, ms } = await commands.check(
      strictLine,
      snapshot,
      options,
      async (result, replica) => ({
        ...result,
        built: await replica.built(),
        report:
          reportInOutput(relativeTo(root, result.whole ?? result.output)) ??
          reportInFiles(await replica.writtenReports()),
      }),
    );

    const passed = hasSucceeded(end);
    const isJudgedByLines =
      !passed && countFailing(report) === 0 && whole !== undefined && whole.length > output.length;
    const kept = isJudgedByLines && whole.length <= MAX_KEPT_CHARACTERS ? whole : undefined;
    const run = { passed, end, output, whole: kept, built, missedInstalls, report, ms };
    // A missing program says nothing of the files, and may be there next time.
    const key = end.kind === 'stopped' || setUpFault(run, this.anatomy) ? undefined : this.keyOf(line, id);
    const failing = countFailing(report) || undefined;
    events.record({
      type: 'check',
      ...run,
      report: report && JSON.stringify(report),
      failing,
      scope,
      key,
      isBackground,
    });
    signal.throwIfAborted();
    return {
      ...run,
      content: id.content,
      installs,
      obstacle,
      lastTime: key === undefined ? undefined : history.get(key)?.lastTime,
    };
  }

  private get limitMs(): number {
    return this.parts.limits.of(this.command, this.options.timeoutMs);
  }

  private async keepWaiting(limitMs: number, over: AbortSignal): Promise<boolean> {
    const { command, options, parts } = this;
    const waits = (await parts.host.keepWaiting?.({ command, limitMs }, over)) ?? false;
    if (waits) parts.limits.remember(command, options.timeoutMs, limitMs * 2);
    return waits;
  }

  /** An install runs the draft's own scripts, with the network. One that the user has allowed is not asked again. */
  private async mayInstall(command: string, wasAllowed: boolean): Promise<boolean> {
    const { options, installs, parts } = this;
    const wish = wishFor(
      options.isOffline && !wasAllowed ? { kind: 'command', command, network: true } : { kind: 'check', command },
    );
    const why = l10n.t('The draft changes dependencies. If you deny this, the check runs on the old ones.');
    const isAllowed = installs.get(command) ?? (await parts.approvals.isAllowed({ ...wish, why }, this.signal));
    installs.set(command, isAllowed);
    return isAllowed;
  }

  private keyOf(line: string, { content, surroundings }: ContentId): string {
    return sha256(line, content, surroundings, this.options.isOffline ? 'offline' : '');
  }
}

function wishFor(action: Action & { command: string }): Wish {
  return { callId: randomUUID(), tool: 'check', subject: action.command, action };
}
