import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { editorChips } from '../chat/editor-context.js';
import { Disposables } from '../disposables.js';
import { EditorWorkspace } from '../editor/editor-workspace.js';
import { editorsInUse } from '../editor/front-editor.js';
import { log } from '../log.js';
import { changesToReview } from './built-in-prompts.js';
import { withoutRepeats, type Chip, type FoundChips } from './chip.js';
import { keptIn, type EarlierMessage } from './earlier-message.js';
import type { Implied } from './implied-chips.js';
import type { InputBox } from './input-box.js';
import { chipFor } from './read-chip.js';
import type { SlashCommands } from './slash-commands.js';
import type { Scope, TypedMentions } from './typed-mentions.js';

/** Keys and selections come in bursts, and each burst is looked at once. */
const PAUSE_MS = 60;

/** Finds the chips of a message: while it is typed, for the page to show, and in the same way when it is sent. */
export class ChipFinder extends Disposables {
  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly mentions: TypedMentions,
    private readonly slash: SlashCommands,
  ) {
    super();
    const findTyped = this.paced(() => this.findTyped());
    const findInEditor = this.paced(() => this.findInEditor());
    const { window, workspace, languages } = vscode;
    for (const event of [input.onDidEdit, chats.onDidChangeFiles, window.onDidChangeTextEditorSelection])
      this.own(event(findTyped));
    for (const event of [
      input.chips.onDidChange,
      chats.onDidChangeFiles,
      window.onDidChangeActiveTextEditor,
      window.onDidChangeVisibleTextEditors,
      window.onDidChangeVisibleNotebookEditors,
      window.tabGroups.onDidChangeTabs,
      window.onDidChangeTextEditorSelection,
      languages.onDidChangeDiagnostics,
      workspace.onDidChangeConfiguration,
      workspace.onDidGrantWorkspaceTrust,
    ]) {
      this.own(event(findInEditor));
    }
    this.own(
      chats.onDidChange(() => {
        const kind = chats.current?.state.question?.kind;
        input.implied.isAnswering = kind === 'ask' || kind === 'plan';
      }),
    );
    this.own(workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === 'file' && findInEditor()));
    findTyped();
    findInEditor();
  }

  /** The folder that a new chat takes for a message: that of its first chip which has one. */
  async folderFor(text: string, { fromEditor, dismissed }: Implied): Promise<vscode.Uri | undefined> {
    const added = this.input.chips.list;
    const { chips } = await this.typedIn(text, scopeOf(undefined), added, dismissed);
    return folderOf([...added, ...chips, ...fromEditor.filter(({ id }) => !dismissed.includes(id))]);
  }

  /** `implied` is what the box had when the message was sent. */
  async forMessage(text: string, chat: Chat, implied: Implied): Promise<Chip[]> {
    const { runId } = chat.session;
    const added = this.input.chips.of(runId);
    // A message just before this one may have taken the editor's chips.
    const dismissed = [...implied.dismissed, ...this.input.implied.of(runId).dismissed];
    const { chips } = await this.typedIn(text, scopeOf(chat), added, implied.dismissed);
    return withoutRepeats([...added, ...chips, ...implied.fromEditor.filter(({ id }) => !dismissed.includes(id))]);
  }

  /** The chips of an earlier message with a new text. */
  async forEdit(earlier: EarlierMessage, text: string, chat: Chat, removed: string[] = []): Promise<FoundChips> {
    const kept = keptIn(earlier, text).map(({ id, attachment }) => ({
      ...chipFor(attachment, chat.workspace.folder),
      id,
    }));
    const { chips, unknown } = await this.typedIn(text, scopeOf(chat), kept, []);
    return { chips: withoutRepeats([...kept, ...chips]).filter(({ id }) => !removed.includes(id)), unknown };
  }

  private async typedIn(text: string, scope: Scope, attached: Chip[], dismissed: string[]): Promise<FoundChips> {
    const { chips, unknown } = await this.mentions.resolve(text, scope, attached, dismissed);
    const { name, words = '' } = (await this.slash.builtInOf(text)) ?? {};
    const isOpen = name === 'review' && !dismissed.includes('/review');
    const changes = isOpen ? changesToReview(words, [...attached, ...chips], scope) : undefined;
    return { chips: changes ? [{ ...changes, id: '/review', mention: '/review' }, ...chips] : chips, unknown };
  }

  private async findTyped(): Promise<void> {
    const { text, chips, implied, chat } = this.input;
    implied.setTyped(await this.typedIn(text, scopeOf(this.chats.current), chips.list, implied.of(chat).dismissed));
    this.input.command = (await this.slash.builtInOf(text))?.name;
  }

  private async findInEditor(): Promise<void> {
    const { current } = this.chats;
    const shown = editorsInUse().map(({ document }) => ({ uri: document.uri.toString() }));
    const [first, ...others] = vscode.workspace.workspaceFolders ?? [];
    const folder = others.length === 0 ? first?.uri : folderOf([...this.input.chips.list, ...shown]);
    const workspace = current?.workspace ?? (folder?.scheme === 'file' ? new EditorWorkspace(folder) : undefined);
    this.input.implied.setFromEditor(workspace ? await editorChips(workspace) : []);
  }

  /** Runs `find` soon after a call, and never beside itself. */
  private paced(find: () => Promise<void>): () => void {
    const lock = new Mutex();
    let timer: NodeJS.Timeout | undefined;
    const run = async (): Promise<void> => {
      timer = undefined;
      await find().catch((error: unknown) => log.warn(messageOf(error)));
      this.input.showImplied();
    };
    this.own({ dispose: () => clearTimeout(timer) });
    return () => void (timer ??= setTimeout(() => void lock.runExclusive(run), PAUSE_MS));
  }
}

function scopeOf(chat: Chat | undefined): Scope {
  const all = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri).filter(({ scheme }) => scheme === 'file');
  return { chat, folders: chat ? [chat.workspace.folder] : all };
}

function folderOf(chips: Pick<Chip, 'uri'>[]): vscode.Uri | undefined {
  const folders = chips.map(({ uri }) =>
    uri ? vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri)) : undefined,
  );
  return folders.find(Boolean)?.uri;
}
