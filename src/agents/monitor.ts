import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import savedPrompt from '../../prompts/agents/saved.md';
import { runRepairLoop } from '../goal/repair-loop.js';
import type { RunOutcome } from '../loop/run.js';
import type { AgentEnd, AgreedCheck } from '../protocol/events/agents.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { parseCheck } from '../verify/check/parse-check.js';
import { setUpFault } from '../verify/check/set-up.js';
import type { Agent } from './agent.js';
import type { ParentAgent } from './parent-agent.js';
import { runToEnd, optionsForRole, type SubagentWork, type SubagentReport, type Subagent } from './subagent.js';
import { openOffer } from './take.js';

export interface WatchTerms {
  check: AgreedCheck;
  /** For each fix. */
  budgetUsd: number;
  /** Saves that come within this time of each other are checked once. */
  quietMs: number;
}

type Standing = { kind: 'passing' | 'failing' } | { kind: 'cannot-start'; cause: string };

const MAX_TURNS = 15;
const MAX_REPAIRS = 2;
const MAX_FILES_NAMED = 10;

/** Runs a check on the saved files after each save, which takes no model, and drafts a fix when it turns red. */
export class Monitor {
  private readonly saves = new Set<string>();
  /** What the user has said to it that no fix has heard yet. */
  private readonly steers: string[] = [];
  private readonly bell = new EventEmitter();
  /** Absent until the check has run once. */
  private standing: Standing | undefined;
  /** Whether the check has passed since the last fix. A spell in which it cannot start does not change that. */
  private hasPassed = false;
  private fixer: Subagent | undefined;

  constructor(
    private readonly terms: WatchTerms,
    private readonly lead: ParentAgent,
  ) {}

  saved(path: string): void {
    this.saves.add(path);
    this.bell.emit('ring');
  }

  /** Ends only by throwing: when it is stopped, or if the check may not run. */
  async watch(agent: Agent): Promise<AgentEnd> {
    const { signal } = agent;
    agent.listen((message) => {
      if (this.fixer) void this.fixer.inbox.push(message);
      else this.steers.push(message);
      this.bell.emit('ring');
    });
    await this.check(agent);
    agent.enter('idle');
    for (;;) {
      while (this.saves.size === 0 && !this.wantsFix) await once(this.bell, 'ring', { signal });
      await sleep(this.terms.quietMs, undefined, { signal });
      const files = [...this.saves];
      this.saves.clear();
      if (files.length > 0) await this.check(agent);
      if (this.wantsFix) await this.fix(agent, files);
    }
  }

  /** A steer wakes it for a check that was red all along, too. */
  private get wantsFix(): boolean {
    return this.standing?.kind === 'failing' && (this.hasPassed || this.steers.length > 0);
  }

  private async check(agent: Agent): Promise<void> {
    const { events, timeline, cwd } = this.lead;
    const { check } = this.terms;
    const earlier = this.standing;
    // The user has just started the watch, so its first check may ask them for what all later ones need.
    const worker = this.hire(agent, { isUnattended: earlier !== undefined });
    const { outcome, detail } = await runToEnd(agent, worker, async ({ verifier }, { signal }) => {
      const run = await verifier.run({ ...check, signal });
      const cause = setUpFault(run, parseCheck(check.command, cwd));
      this.standing = cause ? { kind: 'cannot-start', cause } : { kind: run.passed ? 'passing' : 'failing' };
      return { status: 'done' };
    });
    if (outcome !== 'done') throw new Error(detail);
    const { standing } = this;
    const isPassing = standing?.kind === 'passing';
    const cannotStart = standing?.kind === 'cannot-start' ? standing.cause : undefined;
    if (!isDeepStrictEqual(standing, earlier)) events.record({ type: 'watched', id: agent.id, isPassing, cannotStart });
    if (isPassing && openOffer(agent.id, timeline.since(1)))
      events.record({ type: 'offer-closed', id: agent.id, answer: 'outdated' });
    this.hasPassed ||= isPassing;
  }

  private async fix(agent: Agent, files: string[]): Promise<void> {
    const { check } = this.terms;
    const saved = abridged(files, MAX_FILES_NAMED).join(', ') || 'their work';
    const goal = {
      ...check,
      text: fill(savedPrompt, { command: check.command, files: saved }),
      maxAttempts: MAX_REPAIRS,
    };
    const job: SubagentWork = async (worker, run): Promise<RunOutcome> => {
      worker.events.record({ type: 'goal-start', ...goal, resumed: false });
      const ending = await runRepairLoop(goal, worker, run).finally(() => (this.fixer = undefined));
      if (ending.status !== 'done' || ending.decision.status === 'achieved') return ending;
      return { status: 'paused', cause: ending.decision.status, reason: ending.decision.verdict.summary };
    };

    this.hasPassed = false;
    agent.enter('waking');
    const fixer = (this.fixer = this.hire(agent));
    for (const message of this.steers.splice(0)) await fixer.inbox.push(message);
    agent.enter('running');
    const report = await runToEnd(agent, fixer, job);
    agent.signal.throwIfAborted();
    this.offer(agent, report);
    agent.enter('idle', report);
  }

  /** Only a fix that makes the check pass honestly is worth the user's attention. */
  private offer({ id }: Agent, { outcome, detail, changes, evidence }: SubagentReport): void {
    const { events, forms } = this.lead;
    if (outcome !== 'done' || changes.length === 0) return;
    const stored = changes.map((change) => forms.storeChange(change));
    events.record({ type: 'offer', id, check: this.terms.check, answer: detail, changes: stored, evidence });
  }

  private hire(agent: Agent, { isUnattended = true } = {}): Subagent {
    const { roles, router, hire } = this.lead;
    const terms = optionsForRole(roles.get('monitor'), router);
    const budgetUsd = Math.min(this.terms.budgetUsd, router.budgetUsd || Infinity);
    return hire(agent, {
      ...terms,
      router: terms.router.with({ budgetUsd }),
      ground: new Map(),
      isUnattended,
      maxTurns: MAX_TURNS,
    });
  }
}
