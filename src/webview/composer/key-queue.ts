import type { Completion } from '../../protocol/page/messages.js';

/** An Enter or a Tab. Its positions are in the unsent text. */
export interface Press {
  /** The word before the caret, or nothing. */
  word: string;
  caret: number;
  /** The option that the key takes, if any. It may have yet to arrive. */
  option: Completion | undefined | Promise<Completion | undefined>;
  /** What the key does if it takes no option. Absent for Tab. */
  sends?: 'steer' | 'follow-up' | undefined;
}

export interface KeyTarget {
  unsent(): string;
  take(option: Completion, start: number, end: number): void;
  send(whileRunning: 'steer' | 'follow-up', length: number): boolean;
}

/** Carries out keys in order, each on the text that it was pressed on, even if the user types on while options arrive. */
export class KeyQueue {
  private readonly waiting: (Press & { text: string })[] = [];

  constructor(private readonly target: () => KeyTarget) {}

  async add(press: Press): Promise<void> {
    this.waiting.push({ ...press, text: this.target().unsent() });
    if (this.waiting.length > 1) return;
    for (let next = this.waiting[0]; next; next = this.waiting[0]) {
      const option = next.option instanceof Promise ? await next.option : next.option;
      this.waiting.shift();
      this.carryOut(next, option);
    }
  }

  private carryOut({ word, caret, text, sends }: Press & { text: string }, option: Completion | undefined): void {
    const target = this.target();
    const unsent = target.unsent();
    // The user has deleted or changed what the key was pressed on.
    if (!unsent.startsWith(text.slice(0, caret)) || !unsent.endsWith(text.slice(caret))) return;
    if (option) {
      target.take(option, caret - word.length, caret);
      this.replaceInLater(caret - word.length, caret, `${option.insert} `);
    } else if (sends) {
      const length = caret === text.length ? caret : unsent.length;
      if (target.send(sends, length)) this.replaceInLater(0, length, '');
    }
  }

  private replaceInLater(start: number, end: number, text: string): void {
    for (const later of this.waiting) {
      // Its options were for a word that has since been completed or sent.
      if (later.caret - later.word.length < end) later.option = undefined;
      later.text = later.text.slice(0, start) + text + later.text.slice(end);
      later.caret = Math.max(0, later.caret + text.length - (end - start));
    }
  }
}
