// Statistics on a workspace's sessions. They are folded from the logs, and never leave the machine.

import fs from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../base/errors.js';
import { groupBy } from '../base/group-by.js';
import type { FileFocus, Insights, LessonInsight, ModelInsight } from '../protocol/insights.js';
import { cachedFold } from '../store/cached-fold.js';
import type { Home } from '../store/home.js';
import { Ratings, type HunkView } from '../store/ratings.js';
import { statsIn, statsSchema, type SessionStats } from './session-stats.js';

const CACHE = 'insights.json';

/** `kept` are the lessons that the project's file holds now. */
export async function insightsOf(home: Home, kept: string[]): Promise<Insights> {
  const stats = await statsOf(home);
  const lessons = lessonsOf(stats, new Set(kept));
  const ineffective = lessons.filter(
    ({ kind, experiment }) =>
      kind === 'lesson' && (experiment?.outcome === 'harmful' || experiment?.outcome === 'inconclusive'),
  );
  return {
    models: modelsOf(stats),
    comparisons: stats.comparisons,
    lessons,
    ineffective: { found: ineffective.length, stopped: ineffective.filter(({ text }) => !kept.includes(text)).length },
    focus: focusOf(home),
  };
}

/** The mean of a model's win rate and its share of hunks accepted. Each starts at a half, so that one result does not decide. */
export async function modelScoresOf(home: Home): Promise<Map<string, number>> {
  const smoothed = (hits: number, tries: number): number => (hits + 1) / (tries + 2);
  return new Map(
    modelsOf(await statsOf(home)).map(({ model, contests, hunks }) => [
      model,
      (smoothed(contests.won, contests.entered) + smoothed(hunks.accepted, hunks.decided)) / 2,
    ]),
  );
}

/** Ratings and focus are deleted. The logs are the audit trail and stay, but nothing in them so far counts again. */
export function eraseInsights(home: Home): void {
  fs.writeFileSync(home.insightsCutOff, new Date().toISOString(), { mode: 0o600 });
  for (const folder of home.runIds.map((runId) => home.session(runId))) {
    fs.rmSync(path.join(folder, CACHE), { force: true });
    new Ratings(folder).erase();
  }
}

/** A session that cannot be read adds nothing. */
async function statsOf(home: Home): Promise<SessionStats> {
  const since = unlessMissing(() => fs.readFileSync(home.insightsCutOff, 'utf8')) ?? '';
  const sessions: SessionStats[] = [];
  for (const runId of home.runIds) {
    const stats = await cachedFold(path.join(home.session(runId), CACHE), statsSchema, (events) =>
      statsIn(events, since),
    ).catch(() => undefined);
    if (stats) sessions.push(stats);
  }
  // A fork shares records with its origin. The longer copy wins, since it also has the user's later answer.
  const merged = <T extends { id: string; at: string }>(pick: (stats: SessionStats) => T[]): T[] => {
    const all = sessions.flatMap(pick).map((record) => ({ record, size: JSON.stringify(record).length }));
    const distinct = new Map(all.sort((a, b) => a.size - b.size).map(({ record }) => [record.id, record]));
    return [...distinct.values()].filter(({ at }) => at > since).sort((a, b) => b.at.localeCompare(a.at));
  };
  return {
    usage: merged(({ usage }) => usage),
    decisions: merged(({ decisions }) => decisions),
    comparisons: merged(({ comparisons }) => comparisons),
    lessons: merged(({ lessons }) => lessons),
    experiments: merged(({ experiments }) => experiments),
  };
}

function modelsOf({ usage, decisions, comparisons }: SessionStats): ModelInsight[] {
  const contests = comparisons.filter(isDecidedComparison);
  const names = new Set(
    [...usage, ...decisions, ...contests.flatMap(({ attempts }) => attempts)].map(({ model }) => model),
  );
  const models = [...names].map((model): ModelInsight => {
    const isOwn = (record: { model: string }): boolean => record.model === model;
    const used = usage.filter(isOwn);
    const decided = decisions.filter(isOwn);
    const accepted = decided.filter(({ isAccepted }) => isAccepted);
    const latencies = used.flatMap(({ latenciesMs }) => latenciesMs).sort((a, b) => a - b);
    // An attempt that the user stopped is not a loss.
    const entered = contests.filter(({ attempts }) =>
      attempts.some((attempt) => isOwn(attempt) && attempt.outcome !== 'stopped'),
    );
    // The user's choice overrules the ranking.
    const won = entered.filter(({ attempts, winner, usersChoice = winner }) =>
      attempts.filter(isOwn).some(({ id }) => id === usersChoice),
    );
    return {
      model,
      requests: sum(used, 'requests'),
      latencyMs: latencies[Math.floor(latencies.length / 2)],
      costUsd: sum(used, 'unpriced') === 0 ? sum(used, 'costUsd') : undefined,
      contests: { entered: entered.length, won: won.length },
      hunks: { decided: sum(decided, 'hunks'), accepted: sum(accepted, 'hunks') },
    };
  });
  return models.sort((a, b) => b.requests - a.requests);
}

/** Nobody wins or loses a comparison in which no attempt can win, or one that was stopped before anything was chosen. */
function isDecidedComparison({ attempts, winner, usersChoice = winner }: SessionStats['comparisons'][number]): boolean {
  const isDecided = usersChoice !== undefined && attempts.some(({ canWin }) => canWin);
  return isDecided && new Set(attempts.map(({ model }) => model)).size > 1;
}

function lessonsOf({ lessons, experiments }: SessionStats, kept: Set<string>): LessonInsight[] {
  const tests = experiments.map(({ experiment }) => experiment);
  const texts = new Set([...lessons.map(({ text }) => text), ...tests.map(({ variant }) => variant.text), ...kept]);
  return [...texts].map((text) => {
    const own = tests.filter(({ variant }) => variant.text === text);
    // An experiment with too few runs does not replace an earlier one that reached a result.
    const experiment = own.find(({ outcome }) => outcome !== 'too-few') ?? own[0];
    const proposal = lessons.find((lesson) => lesson.text === text);
    const unkept = !proposal ? 'tested' : proposal.answer === 'kept' ? 'removed' : (proposal.answer ?? 'proposed');
    const status = !kept.has(text) ? unkept : experiment?.outcome === 'harmful' ? 'flagged' : 'kept';
    return { kind: experiment?.variant.kind ?? 'lesson', text, problem: proposal?.problem, status, experiment };
  });
}

function focusOf(home: Home): FileFocus[] {
  const noted = home.runIds.flatMap((runId) => new Ratings(home.session(runId)).hunkViews());
  const distinct = new Map(noted.map((view) => [view.id, view]));
  const countHunks = (views: HunkView[]): number => new Set(views.map(({ hunk }) => hunk)).size;
  const files = [...groupBy(distinct.values(), (view) => view.path)].map(([file, views]) => ({
    path: file,
    hunks: countHunks(views),
    clicked: countHunks(views.filter(({ isClicked }) => isClicked)),
    ms: sum(views, 'ms'),
  }));
  return files.sort((a, b) => b.ms - a.ms);
}

function sum<Key extends string>(items: Record<Key, number>[], key: Key): number {
  return items.reduce((total, item) => total + item[key], 0);
}
