import type * as vscode from 'vscode';
import type { LoggedEvent } from '../../protocol/events/events.js';
import type { AnswerEvidence } from '../../protocol/events/verdicts.js';
import type { Rateable } from '../../protocol/page.js';
import type { AgentSession } from '../../session/types.js';
import { gradeAnswer } from '../../verify/answer-verdict.js';
import { answerSettings } from '../chat/run-settings.js';

/** What the user can rate in a chat, as a fold over its events, and how they have. */
export class RatingPrompt {
  private subject: { seq: number; isAnswer: boolean; evidence?: AnswerEvidence } | undefined;
  private stars = new Map<number, number>();
  private run = { start: 0, hasChanged: false };

  constructor(
    private readonly session: AgentSession,
    private readonly folder: vscode.Uri,
  ) {
    this.reload();
  }

  get rateable(): Rateable | undefined {
    if (!this.subject) return undefined;
    const { seq, isAnswer, evidence } = this.subject;
    const stars = this.stars.get(seq);
    const verdict = evidence && gradeAnswer(evidence, answerSettings(this.folder), stars);
    return {
      seq,
      isAnswer,
      stars,
      verdict: verdict && { ...verdict, isLonger: verdict.improvements.includes('length') },
    };
  }

  rate(seq: number, stars: number): void {
    this.session.memory.rate(seq, stars);
    this.reload();
  }

  reload(): void {
    this.stars = new Map(this.session.memory.ratings().map(({ seq, stars }) => [seq, stars]));
  }

  apply(event: LoggedEvent): void {
    const { type, seq } = event;
    if (type === 'run-start') this.run = { start: seq, hasChanged: false };
    if (type === 'change') this.run.hasChanged = true;
    if (type === 'task' || type === 'experiment-start' || (type === 'goal-start' && !event.origin)) this.reset();
    if (type === 'reply' && event.text.trim() && event.calls.length === 0 && !event.cut)
      this.subject = { seq, isAnswer: !this.run.hasChanged };
    // A verdict is rated through the reply that ended the work, if its run has one.
    if (type === 'verdict')
      this.subject = {
        seq: this.subject && this.subject.seq > this.run.start ? this.subject.seq : seq,
        isAnswer: false,
      };
    if (type === 'answer-verdict' && this.subject?.seq === event.reply) this.subject.evidence = event.evidence;
  }

  reset(): void {
    this.subject = undefined;
  }
}
