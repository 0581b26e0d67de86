import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Mutex } from 'async-mutex';
import type { AgentLog } from '../loop/agent-log.js';
import type { Answer, Question } from '../protocol/questions.js';
import type { Approval, UserPrompts } from '../tools/approvals.js';
import type { KeepWaiting } from '../verify/check/check.js';

/** With nobody there to answer, a check that hangs must still end. */
const WAIT_FOR_ANSWER_MS = 30_000;

/** Asks the user through the state: a question stands in `state.question` until an 'answer' command closes it. */
export class Questions {
  private readonly turn = new Mutex();
  private resolve: ((answer: Answer) => void) | undefined;

  readonly prompts: UserPrompts = {
    approve: async (request, over) => approvalOf(await this.ask(request, over)),
    approveHandoff: async (request, over) => approvalOf(await this.ask(request, over)),
    trust: async (request, over) => isYes(await this.ask({ kind: 'trust', ...request }, over)),
    ask: async (question, over) => {
      const answer = await this.ask({ kind: 'ask', ...question }, over);
      return typeof answer === 'object' && 'text' in answer ? answer.text : '';
    },
  };

  readonly keepWaiting: KeepWaiting = async (check, over) => {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), WAIT_FOR_ANSWER_MS);
    const answer = this.ask({ kind: 'wait', ...check }, AbortSignal.any([over, late.signal]));
    return isYes(await answer.finally(() => clearTimeout(timer)));
  };

  constructor(private readonly log: AgentLog) {}

  /** False if that question is not the open one. */
  answer(id: string, answer: Answer): boolean {
    if (this.log.state.question?.id !== id) return false;
    this.resolve?.(answer);
    this.log.show({ type: 'question-closed' });
    return true;
  }

  /** The answer is no as soon as `over` aborts, also while the question waits behind another. */
  private ask(question: Question, over: AbortSignal): Promise<Answer> {
    const id = randomUUID();
    const answered = this.turn.runExclusive(() => {
      if (over.aborted) return 'no';
      const answer = new Promise<Answer>((resolve) => (this.resolve = resolve));
      this.log.show({ type: 'question', id, ...question });
      return answer;
    });
    const givenUp = once(over, 'abort').then((): Answer => {
      this.answer(id, 'no');
      return 'no';
    });
    return over.aborted ? Promise.resolve('no') : Promise.race([answered, givenUp]);
  }
}

function isYes(answer: Answer): boolean {
  return typeof answer === 'string' && answer !== 'no';
}

function approvalOf(answer: Answer): Approval {
  if (typeof answer === 'object') return 'text' in answer ? { feedback: answer.text } : answer;
  return answer === 'once' || (answer !== 'no' && answer);
}
