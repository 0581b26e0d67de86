import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import savedPrompt from '../../prompts/agents/saved.md';
import type { Agent } from '../goal/agent.js';
import { runRepairLoop } from '../goal/repair-loop.js';
import type { Steer } from '../loop/steer-source.js';
import type { AgentEnd, AgreedCheck } from '../protocol/events/agents.js';
import type { RunOutcome } from '../protocol/run.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { parseCheck } from '../verify/check/parse-check.js';
import { startErrorOf } from '../verify/check/start-error.js';
import type { SubagentHandle } from './subagent-handle.js';
import { optionsForRole, runToEnd, type SubagentReport, type Subagents, type SubagentWork } from './subagent.js';
import { openOffer } from './take.js';

export interface MonitorOptions {
  check: AgreedCheck;
  /** For each fix. Absent unless the user has chosen one. */
  budgetUsd: number | undefined;
  /** Saves that come within this time of each other are checked once. */
  quietMs: number;
}

type CheckStatus = { kind: 'passing' | 'failing' } | { kind: 'cannot-start'; cause: string };

const DEFAULT_BUDGET_USD = 0.5;
const MAX_TURNS = 15;
const MAX_REPAIRS = 2;
const MAX_FILES_NAMED = 10;

/** Runs a check on the saved files after each save, which takes no model, and drafts a fix when it turns red. */
export class Monitor {
  private readonly saves = new Set<string>();
  /** What the user has said to it that no fix has heard yet. */
  private readonly steers: Steer[] = [];
  private readonly wakeUp = new EventEmitter();
  /** Absent until the check has run once. */
  private status: CheckStatus | undefined;
  /** Whether the check has passed since the last fix. A spell in which it cannot start does not change that. */
  private hasPassed = false;
  private fixer: Agent | undefined;

  constructor(
    private readonly options: MonitorOptions,
    private readonly subagents: Subagents,
  ) {}

  saved(path: string): void {
    this.saves.add(path);
    this.wakeUp.emit('wake');
  }

  /** Ends only by throwing: when it is stopped, or if the check may not run. */
  async watch(handle: SubagentHandle): Promise<AgentEnd> {
    const { signal } = handle;
    handle.listen((message) => {
      if (this.fixer) void this.fixer.inbox.push(message);
      else this.steers.push(message);
      this.wakeUp.emit('wake');
    });
    await this.check(handle);
    handle.enter('idle');
    for (;;) {
      while (this.saves.size === 0 && !this.wantsFix) await once(this.wakeUp, 'wake', { signal });
      await sleep(this.options.quietMs, undefined, { signal });
      const files = [...this.saves];
      this.saves.clear();
      if (files.length > 0) await this.check(handle);
      if (this.wantsFix) await this.fix(handle, files);
    }
  }

  /** A steer wakes it for a check that was red all along, too. */
  private get wantsFix(): boolean {
    return this.status?.kind === 'failing' && (this.hasPassed || this.steers.length > 0);
  }

  private async check(handle: SubagentHandle): Promise<void> {
    const { log, cwd } = this.subagents.parent;
    const { check } = this.options;
    const earlier = this.status;
    // The user has just started the watch, so its first check may ask them for what all later ones need.
    const agent = this.createAgent(handle, { isUnattended: earlier !== undefined });
    const { outcome, detail } = await runToEnd(handle, agent, async ({ context }, { signal }) => {
      const run = await context.verifier.run({ ...check, signal });
      const cause = startErrorOf(run, parseCheck(check.command, cwd));
      this.status = cause ? { kind: 'cannot-start', cause } : { kind: run.passed ? 'passing' : 'failing' };
      return { status: 'done' };
    });
    if (outcome !== 'done') throw new Error(detail);
    const { status } = this;
    const isPassing = status?.kind === 'passing';
    const cannotStart = status?.kind === 'cannot-start' ? status.cause : undefined;
    if (!isDeepStrictEqual(status, earlier)) log.record({ type: 'watched', id: handle.id, isPassing, cannotStart });
    if (isPassing && openOffer(handle.id, log.timeline.since(1)))
      log.record({ type: 'offer-closed', id: handle.id, answer: 'outdated' });
    this.hasPassed ||= isPassing;
  }

  private async fix(handle: SubagentHandle, files: string[]): Promise<void> {
    const { check } = this.options;
    const saved = abridged(files, MAX_FILES_NAMED).join(', ') || 'their work';
    const goal = {
      ...check,
      text: fill(savedPrompt, { command: check.command, files: saved }),
      maxAttempts: MAX_REPAIRS,
    };
    const work: SubagentWork = async (agent, run): Promise<RunOutcome> => {
      agent.context.log.record({ type: 'goal-start', ...goal, resumed: false });
      const outcome = await runRepairLoop(goal, agent, run).finally(() => (this.fixer = undefined));
      if (outcome.status !== 'done' || outcome.decision.status === 'achieved') return outcome;
      return { status: 'paused', cause: outcome.decision.status, reason: outcome.decision.verdict.summary };
    };

    this.hasPassed = false;
    handle.enter('waking');
    const fixer = (this.fixer = this.createAgent(handle));
    for (const message of this.steers.splice(0)) await fixer.inbox.push(message);
    handle.enter('running');
    const report = await runToEnd(handle, fixer, work);
    this.offer(handle, report);
    handle.signal.throwIfAborted();
    handle.enter('idle', report);
  }

  /** Only a fix that makes the check pass honestly is worth the user's attention. */
  private offer({ id }: SubagentHandle, { outcome, detail, changes, evidence }: SubagentReport): void {
    const { log, services } = this.subagents.parent;
    if (outcome !== 'done' || changes.length === 0) return;
    const stored = changes.map((change) => services.forms.storeChange(change));
    log.record({ type: 'offer', id, check: this.options.check, answer: detail, changes: stored, evidence });
  }

  private createAgent(handle: SubagentHandle, { isUnattended = true } = {}): Agent {
    const { roles, parent, create } = this.subagents;
    const options = optionsForRole(roles.get('monitor'), this.subagents);
    const budgetUsd = Math.min(
      this.options.budgetUsd ?? DEFAULT_BUDGET_USD,
      parent.config.router.budgetUsd || Infinity,
    );
    return create(handle, {
      ...options,
      router: options.router.with({ budgetUsd }),
      ownDraft: new Map(),
      isUnattended,
      hasDefaultBudget: this.options.budgetUsd === undefined,
      maxTurns: MAX_TURNS,
    });
  }
}
