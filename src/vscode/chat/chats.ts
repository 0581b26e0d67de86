import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { ModelRouter } from '../../model/router.js';
import { cleanUpReplicas } from '../../session/clean-up.js';
import { messageOf, Refusal } from '../../store/errors.js';
import type { Layer, SessionEvent } from '../../store/events.js';
import { Disposables } from '../disposables.js';
import { report } from '../report.js';
import { decide } from '../review/deciding.js';
import { Chat } from './chat.js';
import type { InputBox } from './input-box.js';
import { TrySwitch } from './try-switch.js';

/** What a window needs to take up its chat after a reload. */
interface Bookmark {
  runId: string;
  folder: string;
  /** The sequence number of the last event whose messages went back to the input box. */
  returnedUpTo: number;
}

const KEY = 'chat';
const REPLICA_LIFE_MS = 14 * 24 * 60 * 60 * 1000;

/** The window's chat. It has no session until something is said in it. */
export class Chats extends Disposables {
  current: Chat | undefined;
  readonly home: string;
  readonly trySwitch: TrySwitch;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly filesChanged = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeFiles = this.filesChanged.event;
  private readonly state: vscode.Memento;
  private readonly lock = new Mutex();

  constructor(
    context: vscode.ExtensionContext,
    private readonly router: ModelRouter,
    private readonly input: InputBox,
  ) {
    super();
    this.home = context.globalStorageUri.fsPath;
    this.state = context.workspaceState;
    this.trySwitch = this.own(new TrySwitch(this.state));
    this.trySwitch.onDidChange(() => this.changed.fire());
    this.lock.runExclusive(() => this.restore()).catch(report);
  }

  /** The chat, once any stored one is back. With a run id, only if it is that one. */
  async find(runId?: string): Promise<Chat | undefined> {
    await this.lock.waitForUnlock();
    return runId === undefined || runId === this.current?.session.runId ? this.current : undefined;
  }

  /** The chat, if it has changes, in this layer if one is given. If not, the user is told. */
  async withChanges(layer?: Layer): Promise<Chat | undefined> {
    const chat = await this.find();
    await chat?.files.refresh();
    if (chat?.files.list.some((entry) => entry.layer === (layer ?? entry.layer))) return chat;
    void vscode.window.showInformationMessage(
      layer === 'trial' ? vscode.l10n.t('No changes are on trial.') : vscode.l10n.t('Tiller has no pending changes.'),
    );
    return undefined;
  }

  /** The chat, started if need be. Undefined if the user does not say in which folder. */
  ensure(): Promise<Chat | undefined> {
    return this.lock.runExclusive(async () => {
      if (this.current) return this.current;
      const folder = await pickFolder();
      if (!folder) return undefined;
      const chat = await this.open(folder);
      cleanUpReplicas({ home: this.home, idleMs: REPLICA_LIFE_MS }).catch(report);
      await this.state.update(KEY, {
        runId: chat.session.runId,
        folder: folder.toString(),
        returnedUpTo: 0,
      } satisfies Bookmark);
      return chat;
    });
  }

  /** Ends the chat and leaves an empty one. */
  clear(): Promise<void> {
    return this.lock.runExclusive(async () => {
      await this.current?.close();
      await this.state.update(KEY, undefined);
      this.show(undefined);
    });
  }

  private async restore(): Promise<void> {
    const bookmark = this.state.get<Bookmark>(KEY);
    const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.toString() === bookmark?.folder);
    if (!bookmark || !folder) return;
    await this.open(folder.uri, bookmark.runId).catch((cause: unknown) => {
      throw new Refusal(vscode.l10n.t('Tiller cannot open your last chat. {0}', messageOf(cause)), { cause });
    });
  }

  private async open(folder: vscode.Uri, runId?: string): Promise<Chat> {
    const chat = await Chat.open({
      folder,
      runId,
      home: this.home,
      router: this.router,
      onEvent: (event) => this.giveBackUnsent(event),
    });
    chat.onDidChange(() => this.changed.fire());
    chat.files.onDidChange(() => this.filesChanged.fire());
    chat.onDidWork(() => this.trySwitch.isOn && decide(chat, 'draft', 'try', undefined).catch(report));
    this.show(chat);
    return chat;
  }

  private show(chat: Chat | undefined): void {
    this.current = chat;
    this.changed.fire();
    this.filesChanged.fire();
  }

  /** Once for each message, even if the window closed before it could be shown. */
  private giveBackUnsent(event: SessionEvent): void {
    if (event.type !== 'returned') return;
    const bookmark = this.state.get<Bookmark>(KEY);
    if (!bookmark || event.seq <= bookmark.returnedUpTo) return;
    this.input.giveBack(event.messages.map(({ message }) => message).join('\n\n'));
    void this.state.update(KEY, { ...bookmark, returnedUpTo: event.seq });
  }
}

/** A session works in one folder. */
export async function pickFolder(): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length < 2) return folders[0]?.uri;
  const placeHolder = vscode.l10n.t('Which folder should Tiller work in?');
  return (await vscode.window.showWorkspaceFolderPick({ placeHolder, ignoreFocusOut: true }))?.uri;
}
