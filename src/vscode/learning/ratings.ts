import type * as vscode from 'vscode';
import type { Rateable } from '../../protocol/page/status.js';
import type { AgentSession } from '../../session/types.js';
import { gradeAnswer } from '../../verify/answer-verdict.js';
import { answerSettings } from '../chat/run-settings.js';

/** What the user can rate in a chat, and how they have rated it. */
export class RatingPrompt {
  private stars = new Map<number, number>();

  constructor(
    private readonly session: AgentSession,
    private readonly folder: vscode.Uri,
  ) {
    this.reload();
  }

  get rateable(): Rateable | undefined {
    const { rateable } = this.session.state.result;
    if (!rateable) return undefined;
    const { seq, isAnswer, evidence } = rateable;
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
}
