const OPEN = '<think>';
const CLOSE = '</think>';

/** Splits streamed text into reasoning and answer, for servers that leave a leading think block in the text. */
export class ThinkTags {
  private place: 'start' | 'inside' | 'after' | 'answer' = 'start';
  /** Text that may turn out to be part of a tag. */
  private held = '';

  constructor(
    private readonly onText: (text: string) => void,
    private readonly onReasoning: (text: string) => void,
  ) {}

  add(piece: string): void {
    let text = this.held + piece;
    this.held = '';
    if (this.place === 'start') {
      const start = text.trimStart();
      if (start.length < OPEN.length && OPEN.startsWith(start)) return void (this.held = text);
      this.place = start.startsWith(OPEN) ? 'inside' : 'answer';
      if (this.place === 'inside') text = start.slice(OPEN.length);
    }
    if (this.place === 'inside') {
      const close = text.indexOf(CLOSE);
      const sure = close >= 0 ? close : Math.max(0, text.length - CLOSE.length);
      this.onReasoning(text.slice(0, sure));
      if (close < 0) return void (this.held = text.slice(sure));
      text = text.slice(close + CLOSE.length);
      this.place = 'after';
    }
    if (this.place === 'after') text = text.trimStart();
    if (text === '') return;
    this.place = 'answer';
    this.onText(text);
  }

  end(): void {
    (this.place === 'inside' ? this.onReasoning : this.onText)(this.held);
    this.held = '';
  }
}
