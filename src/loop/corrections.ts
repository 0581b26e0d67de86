// The corrections that a stuck model gets, and the limits at which the run pauses.
import * as l10n from '@vscode/l10n';
import circlePrompt from '../../prompts/corrections/circle.md';
import cutOffPrompt from '../../prompts/corrections/cut-off.md';
import errorsPrompt from '../../prompts/corrections/errors.md';
import markupPrompt from '../../prompts/corrections/markup.md';
import type { Reply } from '../model/provider.js';
import type { Correction, Events } from '../protocol/events/events.js';
import type { RunOutcome } from '../protocol/run.js';
import { fill } from '../text/template.js';
import { ADVICE } from '../tools/failures.js';
import { toolCalledInText } from './markup-call.js';
import type { StallDetector } from './stall-detector.js';

const ERRORS_TO_REFLECT = 3;
const FAILED_TURNS_TO_PAUSE = 9;
const WAITING_TURNS_TO_PAUSE = 9;
const STALE_TURNS_TO_NUDGE = 3;
const STALE_TURNS_TO_PAUSE = 6;
const UNFINISHED_REPLIES_TO_PAUSE = 3;

/** A reply without calls is the model's answer, unless it is a call gone wrong or was cut off. */
export function isAnswer(reply: Reply, tools: string[]): boolean {
  return reply.calls.length === 0 && !flawOf(reply, tools);
}

/** After a turn, sends the model a correction if that may help, or returns the outcome that pauses the run. */
export function correct(
  reply: Reply,
  tools: string[],
  stallDetector: StallDetector,
  events: Events,
): RunOutcome | undefined {
  const { errors, failedTurns, waitingTurns, staleTurns, errorsAnswered, repliesWithoutCall } = stallDetector;
  const say = (correction: Correction, text: string): undefined => {
    events.record({ type: 'note', text: text.trim(), correction });
  };

  const flaw = reply.calls.length === 0 && flawOf(reply, tools);
  if (flaw)
    return repliesWithoutCall + 1 < UNFINISHED_REPLIES_TO_PAUSE
      ? say(flaw.correction, flaw.prompt)
      : stalled(flaw.reason);
  if (failedTurns >= FAILED_TURNS_TO_PAUSE)
    return stalled(l10n.t('Every call in the last {0} turns failed or was denied.', failedTurns));
  if (waitingTurns >= WAITING_TURNS_TO_PAUSE)
    return stalled(l10n.t('For {0} turns the model has only tried changes that are not allowed yet.', waitingTurns));
  if (staleTurns >= STALE_TURNS_TO_PAUSE)
    return stalled(l10n.t('The model is going in circles: it repeats calls and gets the same results.'));
  if (errors.length - errorsAnswered >= ERRORS_TO_REFLECT) {
    const advice = [...new Set(errors)].map((errorKind) => ADVICE[errorKind]).join('\n');
    return say('errors', fill(errorsPrompt, { count: errors.length, advice }));
  }
  return staleTurns === STALE_TURNS_TO_NUDGE ? say('circle', circlePrompt) : undefined;
}

function flawOf(
  { text, reasoning = '', isCutOff }: Reply,
  tools: string[],
): { correction: Correction; prompt: string; reason: string } | undefined {
  if (isCutOff)
    return {
      correction: 'cut-off',
      prompt: cutOffPrompt,
      reason: l10n.t("The model's replies keep reaching its token limit."),
    };
  const tool = toolCalledInText(text.trim() || reasoning, tools);
  if (!tool) return undefined;
  const reason = l10n.t(
    'The model writes its tool calls as text. Its server may need tool calling turned on, as by --jinja for llama.cpp.',
  );
  return { correction: 'markup', prompt: fill(markupPrompt, { tool }), reason };
}

function stalled(reason: string): RunOutcome {
  return { status: 'paused', cause: 'stalled', reason };
}
