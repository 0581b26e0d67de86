import type { QueuedMessage } from '../../protocol/events/events.js';
import type { PageMessage } from '../../protocol/page/requests.js';
import type { Chat } from '../chat/chat.js';
import { splitModeCommand } from '../chat/mode-choice.js';
import { Disposables } from '../disposables.js';
import { reportError } from '../report-error.js';
import type { ChipFinder } from './chip-finder.js';
import type { InputBox } from './input-box.js';
import type { SlashCommands } from './slash-commands.js';

type Step = PageMessage & { type: 'edit-queued' };

interface Edit {
  chat: Chat;
  /** Undefined if the message had left the queue when the edit began. */
  queued: QueuedMessage | undefined;
  oldText: string;
  text: string;
  timer?: NodeJS.Timeout;
}

/** A run waits for an edit, so one that the user has walked away from must end. */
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

  /** `chat` is the one that the page shows, which by the last step may be another. */
  async take({ id, step, text, removed }: Step, chat: Chat | undefined): Promise<void> {
    if (step === 'begin' && chat) this.begin(id, text, chat);
    const edit = this.edits.get(id);
    if (!edit) return;
    clearTimeout(edit.timer);
    edit.text = text;
    if (step === 'save') return this.save(id, edit, removed);
    if (step === 'leave') return this.leave(id);
    edit.timer = setTimeout(() => void this.leave(id, { mayRun: false }).catch(reportError), IDLE_MS);
    this.input.outbox.keep(id, edit.chat.session.runId, wordsOf(edit));
  }

  async withdraw(id: string, chat: Chat): Promise<void> {
    this.end(id);
    await chat.session.dispatch({ type: 'edit-queued', id });
  }

  private begin(id: string, text: string, chat: Chat): void {
    const queued = waitingIn(chat, id);
    if (queued) chat.session.dispatch({ type: 'hold-queued', id, isHeld: true });
    // Otherwise the model or the input box has the old words, which matter only if the user changes them.
    this.edits.set(id, { chat, queued, text, oldText: text });
  }

  private async save(id: string, edit: Edit, removed: string[] | undefined): Promise<void> {
    const { chat, queued } = edit;
    const { pick, text } = splitModeCommand(edit.text.trim());
    // A command cannot wait in the queue.
    if (!queued || text === '' || (await this.slash.builtInOf(text))) return this.leave(id, { mayRun: false });
    try {
      const earlier = { text: queued.message, attachments: queued.attachments ?? [] };
      const { chips } = await this.finder.forEdit(earlier, text, chat, removed);
      const message = await this.slash.expand(text, await this.input.chips.read(chips, chat));
      const change = { id, ...message, mode: pick === 'auto' ? undefined : pick };
      if (await chat.session.dispatch({ type: 'edit-queued', ...change })) return this.end(id);
    } catch (error) {
      reportError(error);
    }
    await this.leave(id, { mayRun: false });
  }

  /** With `mayRun`, a message whose words are unchanged stays in the queue. */
  private async leave(id: string, { mayRun = true } = {}): Promise<void> {
    const edit = this.edits.get(id);
    if (!edit) return;
    const { chat, queued, text, oldText } = edit;
    const { runId } = chat.session;
    const isWaiting = waitingIn(chat, id) !== undefined;
    if (text === oldText && (!queued || (isWaiting && mayRun))) {
      this.end(id);
      return chat.session.dispatch({ type: 'hold-queued', id, isHeld: false });
    }
    this.edits.delete(id);
    clearTimeout(edit.timer);
    try {
      if (isWaiting && (await chat.session.dispatch({ type: 'edit-queued', id })))
        this.input.chips.restore(queued?.attachments ?? [], chat.place);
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

/** An edit that has emptied the box has nothing in the place of the old words yet. */
function wordsOf({ text, oldText }: Edit): string {
  return text.trim() === '' ? oldText : text;
}
