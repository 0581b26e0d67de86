import * as l10n from '@vscode/l10n';
import { Mutex } from 'async-mutex';
import { carryOn } from '../agents/parent-agent.js';
import { Refusal } from '../base/errors.js';
import type { Workspace } from '../draft/files/workspace.js';
import { newRun, type Run } from '../loop/run.js';
import { keepLesson, oneLine, removeLesson } from '../memory/lessons-file.js';
import { lessonsFrom, unreadFeedback } from '../memory/proposals.js';
import type { HunkView, Ratings } from '../memory/ratings.js';
import type { Experiment, ProposedLesson, Variant } from '../protocol/events/learning.js';
import type { OpenFolder } from '../store/folder-identity.js';
import type { Home } from '../store/home.js';
import type { AgentRunParts } from './agent-runs.js';
import type { ExperimentCost, Memory } from './agent-types.js';
import { keptLessons, runExperiment, scheduleOf } from './learning.js';
import { valueOf } from './runs.js';

const MAX_PROPOSALS_CHARACTERS = 4000;

export type MemoryParts = AgentRunParts & { home: Home; workspace: Workspace; marks: Ratings; folder: OpenFolder };

/** The calls of a host that give feedback, and learn from it. */
export class SessionMemory implements Memory {
  private readonly proposing = new Mutex();
  private readonly writing = new Mutex();

  constructor(private readonly parts: MemoryParts) {}

  rate(seq: number, stars: number): void {
    const { timeline, marks } = this.parts;
    const [rated, ...later] = timeline.since(seq);
    if (rated?.seq !== seq || (rated.type !== 'reply' && rated.type !== 'verdict'))
      throw new Refusal(`Event ${seq} is neither a reply nor a verdict.`);
    // A reply stands for the work that it ends, on which the verdict follows.
    const next = [rated, ...later].find(
      (event) => event.type === 'verdict' || (event !== rated && event.type === 'reply') || event.type === 'run-end',
    );
    marks.rate({ seq, stars, content: next?.type === 'verdict' ? next.evidence.content : undefined });
  }

  ratings(): ReturnType<Ratings['ratings']> {
    return this.parts.marks.ratings();
  }

  proposeLessons(): Promise<ProposedLesson[]> {
    const { timeline, marks, team, events, consultFor } = this.parts;
    return this.proposing.runExclusive(async () => {
      const ratings = marks.ratings();
      const feedback = unreadFeedback(timeline, ratings);
      if (feedback.length === 0 || team.signal.aborted) return [];
      const read = { upTo: timeline.since(1).length, ratedUpTo: ratings.at(-1)?.at };
      const proposed = this.proposed().map(({ text }) => text);
      const consult = consultFor(newRun(team.signal), {
        role: 'summary',
        isQuiet: true,
        maxCharacters: MAX_PROPOSALS_CHARACTERS,
      });
      const lessons = await lessonsFrom(feedback, [...(await this.lessons()), ...proposed], consult).catch(
        (error: unknown) => {
          if (team.signal.aborted) return undefined;
          throw error;
        },
      );
      if (lessons) events.record({ type: 'lessons-proposed', ...read, lessons });
      return lessons ?? [];
    });
  }

  async keep(id: string, edited?: string): Promise<void> {
    const { workspace, folder, events } = this.parts;
    const proposal = this.proposal(id);
    const text = oneLine(edited ?? proposal.text);
    if (text === '') throw new Refusal(l10n.t('A lesson needs some text.'));
    folder.requireInPlace();
    await this.writing.runExclusive(() => keepLesson(text, workspace));
    events.record({ type: 'lesson', id, answer: 'kept', text });
  }

  dismiss(id: string): void {
    this.parts.events.record({ type: 'lesson', id, answer: 'dismissed', text: this.proposal(id).text });
  }

  async lessons(): Promise<string[]> {
    return (await keptLessons(await this.parts.project())).map(({ text }) => text);
  }

  remove(text: string): Promise<void> {
    return this.writing.runExclusive(() => {
      this.parts.folder.requireInPlace();
      return removeLesson(oneLine(text), this.parts.workspace);
    });
  }

  async costOfTest(runs?: number): Promise<ExperimentCost> {
    const schedule = await scheduleOf(this.parts.home, runs);
    const twice = (amounts: number[]): number => 2 * amounts.reduce((sum, amount) => sum + amount, 0);
    const costs = schedule.flatMap(({ costUsd }) => costUsd ?? []);
    return {
      goals: [...new Set(schedule)].map(({ goal }) => goal.text),
      replays: 2 * schedule.length,
      ms: twice(schedule.map(({ ms }) => ms)),
      costUsd: costs.length === schedule.length ? twice(costs) : undefined,
    };
  }

  async test({ kind, text }: Variant, runs?: number): Promise<Experiment> {
    const { parts } = this;
    if (!['lesson', 'instructions'].includes(kind) || text.trim() === '')
      throw new Refusal(`An A/B test needs some text, of the kind 'lesson' or 'instructions'.`);
    const variant = { kind, text: kind === 'lesson' ? oneLine(text) : text.trim() };
    const conduct = async (run: Run): Promise<Experiment> => {
      const schedule = await scheduleOf(parts.home, runs);
      parts.events.record({ type: 'experiment-start', variant, replays: 2 * schedule.length });
      const experiment = await runExperiment(variant, schedule, parts, run);
      parts.events.record({ type: 'experiment', ...experiment });
      return experiment;
    };
    // No replay hears what the user says meanwhile, so the main agent does afterwards.
    return valueOf(parts.runner, conduct, (run) => (run.signal.aborted ? { status: 'done' } : carryOn(parts, run)));
  }

  noteFocus(glance: HunkView): void {
    this.parts.marks.note(glance);
  }

  unseen(hunks: string[]): string[] {
    const seen = new Set(this.parts.marks.hunkViews().map(({ hunk }) => hunk));
    return hunks.filter((id) => !seen.has(id));
  }

  /** Resolves when no request for lessons and no change of their file is under way. */
  async settle(): Promise<void> {
    await Promise.all([this.proposing.waitForUnlock(), this.writing.waitForUnlock()]);
  }

  private proposed(): ProposedLesson[] {
    return this.parts.timeline.since(1).flatMap((event) => (event.type === 'lessons-proposed' ? event.lessons : []));
  }

  private proposal(id: string): ProposedLesson {
    const lesson = this.proposed().find((candidate) => candidate.id === id);
    if (!lesson) throw new Refusal(`No lesson ${id} has been proposed in this session.`);
    return lesson;
  }
}
