import { Mutex } from 'async-mutex';
import * as l10n from '@vscode/l10n';
import { carryOn } from '../agents/parent-agent.js';
import type { Subagents } from '../agents/subagent.js';
import { Refusal } from '../base/errors.js';
import type { Agent } from '../goal/agent.js';
import type { Experiment, ProposedLesson, Variant } from '../protocol/events/learning.js';
import { newRun, type Run } from '../protocol/run.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { OpenFolder } from '../store/folder-identity.js';
import type { HunkView, Rating } from '../store/ratings.js';
import { keptLessons } from './feature.js';
import { keepLesson, oneLine, removeLesson } from './lessons-file.js';
import { lessonsFrom, unreadFeedback } from './proposals.js';
import { runExperiment, scheduleOf } from './run-experiment.js';

const MAX_PROPOSALS_CHARACTERS = 4000;

/** What an A/B test would take, by what its goals took when they were recorded. */
export interface ExperimentCost {
  goals: string[];
  replays: number;
  ms: number;
  /** Absent where a price is unknown. */
  costUsd?: number | undefined;
}

/** What a host can do with feedback and lessons. */
export class Memory {
  private readonly proposing = new Mutex();
  private readonly writing = new Mutex();
  private readonly context: AgentContext;

  constructor(
    private readonly agent: Agent,
    private readonly subagents: Subagents,
    private readonly folder: OpenFolder,
  ) {
    this.context = agent.context;
  }

  /** From 1 to 5, for the 'reply' or 'verdict' event with this `seq`. */
  rate(seq: number, stars: number): void {
    const { log, services } = this.context;
    const [rated, ...later] = log.timeline.since(seq);
    if (rated?.seq !== seq || (rated.type !== 'reply' && rated.type !== 'verdict'))
      throw new Refusal(`Event ${seq} is neither a reply nor a verdict.`);
    // A reply stands for the work that it ends, on which the verdict follows.
    const next = [rated, ...later].find(
      (event) => event.type === 'verdict' || (event !== rated && event.type === 'reply') || event.type === 'run-end',
    );
    services.ratings.rate({ seq, stars, content: next?.type === 'verdict' ? next.evidence.content : undefined });
  }

  ratings(): Rating[] {
    return this.context.services.ratings.ratings();
  }

  /** Makes one side request, if there is feedback that has not been read. This is not a run, and keeps no lesson. */
  proposeLessons(): Promise<ProposedLesson[]> {
    const { log, consultFor } = this.context;
    const { signal } = this.subagents.pool;
    return this.proposing.runExclusive(async () => {
      const ratings = this.ratings();
      const feedback = unreadFeedback(log.timeline, ratings);
      if (feedback.length === 0 || signal.aborted) return [];
      const read = { upTo: log.state.lastSeq, ratedUpTo: ratings.at(-1)?.at };
      const proposed = this.proposed().map(({ text }) => text);
      const consult = consultFor(newRun(signal), {
        role: 'summary',
        isQuiet: true,
        maxCharacters: MAX_PROPOSALS_CHARACTERS,
      });
      const lessons = await lessonsFrom(feedback, [...(await this.lessons()), ...proposed], consult).catch(
        (error: unknown) => {
          if (signal.aborted) return undefined;
          throw error;
        },
      );
      if (lessons) log.record({ type: 'lessons-proposed', ...read, lessons });
      return lessons ?? [];
    });
  }

  /** Adds a proposed lesson to `.tiller/lessons.md`, in other words if those are given. */
  async keep(id: string, edited?: string): Promise<void> {
    const { log, services } = this.context;
    const proposal = this.proposal(id);
    const text = oneLine(edited ?? proposal.text);
    if (text === '') throw new Refusal(l10n.t('A lesson needs some text.'));
    this.folder.requireInPlace();
    await this.writing.runExclusive(() => keepLesson(text, services.workspace));
    log.record({ type: 'lesson', id, answer: 'kept', text });
  }

  dismiss(id: string): void {
    this.context.log.record({ type: 'lesson', id, answer: 'dismissed', text: this.proposal(id).text });
  }

  /** The lessons in that file. */
  async lessons(): Promise<string[]> {
    return (await keptLessons(await this.context.project())).map(({ text }) => text);
  }

  remove(text: string): Promise<void> {
    return this.writing.runExclusive(() => {
      this.folder.requireInPlace();
      return removeLesson(oneLine(text), this.context.services.workspace);
    });
  }

  /** `runs` is for each side, 6 by default. Both reject if no goal has been recorded in the workspace. */
  async costOfTest(runs?: number): Promise<ExperimentCost> {
    const schedule = await scheduleOf(this.context.services.home, runs);
    const twice = (amounts: number[]): number => 2 * amounts.reduce((sum, amount) => sum + amount, 0);
    const costs = schedule.flatMap(({ costUsd }) => costUsd ?? []);
    return {
      goals: [...new Set(schedule)].map(({ goal }) => goal.text),
      replays: 2 * schedule.length,
      ms: twice(schedule.map(({ ms }) => ms)),
      costUsd: costs.length === schedule.length ? twice(costs) : undefined,
    };
  }

  /** Replays recorded goals with and without the variant, as a run. If it is stopped, it gives what it has counted. */
  async test({ kind, text }: Variant, runs?: number): Promise<Experiment> {
    const { agent, subagents } = this;
    const { log, services } = this.context;
    if (!['lesson', 'instructions'].includes(kind) || text.trim() === '')
      throw new Refusal(`An A/B test needs some text, of the kind 'lesson' or 'instructions'.`);
    const variant = { kind, text: kind === 'lesson' ? oneLine(text) : text.trim() };
    const conduct = async (run: Run): Promise<Experiment> => {
      const schedule = await scheduleOf(services.home, runs);
      log.record({ type: 'experiment-start', variant, replays: 2 * schedule.length });
      const experiment = await runExperiment(variant, schedule, subagents, run);
      log.record({ type: 'experiment', ...experiment });
      return experiment;
    };
    // No replay hears what the user says meanwhile, so the main agent does afterwards.
    return agent.runner.compute(conduct, (run) => (run.signal.aborted ? { status: 'done' } : carryOn(agent, run)));
  }

  /** The host calls this only if the user has opted in. */
  noteFocus(view: HunkView): void {
    this.context.services.ratings.addHunkView(view);
  }

  /** The hunks among these for which no focus has been noted. */
  unseen(hunks: string[]): string[] {
    const seen = new Set(this.context.services.ratings.hunkViews().map(({ hunk }) => hunk));
    return hunks.filter((id) => !seen.has(id));
  }

  /** Resolves when no request for lessons and no change of their file is under way. */
  async settle(): Promise<void> {
    await Promise.all([this.proposing.waitForUnlock(), this.writing.waitForUnlock()]);
  }

  private proposed(): ProposedLesson[] {
    return this.context.log.timeline
      .since(1)
      .flatMap((event) => (event.type === 'lessons-proposed' ? event.lessons : []));
  }

  private proposal(id: string): ProposedLesson {
    const lesson = this.proposed().find((candidate) => candidate.id === id);
    if (!lesson) throw new Refusal(`No lesson ${id} has been proposed in this session.`);
    return lesson;
  }
}
