import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import type { Snapshot } from '../../draft/changes/snapshot.js';
import type { DraftCommands } from '../../draft/commands/draft-commands.js';
import type { ContentId } from '../../draft/work/content-id.js';
import { hasSucceeded } from '../../exec/run-process.js';
import type { Denial } from '../../exec/sandbox/denials.js';
import type { Access } from '../../exec/sandbox/sandbox.js';
import { withStrictPipes } from '../../exec/shell-syntax.js';
import { platform } from '../../platform/platform.js';
import type { Action } from '../../protocol/action.js';
import type { Events } from '../../protocol/events/events.js';
import type { CheckScope } from '../../protocol/events/verdicts.js';
import { NotApproved, type Approvals, type PermissionRequest } from '../../tools/approvals.js';
import { relativeTo } from '../reports/failure.js';
import { reportInFiles, reportingEnv, reportInOutput } from '../reports/read-report.js';
import { countFailing } from '../reports/report.js';
import type { CheckHistory, CheckRun } from './check-history.js';
import type { CheckNetwork } from './check-network.js';
import { parseCheck, type ParsedCheck } from './parse-check.js';
import { withAnnouncements } from './stages.js';
import { startErrorOf } from './start-error.js';
import type { TimeLimits } from './time-limits.js';

/** Asked at a check's time limit, while it runs on. `over` aborts when the check ends. True doubles the limit. */
export type KeepWaiting = (
  check: { command: string; limitMs: number },
  over: AbortSignal,
) => boolean | Promise<boolean>;

export interface CheckDependencies {
  root: string;
  commands: DraftCommands;
  history: CheckHistory;
  limits: TimeLimits;
  approvals: Approvals;
  network: CheckNetwork;
  scan: {
    /** Resolves once every secret that a check could print is known. */
    settle(): Promise<void>;
    /** Puts the real secrets back into a command, which is held with them sealed, as in the log. */
    reveal(command: string): string;
    hasProjectSecrets(madeUpVariables: string[]): boolean;
    unusedTokens(command: string): Promise<string[]>;
  };
  events: Events;
  host: { keepWaiting?: KeepWaiting };
}

export interface RunOnContent extends CheckRun {
  content: string;
  /** The installs that ran just before the check. */
  installs: string[];
  denial?: Denial | undefined;
  /** Repeats the run with stand-ins for the secrets. Absent if the run had no secrets, or needs them for a service. */
  withStandIns?: (() => Promise<CheckRun>) | undefined;
}

export interface CheckRequest {
  /** If the command is empty, only the structure is judged. */
  command: string;
  timeoutMs: number;
  /** The check gets no network, and the user is not asked for any. */
  isOffline?: boolean | undefined;
  /** The check runs while the model works, so it shows no output and does not ask for more time. */
  isBackground?: true | undefined;
  signal: AbortSignal;
}

const MAX_KEPT_CHARACTERS = 2_000_000;

/** One command, ready to be run on any selection of hunks. Every run is logged. */
export class Check {
  readonly command: string;
  readonly parsedCheck: ParsedCheck;
  readonly root: string;
  readonly signal: AbortSignal;

  /** Throws unless the guard allows the command. */
  static async open(request: CheckRequest, deps: CheckDependencies): Promise<Check> {
    await deps.scan.settle();
    const permission = permissionRequestFor({ kind: 'check', command: deps.scan.reveal(request.command) });
    const { leavesSandbox = false } = await deps.approvals
      .require(permission, request.signal)
      .catch((error: unknown) => {
        throw error instanceof NotApproved
          ? new Refusal(notApproved(request.command, error), { fault: 'denied' })
          : error;
      });
    // One walk serves all of its runs. A background run is stored under its content's id, and decides nothing by itself.
    if (!request.isBackground) await deps.commands.requireWalk();
    return new Check(request, leavesSandbox, deps);
  }

  private constructor(
    readonly options: CheckRequest,
    readonly usesContainers: boolean,
    private readonly deps: CheckDependencies,
    /** The user's answer on each install. */
    private readonly installs = new Map<string, Access | undefined>(),
    /** Found once, since finding them rebuilds the stand-in environment. */
    private unusedTokens?: Promise<string[]>,
  ) {
    this.command = options.command;
    this.root = deps.root;
    this.signal = options.signal;
    this.parsedCheck = parseCheck(this.command, deps.root);
  }

  /** The stored result for exactly these files. A timeout does not count if the limit is now higher. */
  async cachedRun(snapshot: Snapshot): Promise<RunOnContent | undefined> {
    const { commands, history } = this.deps;
    const id = await commands.identify(snapshot, this.signal);
    const known = history.get(keyOf(this.command, id, await this.destinations()));
    const hadLessTime = known?.end.kind === 'timed-out' && known.end.seconds * 1000 < this.limitMs;
    return known && !hadLessTime ? { ...known, content: id.content, installs: [] } : undefined;
  }

  async runUnlessCached(snapshot: Snapshot, scope: CheckScope): Promise<CheckRun> {
    return (await this.cachedRun(snapshot)) ?? this.run(snapshot, scope);
  }

  /** A copy of the check that `signal` can stop too. */
  until(signal: AbortSignal): Check {
    const options = { ...this.options, signal: AbortSignal.any([this.signal, signal]) };
    return new Check(options, this.usesContainers, this.deps, this.installs, this.unusedTokens);
  }

  /** Adds `withStandIns` to a run. The rerun is slow, so callers use it only if the model will read the output. */
  async withStandInRerun(run: RunOnContent, snapshot: Snapshot, line = this.command): Promise<RunOnContent> {
    if (snapshot.differences.length === 0 || this.usesContainers) return run;
    const { destinations, screensHistory } = await this.access();
    if (destinations.length > 0 || screensHistory) return run;
    return { ...run, withStandIns: () => this.run(snapshot, 'stand-ins', line, { hasSecrets: false }) };
  }

  get network(): CheckNetwork {
    return this.deps.network;
  }

  /** The hosts and ports that the check may reach. */
  async destinations(): Promise<string[]> {
    return this.options.isOffline ? [] : this.network.destinations();
  }

  /** Asks the user for these destinations. True if the check may now reach more. */
  async askFor(destinations: string[]): Promise<boolean> {
    return !this.options.isOffline && this.network.ask(this.command, destinations, this.signal);
  }

  /** The user's services that the check connects to, found by one more run in which none of them answers. */
  async findMissedPorts(snapshot: Snapshot): Promise<string[]> {
    if (this.options.isOffline) return [];
    return this.network.missedBy(this.command, async (watchedPorts) => {
      const { refusals } = await this.run(snapshot, 'again', this.command, { watchedPorts });
      return refusals?.destinations ?? [];
    });
  }

  /**
   * Throws if the run is stopped. `line` replaces the command, to run only some tests. A run with an `unusual` access
   * is not kept as the result on these files.
   */
  async run(snapshot: Snapshot, scope?: CheckScope, line = this.command, unusual?: Access): Promise<RunOnContent> {
    const { root, signal } = this;
    const { commands, history, events } = this.deps;
    const { isBackground } = this.options;
    events.record({ type: 'check-start', command: line, scope, isBackground });
    const access = await this.access();
    const options = {
      signal,
      timeoutMs: this.limitMs,
      keepsWhole: true,
      access: { ...access, ...unusual },
      accessForInstall: this.accessForInstall.bind(this),
      env: await reportingEnv(this.parsedCheck.commands),
      isBackground,
      // A selection of hunks that the user never chose may hang, so no more time is asked for.
      keepWaiting: isBackground || (scope && scope !== 'baseline') ? undefined : this.keepWaiting.bind(this),
    };
    const announced = withAnnouncements(this.deps.scan.reveal(line));
    const strictLine = platform.shell().syntax === 'bash' ? withStrictPipes(announced) : announced;
    const { end, output, whole, report, built, id, installs, missedInstalls, refusals, ms, ...seen } =
      await commands.check(strictLine, snapshot, options, async (result, replica) => ({
        ...result,
        built: await replica.built(),
        unmapped: await replica.unmappedPrograms(),
        report:
          reportInOutput(relativeTo(root, result.whole ?? result.output)) ??
          reportInFiles(await replica.writtenReports()),
      }));

    this.network.noteOwnPorts(seen.ownPorts);
    const apps = seen.hostPorts ? await this.network.appsMet(seen.hostPorts, line, whole ?? output) : [];
    const passed = hasSucceeded(end);
    const isJudgedByLines =
      !passed && countFailing(report) === 0 && whole !== undefined && whole.length > output.length;
    const kept = isJudgedByLines && whole.length <= MAX_KEPT_CHARACTERS ? whole : undefined;
    const unmapped = seen.unmapped.length > 0 ? seen.unmapped : undefined;
    const run = { passed, end, output, whole: kept, built, missedInstalls, refusals, unmapped, report, ms };
    // A missing program, or the user's running app, says nothing of the files and may be otherwise next time.
    const isLasting = end.kind !== 'stopped' && !unusual && apps.length === 0 && !startErrorOf(run, this.parsedCheck);
    const key = isLasting ? keyOf(line, id, access.destinations) : undefined;
    const failing = countFailing(report) || undefined;
    const reportText = report && JSON.stringify(report);
    events.record({ type: 'check', ...run, report: reportText, failing, scope, key, isBackground });
    signal.throwIfAborted();
    const lastTime = key === undefined ? undefined : history.get(key)?.lastTime;
    return { ...run, content: id.content, installs, apps, denial: seen.denial, lastTime };
  }

  /**
   * A check that can reach nothing gets stand-ins for the tokens that the project never names. If that leaves it no
   * secret, it gets none from git's history either, so that the model can read its output without a second run.
   */
  private async access(): Promise<Access & { destinations: string[] }> {
    const { commands, scan } = this.deps;
    const access = { destinations: await this.destinations(), leavesSandbox: this.usesContainers };
    const unused = await (this.unusedTokens ??= scan.unusedTokens(this.command));
    if (access.destinations.length > 0 || access.leavesSandbox) return access;
    const madeUpVariables = (await commands.hasSandbox()) ? unused : [];
    return { ...access, madeUpVariables, screensHistory: !scan.hasProjectSecrets(madeUpVariables) };
  }

  private get limitMs(): number {
    return this.deps.limits.of(this.command, this.options.timeoutMs);
  }

  private async keepWaiting(limitMs: number, over: AbortSignal): Promise<boolean> {
    const { command, options, deps } = this;
    const waits = (await deps.host.keepWaiting?.({ command, limitMs }, over)) ?? false;
    if (waits) deps.limits.remember(command, options.timeoutMs, limitMs * 2);
    return waits;
  }

  /** An install runs the draft's scripts and reaches registries, so the user is asked, unless they agreed before. */
  private async accessForInstall(command: string, wasAllowed: boolean): Promise<Access | undefined> {
    const { installs, deps } = this;
    if (!installs.has(command)) {
      const why = l10n.t('The draft changes dependencies. If you deny this, the check runs on the old ones.');
      const permission = { ...permissionRequestFor({ kind: 'command', command, network: true }), why };
      const asks = wasAllowed ? 'never' : undefined;
      const clearance = await deps.approvals.clearanceFor(permission, this.signal, { asks });
      installs.set(command, clearance && { destinations: clearance.destinations, hasLogins: true, hasSecrets: false });
    }
    const access = installs.get(command);
    return access && { ...access, destinations: [...(access.destinations ?? []), ...(await this.destinations())] };
  }
}

/** A key shared by runs of one command line on the same files, with the same network. */
function keyOf(line: string, { content, surroundings }: ContentId, destinations: string[]): string {
  return sha256(line, content, surroundings, JSON.stringify(destinations));
}

function notApproved(command: string, { assessment }: NotApproved): string {
  return assessment.lack
    ? l10n.t(
        '{0} did not run. It has no sandbox here, so it needs your yes, or on the command line --yes or --allow.',
        command,
      )
    : l10n.t('{0} did not run, since it was not approved.', command);
}

function permissionRequestFor(action: Action & { command: string }): PermissionRequest {
  return { callId: randomUUID(), tool: 'check', subject: action.command, action };
}
