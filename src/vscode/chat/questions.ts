import type { Answer, OpenQuestion, PlanEdit, Question } from '../../protocol/page.js';
import type { SessionConfig } from '../../session/types.js';
import { abridged } from '../../text/abridge.js';
import type { Approval, ApprovalRequest, Approve } from '../../tools/approvals.js';
import { answerToPlan, keyOfPlan, type PlanEditStore } from './plan-edits.js';

/** With nobody there to answer, a check that hangs must still end. */
const WAIT_FOR_ANSWER_MS = 30_000;
const MAX_SCRIPTS_NAMED = 8;

/** What a run waits for the user to say. There is one question at a time. */
export class Questions {
  private pending: { question: OpenQuestion; resolve: (answer: Answer) => void } | undefined;
  private count = 0;
  private planEdits: PlanEditStore | undefined;

  constructor(private readonly onChange: () => void) {}

  get open(): OpenQuestion | undefined {
    return this.pending?.question;
  }

  /** A session's ways of asking. */
  callbacks(): Pick<SessionConfig, 'approve' | 'approveHandoff' | 'trust' | 'ask' | 'keepWaiting'> {
    const approve: Approve = async (request) => approvalOf(await this.put(questionOn(request), request));
    return {
      approve,
      approveHandoff: approve,
      trust: async ({ file, server, content, scripts }) =>
        (await this.put({ kind: 'trust', file, server, content, scripts: abridged(scripts, MAX_SCRIPTS_NAMED) })) ===
        'once',
      ask: async ({ text, options = [] }) => {
        const answer = await this.put({ kind: 'ask', text, options });
        return typeof answer === 'object' && 'text' in answer ? answer.text : '';
      },
      keepWaiting: async ({ command, limitMs }, over) => {
        const answer = this.put({ kind: 'wait', command, seconds: limitMs / 1000 });
        const id = this.count;
        const giveUp = (): void => this.answer(id, 'no');
        const timer = setTimeout(giveUp, WAIT_FOR_ANSWER_MS);
        over.addEventListener('abort', giveUp);
        return (await answer.finally(() => clearTimeout(timer))) === 'once';
      },
    };
  }

  /** An answer counts only for the question that it was given to. */
  answer(id: number, answer: Answer): void {
    if (this.pending?.question.id !== id) return;
    if (this.pending.question.kind === 'plan') this.planEdits?.set(undefined);
    this.pending.resolve(answer);
    this.drop();
  }

  /** Whether typed words are taken as the answer. They approve a plan or send it back, and never approve a command. */
  answerInWords(text: string): boolean {
    const { open } = this;
    if (open?.kind !== 'ask' && open?.kind !== 'plan') return false;
    const answer = open.kind === 'plan' ? answerToPlan(text, open) : { text };
    if (answer) this.answer(open.id, answer);
    return answer !== undefined;
  }

  keepPlanEditsIn(store: PlanEditStore): void {
    this.planEdits = store;
  }

  /** Follows the editor of the plan that waits. With no `edit`, the user has closed it. */
  editPlan(id: number, edit: PlanEdit | undefined): void {
    const { open } = this;
    if (open?.id !== id || open.kind !== 'plan') return;
    open.edit = edit;
    this.planEdits?.set(edit && { key: keyOfPlan(open), edit });
  }

  drop(): void {
    this.pending = undefined;
    this.onChange();
  }

  private put(question: Question, { callId, agent }: Partial<ApprovalRequest> = {}): Promise<Answer> {
    const kept = this.planEdits?.get();
    if (question.kind === 'plan' && kept?.key === keyOfPlan(question)) question.edit = kept.edit;
    return new Promise((resolve) => {
      this.pending = { question: { ...question, id: ++this.count, callId, agent }, resolve };
      this.onChange();
    });
  }
}

function questionOn(request: ApprovalRequest): Question {
  const { subject, action, plan, risk, reason, lack, why } = request;
  const { destinations, hasSecrets, hasLogins, isPublished } = request;
  const about = { subject, risk, reason, lack, why, destinations, hasSecrets, hasLogins, isPublished };
  if (plan) return { kind: 'plan', ...plan };
  switch (action?.kind) {
    case 'handoff':
      return { kind: 'handoff', ...about };
    case 'fetch':
      return { kind: 'fetch', ...about, scope: new URL(action.url).host };
    case 'mcp':
      return { kind: 'mcp', ...about, scope: [action.server, action.tool].join('/') };
    default: {
      const port = action?.kind === 'command' && reason === 'service' ? action.port : undefined;
      return { kind: action?.kind === 'check' ? 'check' : 'command', ...about, scope: port?.toString() };
    }
  }
}

function approvalOf(answer: Answer): Approval {
  if (typeof answer === 'object') return 'text' in answer ? { feedback: answer.text } : answer;
  return answer === 'once' || (answer !== 'no' && answer);
}
