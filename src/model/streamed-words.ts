import type { Reply, StreamOptions } from './provider.js';

/** Collects a reply's text and reasoning, and passes each piece on as it comes. */
export class StreamedWords {
  readonly soFar: Pick<Reply, 'text' | 'reasoning'> = { text: '' };

  constructor(private readonly options: StreamOptions) {}

  say(piece: string): void {
    this.soFar.text += piece;
    if (piece) this.options.onText(piece);
  }

  think(piece: string): void {
    if (!piece) return;
    this.soFar.reasoning = (this.soFar.reasoning ?? '') + piece;
    this.options.onReasoning?.(piece);
  }
}
