// Lessons on their way into a prompt, and the A/B tests that they are put to.

import * as l10n from '@vscode/l10n';
import { replay } from '../agents/replay.js';
import type { Staff, SubagentOptions } from '../agents/subagent.js';
import { Refusal } from '../base/errors.js';
import type { Policy } from '../guard/policy.js';
import type { ProjectFiles } from '../loop/prompt/project-files.js';
import { limitReached, type Run } from '../loop/run.js';
import { concluded } from '../memory/experiment.js';
import { lessonsIn, type Lesson } from '../memory/lessons-file.js';
import { recordedGoals, startOf, type RecordedGoal } from '../memory/recorded-goals.js';
import { DEFAULT_LESSON_TOKENS, relevantLessons } from '../memory/relevance.js';
import type { Experiment, Replay, Variant } from '../protocol/events/learning.js';
import { LESSONS_FILE } from '../store/home.js';
import type { Home } from '../store/home.js';
import type { SessionConfig } from './types.js';

const MAX_GOALS = 6;
const MAX_RUNS = 50;

export async function keptLessons(project: ProjectFiles): Promise<Lesson[]> {
  return lessonsIn((await project.text(LESSONS_FILE)) ?? '');
}

/** The two sides of an A/B test get the same lessons, but for the one that is tested. */
export async function lessonsFor(
  project: ProjectFiles,
  topic: string,
  { lessonTokens = DEFAULT_LESSON_TOKENS }: Pick<SessionConfig, 'lessonTokens'>,
  variant?: SubagentOptions['variant'],
): Promise<string[]> {
  const tested = variant?.kind === 'lesson' ? variant : undefined;
  const others = (await keptLessons(project)).filter(({ text }) => text !== tested?.text);
  return [...(await relevantLessons(others, topic, lessonTokens)), ...(tested?.isPresent ? [tested.text] : [])];
}

/** The goal of each pair of replays. The latest goals take turns. */
export async function scheduleOf(home: Home, runs = MAX_GOALS): Promise<RecordedGoal[]> {
  if (!Number.isInteger(runs) || runs < 1 || runs > MAX_RUNS)
    throw new Refusal(`An A/B test has from 1 to ${MAX_RUNS} runs a side, and not ${runs}.`);
  const goals = (await recordedGoals(home)).slice(0, MAX_GOALS);
  if (goals.length === 0)
    throw new Refusal(
      l10n.t('An A/B test replays your goals, and none has been recorded here. Run one with /goal first.'),
    );
  return Array.from({ length: runs }, (_, index) => goals[index % goals.length] ?? []).flat();
}

/** One replay at a time, and each side first in turn. A stop or the budget ends it with what has been counted. */
export async function runExperiment(
  variant: Variant,
  schedule: RecordedGoal[],
  parts: Staff & { home: Home; policy: () => Policy },
  run: Run,
): Promise<Experiment> {
  const sides: Record<'with' | 'without', (Replay | undefined)[]> = { with: [], without: [] };
  const isOver = (): boolean =>
    run.signal.aborted || limitReached(run, Infinity, parts.router.budgetUsd, parts.policy().maxCostUsd) !== undefined;
  for (const [index, recorded] of schedule.entries()) {
    if (isOver()) break;
    const ground = await startOf(recorded, parts.home).catch((error: unknown) => {
      if (error instanceof Refusal) return undefined;
      throw error;
    });
    for (const isPresent of index % 2 === 0 ? [false, true] : [true, false]) {
      if (isOver()) break;
      const ordinal = { place: sides.with.length + sides.without.length + 1, count: 2 * schedule.length };
      const replayed =
        ground &&
        (await replay({ goal: recorded.goal, ground, ordinal, variant: { ...variant, isPresent } }, parts, run));
      sides[isPresent ? 'with' : 'without'].push(replayed);
    }
  }
  return concluded(variant, sides);
}
