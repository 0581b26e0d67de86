// Finding out whether a new answer beats an old one.

import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import improvePrompt from '../../prompts/agents/improve.md';
import rivalPrompt from '../../prompts/agents/rival.md';
import { Refusal } from '../base/errors.js';
import type { Agent } from '../goal/agent.js';
import { createConsult, type ConsultFor } from '../loop/consult.js';
import { shortened } from '../loop/history.js';
import { Meter } from '../loop/meter.js';
import type { ModelProvider, Reviewer } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import type { Events, LoggedEvent } from '../protocol/events/events.js';
import type { AnswerEvidence, Rank } from '../protocol/events/verdicts.js';
import { newRun, type Run, type RunOutcome } from '../protocol/run.js';
import { fill } from '../text/template.js';
import {
  answerThresholds,
  gradeAnswer,
  measureAnswer,
  type AnswerVerdict,
  type SomeAnswerThresholds,
} from '../verify/answer-verdict.js';
import { opinionIn } from '../verify/opinion.js';
import { adviser } from './adviser.js';
import { reviewBlind } from './blind-review.js';
import { carryOn } from './parent-agent.js';
import { builtInRole } from './roles.js';
import type { Subagents } from './subagent.js';

export const evolutionSchema = z.object({
  query: z.string(),
  oldResponse: z.string(),
  newResponse: z.string(),
  /** The user's rating of the new one. */
  feedback: z.number().min(1).max(5).optional(),
});
export type Evolution = z.infer<typeof evolutionSchema>;

export interface EvolutionOptions {
  /** Its reviewing model gives the opinion, and all but its first model are rivals. Absent, both are skipped. */
  router?: ModelRouter | undefined;
  thresholds?: SomeAnswerThresholds | undefined;
  signal?: AbortSignal | undefined;
}

interface Panel {
  reviewer: Reviewer;
  judge: Reviewer;
  rivals: ModelProvider[];
  rivalTimeoutMs: number;
  consultFor: ConsultFor;
  /** What the answer's author had read. */
  context?: string;
}

const MAX_RIVAL_CHARACTERS = 12_000;
const MAX_CONTEXT_CHARACTERS = 30_000;
const UNLOGGED: Events = { record: () => undefined, show: () => undefined };

export async function verifyEvolution(input: Evolution, options: EvolutionOptions = {}): Promise<AnswerVerdict> {
  const parsed = evolutionSchema.safeParse(input);
  if (!parsed.success) throw new Refusal(`Wrong input:\n${z.prettifyError(parsed.error)}`);
  const { router, signal = new AbortController().signal } = options;
  const thresholds = answerThresholds(options.thresholds);
  const measured = measureAnswer(input.newResponse, input.oldResponse);
  const alone = gradeAnswer(measured, thresholds, input.feedback);
  // No opinion can make up for a required dimension.
  if (!router || alone.dimensions.some(({ isRequired, status }) => isRequired && status === 'fail')) return alone;

  const run = newRun(signal);
  const consultFor = createConsult({
    router,
    meter: new Meter(() => false, UNLOGGED),
    events: UNLOGGED,
    redact: (text) => Promise.resolve(text),
  });
  const asking =
    (role: 'verify' | 'compare'): Reviewer =>
    (text) =>
      consultFor(run)(builtInRole(role).instructions, text);
  const panel = {
    reviewer: asking('verify'),
    judge: asking('compare'),
    rivals: router.comparableModels.slice(1),
    consultFor,
  };
  return gradeAnswer(
    await weigh(input, { ...panel, rivalTimeoutMs: thresholds.rivalTimeoutMs }, run),
    thresholds,
    input.feedback,
  );
}

/** Has the main agent answer its last question again, and logs how the new answer compares. */
export async function improveAnswer(
  request: string | undefined,
  rivalTimeoutMs: number,
  parent: Agent,
  subagents: Subagents,
  run: Run,
): Promise<RunOutcome> {
  const { log, config, consultFor } = parent.context;
  const { timeline, history } = log;
  const old = latestAnswer(timeline.inForce());
  if (!old) throw new Refusal(l10n.t('There is no answer to improve.'));
  const query = latestQuestion(timeline.inForce());
  log.record({ type: 'improve', wish: request });
  log.record({ type: 'note', text: fill(improvePrompt, { wish: request ?? '' }).trim() });
  const outcome = await parent.loop.work(run);
  const better = latestAnswer(timeline.inForce());
  if (outcome.status !== 'done' || !better || better === old) return outcome;

  const read = history.entries.filter(({ isOutput }) => isOutput).map(({ message }) => message.text);
  const panel = {
    reviewer: adviser('verify', run, subagents),
    judge: adviser('compare', run, subagents),
    consultFor,
    rivalTimeoutMs,
    rivals: config.router.comparableModels.filter(({ model }) => model !== better.model),
    context: shortened(read.join('\n\n'), MAX_CONTEXT_CHARACTERS),
  };
  const evidence = await weigh({ query, oldResponse: old.text, newResponse: better.text }, panel, run);
  log.record({ type: 'answer-verdict', reply: better.seq, evidence });
  return carryOn(parent, run);
}

/** With the steers that have shaped it since. */
function latestQuestion(events: LoggedEvent[]): string {
  let words: string[] = [];
  for (const event of events) {
    if (event.type === 'task' || event.type === 'follow-up') words = [event.message];
    if (event.type === 'goal-start' && !event.origin && !event.resumed) words = [event.text];
    if (event.type === 'steer') words.push(event.message);
  }
  return words.join('\n\n');
}

function latestAnswer(events: LoggedEvent[]): Extract<LoggedEvent, { type: 'reply' }> | undefined {
  return events
    .filter((event) => event.type === 'reply')
    .findLast(({ text, calls, cut }) => text.trim() && calls.length === 0 && !cut);
}

async function weigh(evolution: Evolution, panel: Panel, run: Run): Promise<AnswerEvidence> {
  const { query, oldResponse, newResponse } = evolution;
  const [opinion, standing] = await Promise.all([
    panel
      .reviewer(`<task>\n${query}\n</task>\n<old>\n${oldResponse}\n</old>\n<new>\n${newResponse}\n</new>`)
      .then(opinionIn),
    standingAmongRivals(evolution, panel, run),
  ]);
  return { ...measureAnswer(newResponse, oldResponse), opinion, standing };
}

/** A rival that fails or is late is left out. One that is its equal counts as ahead, so that a tie proves nothing. */
async function standingAmongRivals(
  { query, newResponse }: Evolution,
  panel: Panel,
  run: Run,
): Promise<Rank | undefined> {
  // Some versions of Node collect a timeout signal that only `AbortSignal.any` holds, and it never fires.
  const late = new AbortController();
  const limit = setTimeout(() => late.abort(), panel.rivalTimeoutMs);
  const timed = newRun(AbortSignal.any([run.signal, late.signal]), run);
  const question = `<question>\n${query}\n</question>${panel.context ? `\n<read>\n${panel.context}\n</read>` : ''}`;
  const asked = panel.rivals.map((model) =>
    panel
      .consultFor(timed, { model, maxCharacters: MAX_RIVAL_CHARACTERS })(rivalPrompt.trim(), question)
      .catch(() => ''),
  );
  const answers = (await Promise.all(asked)).filter(Boolean);
  clearTimeout(limit);
  run.signal.throwIfAborted();
  const [own, ...others] = (await reviewBlind(query, [newResponse, ...answers], panel.judge))?.places ?? [];
  return own === undefined
    ? undefined
    : { place: 1 + others.filter((place) => place <= own).length, of: 1 + others.length };
}
