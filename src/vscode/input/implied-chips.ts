import type { SessionKey } from '../../protocol/page/status.js';
import { covers, withoutRepeats, type Chip, type FoundChips } from './chip.js';
import { hasMention } from './mention-syntax.js';

/** What the input box had for a message, besides the chips that the user added. */
export interface Implied {
  fromEditor: Chip[];
  /** The ids of chips that are not to be sent. */
  dismissed: string[];
}

/**
 * The chips that follow from the typed text and from what the editor shows. One that is removed stays away until its
 * mention is typed again, or until the editor shows something else. So does one from the editor that the chat has got.
 */
export class ImpliedChips {
  /** Words that answer a question go without the editor's chips. */
  isAnswering = false;
  private fromEditor: Chip[] = [];
  private typed: FoundChips = { chips: [], unknown: [] };
  private readonly dismissed = new Map<SessionKey, string[]>();

  /** The `added` chips, and then the implied ones. `text` may be newer than what `setTyped` was given. */
  with(added: Chip[], text: string, chat: SessionKey): FoundChips {
    const { fromEditor, dismissed } = this.of(chat);
    const implied = [...this.typed.chips.filter(({ id }) => text.includes(id)), ...fromEditor];
    return {
      chips: withoutRepeats([...added, ...implied.filter(({ id }) => !dismissed.includes(id))]),
      unknown: this.typed.unknown.filter(({ word }) => text.includes(word)),
    };
  }

  of(chat: SessionKey): Implied {
    return { fromEditor: this.isAnswering ? [] : this.fromEditor, dismissed: this.dismissedIn(chat) };
  }

  setTyped(typed: FoundChips): void {
    this.typed = typed;
  }

  setFromEditor(chips: Chip[]): void {
    const gone = this.fromEditor.filter(({ id }) => !chips.some((chip) => chip.id === id));
    for (const chat of this.dismissed.keys()) this.allow(gone, chat);
    this.fromEditor = chips;
  }

  /** Forgets the removal of mentions that the text has lost. */
  afterTyping(text: string, chat: SessionKey): void {
    const isKept = (id: string): boolean =>
      id.startsWith('@') ? hasMention(text, id) : !id.startsWith('/') || text.includes(id);
    this.dismissed.set(chat, this.dismissedIn(chat).filter(isKept));
  }

  /** No chip for the same thing takes the place of one that is removed. */
  remove(chip: Chip, chat: SessionKey): void {
    const covered = [...this.typed.chips, ...this.fromEditor].filter((other) => covers(chip, other));
    this.dismiss([...covered, ...(chip.mention === undefined ? [] : [{ id: chip.mention }])], chat);
  }

  dismiss(chips: Pick<Chip, 'id'>[], chat: SessionKey): void {
    this.dismissed.set(chat, [...new Set([...this.dismissedIn(chat), ...chips.map(({ id }) => id)])]);
  }

  allow(chips: Chip[], chat: SessionKey): void {
    const isAllowed = (id: string): boolean => chips.some((chip) => chip.id === id);
    this.dismissed.set(
      chat,
      this.dismissedIn(chat).filter((id) => !isAllowed(id)),
    );
  }

  /** The empty chat has become a session. */
  adopt(runId: string): void {
    this.dismissed.set(runId, [...this.dismissedIn(runId), ...this.dismissedIn(null)]);
    this.dismissed.delete(null);
  }

  private dismissedIn(chat: SessionKey): string[] {
    return this.dismissed.get(chat) ?? [];
  }
}
