import type { QueuedMessage } from '../../protocol/events/events.js';
import type { PageMessage } from '../../protocol/page/requests.js';
import type { Chat } from '../chat/chat.js';
import { splitModeCommand } from '../chat/mode-choice.js';
import { Disposables } from '../disposables.js';
import { reportError } from '../report-error.js';
import type { ChipFinder } from './chip-finder.js';
import { asEarlier } from './earlier-message.js';
import type { InputBox } from './input-box.js';
import type { SlashCommands } from './slash-commands.js';

type Step = PageMessage & { type: 'edit-queued' };

interface Edit {
  chat: Chat;
  /** Undefined if the message had left the queue when the edit began. */
  queued: QueuedMessage | undefined;
  oldText: string;
  text: string;
  /** The ids of the chips that the user has removed. */
  removed: string[];
  timer?: NodeJS.Timeout;
}

/** An edit with no key press for this long goes to the input box, so that the run does not wait for ever. */
const IDLE_MS = 5 * 60_000;

/**
 * The queued messages that are being edited. Each is held back, and the outbox keeps its latest text for a reload.
 * An edit that is neither saved nor cancelled goes to the input box, so that no half-written message runs.
 */
export class QueuedEdits extends Disposables {
  private readonly edits = new Map<string, Edit>();

  constructor(
    private readonly input: InputBox,
    private readonly finder: ChipFinder,
    private readonly slash: SlashCommands,
  ) {
    super();
    this.own(input.onDidLosePage(() => [...this.edits.keys()].forEach((id) => void this.leave(id).catch(reportError))));
    this.own({ dispose: () => this.edits.forEach(({ timer }) => clearTimeout(timer)) });
  }

  /** Handles one step of an edit. Only the first step uses `chat`, since the page may show another chat by the last. */
  async take({ id, step, text, removed = [] }: Step, chat: Chat | undefined): Promise<void> {
    if (step === 'begin' && chat) this.begin(id, text, chat);
    const edit = this.edits.get(id);
    if (!edit) return;
    clearTimeout(edit.timer);
    edit.text = text;
    edit.removed = removed;
    if (step === 'save') return this.save(id, edit);
    if (step === 'leave') return this.leave(id);
    edit.timer = setTimeout(() => void this.leave(id, { mayRun: false }).catch(reportError), IDLE_MS);
    this.input.outbox.keep(id, edit.chat.session.runId, wordsOf(edit), removed);
  }

  async withdraw(id: string, chat: Chat): Promise<void> {
    this.end(id);
    await chat.session.dispatch({ type: 'edit-queued', id });
  }

  private begin(id: string, text: string, chat: Chat): void {
    const queued = waitingIn(chat, id);
    if (queued) chat.session.dispatch({ type: 'hold-queued', id, isHeld: true });
    // A message that has just left the queue can still be edited. Its new text then goes to the input box.
    this.edits.set(id, { chat, queued, text, oldText: text, removed: [] });
  }

  private async save(id: string, edit: Edit): Promise<void> {
    const { chat, queued, removed } = edit;
    const { pick, text } = splitModeCommand(edit.text.trim());
    // A command cannot wait in the queue.
    if (!queued || text === '' || (await this.slash.builtInOf(text))) return this.leave(id, { mayRun: false });
    try {
      const { chips } = await this.finder.forEdit(asEarlier(queued), text, chat, removed);
      const message = await this.slash.expand(text, await this.input.chips.read(chips, chat));
      const change = { id, ...message, mode: pick === 'auto' ? undefined : pick };
      if (await chat.session.dispatch({ type: 'edit-queued', ...change })) return this.end(id);
    } catch (error) {
      reportError(error);
    }
    await this.leave(id, { mayRun: false });
  }

  /** Ends an edit without saving it. The message goes to the input box, unless it is unchanged and `mayRun` is true. */
  private async leave(id: string, { mayRun = true } = {}): Promise<void> {
    const edit = this.edits.get(id);
    if (!edit) return;
    const { chat, queued, text, oldText, removed } = edit;
    const { runId } = chat.session;
    const isWaiting = waitingIn(chat, id) !== undefined;
    if (text === oldText && removed.length === 0 && (!queued || (isWaiting && mayRun))) {
      this.end(id);
      return chat.session.dispatch({ type: 'hold-queued', id, isHeld: false });
    }
    this.edits.delete(id);
    clearTimeout(edit.timer);
    try {
      if (queued && isWaiting && (await chat.session.dispatch({ type: 'edit-queued', id })))
        this.input.restoreChips(queued, wordsOf(edit), removed, chat.place);
    } finally {
      this.input.giveBack(wordsOf(edit), runId);
      this.input.outbox.drop(id);
    }
  }

  private end(id: string): void {
    clearTimeout(this.edits.get(id)?.timer);
    this.edits.delete(id);
    this.input.outbox.drop(id);
  }
}

function waitingIn({ state }: Chat, id: string): QueuedMessage | undefined {
  return state.queue.waiting.find((queued) => queued.id === id);
}

/** The edit's text, or the old text if the user has emptied the field. */
function wordsOf({ text, oldText }: Edit): string {
  return text.trim() === '' ? oldText : text;
}
