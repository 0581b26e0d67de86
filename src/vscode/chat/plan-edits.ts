import { keyOfPlan, type PlanEdit } from '../../protocol/events/plan.js';
import type { AgentSession } from '../../session/types.js';
import type { ChatStorage } from './chat-storage.js';

/** The user's unsent edit of the plan that waits for an answer. It outlasts a reload. */
export class PlanEdits {
  constructor(
    private readonly session: AgentSession,
    private readonly memory: Pick<ChatStorage, 'get' | 'set'>,
  ) {
    session.subscribe((event) => event.type === 'plan' && this.keep(undefined));
  }

  get current(): PlanEdit | undefined {
    const kept = this.memory.get<KeptEdit | undefined>('plan', undefined, this.session.runId);
    return kept && kept.key === this.keyOfOpenPlan ? kept.edit : undefined;
  }

  /** Follows the editor of the question with this id. With no `edit`, the user has closed that editor. */
  set(id: string, edit: PlanEdit | undefined): void {
    const key = this.keyOfOpenPlan;
    if (key !== undefined && this.session.state.question?.id === id) this.keep(edit && { key, edit });
  }

  private get keyOfOpenPlan(): string | undefined {
    const { question } = this.session.state;
    return question?.kind === 'plan' && question.plan ? keyOfPlan(question.plan) : undefined;
  }

  private keep(kept: KeptEdit | undefined): void {
    this.memory.set('plan', kept, this.session.runId);
  }
}

interface KeptEdit {
  /** The key of the plan that was edited. */
  key: string;
  edit: PlanEdit;
}
