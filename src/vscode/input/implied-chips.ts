import type { SessionKey } from '../../protocol/page/status.js';
import { covers, withoutRepeats, type Chip, type FoundChips } from './chip.js';
import { hasMention } from './mention-syntax.js';

/** What the input box had for a message, besides the chips that the user added. */
export interface Implied {
  fromEditor: Chip[];
  /** The ids of chips that are not to be sent. */
  dismissed: string[];
}

/** Why a chip is not to be sent. The id of a typed chip is its mention or its command. */
interface Dismissal {
  id: string;
  cause: 'removed-typed' | 'removed-from-editor' | 'sent';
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
  private readonly dismissed = new Map<SessionKey, Dismissal[]>();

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
    return {
      fromEditor: this.isAnswering ? [] : this.fromEditor,
      dismissed: this.dismissedIn(chat).map(({ id }) => id),
    };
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
    const words = text.split(/\s+/);
    const isKept = ({ id, cause }: Dismissal): boolean =>
      cause !== 'removed-typed' || hasMention(text, id) || words.includes(id);
    this.dismissed.set(chat, this.dismissedIn(chat).filter(isKept));
  }

  /** No chip for the same thing takes the place of one that is removed. */
  remove(chip: Chip, chat: SessionKey): void {
    const coveredIn = (chips: Chip[]): string[] => chips.flatMap((other) => (covers(chip, other) ? other.id : []));
    this.removeMentions([...coveredIn(this.typed.chips), ...(chip.mention === undefined ? [] : [chip.mention])], chat);
    this.dismiss(coveredIn(this.fromEditor), 'removed-from-editor', chat);
  }

  removeMentions(mentions: string[], chat: SessionKey): void {
    this.dismiss(mentions, 'removed-typed', chat);
  }

  markSent(fromEditor: Chip[], chat: SessionKey): void {
    this.dismiss(
      fromEditor.map(({ id }) => id),
      'sent',
      chat,
    );
  }

  /** Whether the user has removed the chip of what the editor has selected. */
  isSelectionRemoved(chat: SessionKey): boolean {
    const selection = this.fromEditor.find(({ kind }) => kind === 'lines');
    return this.dismissedIn(chat).some(({ id, cause }) => id === selection?.id && cause === 'removed-from-editor');
  }

  allow(chips: Chip[], chat: SessionKey): void {
    const isAllowed = (id: string): boolean => chips.some((chip) => chip.id === id);
    this.dismissed.set(
      chat,
      this.dismissedIn(chat).filter(({ id }) => !isAllowed(id)),
    );
  }

  /** The empty chat has become a session. */
  adopt(runId: string): void {
    this.dismissed.set(runId, [...this.dismissedIn(runId), ...this.dismissedIn(null)]);
    this.dismissed.delete(null);
  }

  private dismissedIn(chat: SessionKey): Dismissal[] {
    return this.dismissed.get(chat) ?? [];
  }

  private dismiss(ids: string[], cause: Dismissal['cause'], chat: SessionKey): void {
    const others = this.dismissedIn(chat).filter(({ id }) => !ids.includes(id));
    this.dismissed.set(chat, [...others, ...ids.map((id) => ({ id, cause }))]);
  }
}
