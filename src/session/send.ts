// Decides what a message of the user's is, from the state at the moment when it arrives.
import type { Agent } from '../goal/agent.js';
import { answerToPlan } from '../goal/plan-answer.js';
import type { CommandOf } from '../protocol/commands.js';
import type { PlanEdit } from '../protocol/events/plan.js';
import type { Answer, OpenQuestion } from '../protocol/questions.js';
import { isRunning } from '../protocol/state/state.js';
import { modeOfNextTask } from '../protocol/state/task.js';
import type { RunResult } from '../runtime/runner.js';
import { ANSWER_EVENTS } from './logged-messages.js';
import type { Dispatcher, Sent } from './types.js';

const MORE_ATTEMPTS = /^(?:try |再试 ?)?([1-9]\d?) ?(?:more(?: attempts?| times?| tries)?|次)[.。]?$/i;

/** Resolves once the log has the message, and rejects if the log refuses it. */
export async function send(message: CommandOf<'send'>, session: Dispatcher, agent: Agent): Promise<Sent> {
  // These runs would only hand the message back, so the message belongs to what comes next.
  if (agent.runner.isEnding || session.state.transcript.isCompacting) {
    const { text, mode, attachments } = message;
    const late = await agent.inbox.queueUntil(agent.runner.over, { message: text, mode, attachments });
    if (!late) return { as: 'follow-up', isLogged: true };
    const edited = { text: late.message, mode: late.mode, attachments: late.attachments };
    return send({ ...message, ...edited }, session, agent);
  }
  if (isRunning(session.state)) return sendToRun(message, session, agent);

  const { text, attachments, defaultMode } = message;
  const { task, goal, lastSeq: since } = session.state;
  const chosen = message.mode ?? (defaultMode === 'auto' ? undefined : defaultMode);
  if (!goal.isBlocked) {
    const finished = session.dispatch({ type: 'task', text, mode: modeOfNextTask(task, chosen), attachments });
    return started('task', finished, session.whenLogged(['task'], { since, attachments }));
  }

  const count = MORE_ATTEMPTS.exec(text)?.[1];
  if (count === undefined || attachments?.length) session.dispatch({ type: 'steer', text, mode: chosen, attachments });
  const finished = session.dispatch({ type: 'continue', maxAttempts: count === undefined ? undefined : Number(count) });
  const isLogged = session.whenLogged(['queued', 'run-start'], { since });
  return started(count === undefined ? 'steer' : 'continue', finished, isLogged);
}

async function sendToRun(message: CommandOf<'send'>, session: Dispatcher, agent: Agent): Promise<Sent> {
  const { text, focus, mode, defaultMode = 'auto', attachments = [], planEdit } = message;
  if (message.whileRunning === 'follow-up') {
    session.dispatch({ type: 'follow-up', text, mode: mode ?? defaultMode, attachments });
    return { as: 'follow-up', isLogged: true };
  }

  const { question, lastSeq: since } = session.state;
  const answer = question && answerInWords(text, question, planEdit);
  // An answer is words alone, so a message with anything more goes as a steer too.
  const isSteer = !answer || mode !== undefined || attachments.length > 0;
  if (isSteer) session.dispatch({ type: 'steer', text, focus, mode, attachments });
  const isAgreement = answer !== undefined && !(typeof answer === 'object' && 'text' in answer);
  if (isAgreement && !isSteer) agent.context.log.record({ type: 'plan-agreed', text });
  if (answer) session.dispatch({ type: 'answer', id: question.id, answer });
  if (isSteer) return { as: 'steer', isLogged: true };
  return { as: 'answer', isLogged: await session.whenLogged(ANSWER_EVENTS, { since }) };
}

/** Typed words answer the model's question, and approve a plan or send it back. They never approve a command. */
function answerInWords(text: string, question: OpenQuestion, planEdit: PlanEdit | undefined): Answer | undefined {
  if (question.kind === 'ask') return { text };
  return question.kind === 'plan' && question.plan ? answerToPlan(text, question.plan, planEdit) : undefined;
}

async function started(as: Sent['as'], finished: Promise<RunResult>, logged: Promise<boolean>): Promise<Sent> {
  // A caller need not wait for the run, so its failure must not count as unhandled.
  finished.catch(() => undefined);
  const isLogged = await logged;
  if (!isLogged) await finished;
  return { as, isLogged, finished };
}
