import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { ModelRouter } from '../../model/router.js';
import { SessionCatalog, type StoredSession } from '../../session/catalog.js';
import { cleanUpReplicas } from '../../session/clean-up.js';
import { storedHead } from '../../store/chain.js';
import type { Layer } from '../../store/changes.js';
import { messageOf, Refusal } from '../../store/errors.js';
import { logIn } from '../../store/event-log.js';
import type { SessionEvent } from '../../store/events.js';
import { Home } from '../../store/home.js';
import { Disposables } from '../disposables.js';
import type { InputBox } from '../input/input-box.js';
import { findObstacle } from '../obstacles.js';
import { report } from '../report.js';
import { EditorMcp } from '../security/editor-mcp.js';
import { Bookmarks, type Bookmark } from './bookmarks.js';
import type { ChatMemory } from './chat-memory.js';
import { Chat } from './chat.js';
import { ModeChoice } from './mode-choice.js';
import { TrySwitch, tryUnlessHeld } from './try-switch.js';

export type StoredChat = StoredSession & { folder: vscode.Uri };
export type ChatPlace = Pick<StoredChat, 'runId' | 'folder'>;

const REPLICA_LIFE_MS = 14 * 24 * 60 * 60 * 1000;

/** The window's open chats. One is in front, and only its changes are under review. */
export class Chats extends Disposables {
  /** Undefined for a new chat, which has no session until something is said in it. */
  current: Chat | undefined;
  readonly open = new Map<string, Chat>();
  readonly home: string;
  readonly trySwitch: TrySwitch;
  readonly modes: ModeChoice;
  readonly mcp: EditorMcp;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly filesChanged = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeFiles = this.filesChanged.event;
  private readonly verdictChanged = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeVerdict = this.verdictChanged.event;
  private readonly worked = this.own(new vscode.EventEmitter<Chat>());
  readonly onDidWork = this.worked.event;
  private readonly bookmarks: Bookmarks;
  private readonly lock = new Mutex();

  constructor(
    context: vscode.ExtensionContext,
    private readonly parts: { router: ModelRouter; input: InputBox; memory: ChatMemory },
  ) {
    super();
    this.home = context.globalStorageUri.fsPath;
    this.mcp = new EditorMcp(context);
    this.bookmarks = new Bookmarks(context.workspaceState);
    this.trySwitch = this.own(new TrySwitch(context.workspaceState));
    this.modes = this.own(new ModeChoice(parts.memory));
    for (const { onDidChange } of [this.trySwitch, this.modes]) onDidChange(() => this.changed.fire());
    this.lock.runExclusive(() => this.restore()).catch(report);
  }

  /** Whether the user could take one chat's changes for another's. */
  get hasSeveral(): boolean {
    return this.open.size > (this.current ? 1 : 0);
  }

  /** The chat in front, or the open one with this run id, once any stored ones are back. */
  async find(runId?: string): Promise<Chat | undefined> {
    await this.lock.waitForUnlock();
    return runId === undefined ? this.current : this.open.get(runId);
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

  /** The chat in front, started if need be. Undefined if the user does not say in which folder. */
  ensure(preferred?: vscode.Uri): Promise<Chat | undefined> {
    return this.lock.runExclusive(async () => {
      if (this.current) return this.current;
      const folder = preferred ?? (await pickFolder());
      if (!folder) return undefined;
      const chat = await this.start(folder);
      const { runId } = chat.session;
      cleanUpReplicas({ home: this.home, idleMs: REPLICA_LIFE_MS }).catch(report);
      await this.bookmarks.put({ runId, folder: folder.toString(), returnedUpTo: 0 });
      this.parts.memory.adopt(runId);
      await this.bringToFront(chat);
      return chat;
    });
  }

  /** Those of all the window's folders, the latest first. */
  async stored(): Promise<StoredChat[]> {
    const lists = (vscode.workspace.workspaceFolders ?? []).map(async ({ uri: folder }) =>
      (await this.catalogOf(folder).list()).map((session) => ({ ...session, folder })),
    );
    return (await Promise.all(lists)).flat().sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  }

  catalogOf(folder: vscode.Uri): SessionCatalog {
    return new SessionCatalog({ cwd: folder.fsPath, home: this.home });
  }

  /** The event log of the chat in front, whether or not that could be opened. */
  async logFile(): Promise<vscode.Uri | undefined> {
    await this.lock.waitForUnlock();
    const { front } = this.bookmarks;
    return front && vscode.Uri.file(this.logOf(front));
  }

  /** Brings an open chat to the front, or with none a new one. Nothing is closed. */
  show(runId: string | undefined): Promise<void> {
    return this.lock.runExclusive(() => this.bringToFront(runId === undefined ? undefined : this.open.get(runId)));
  }

  /** Goes to a stored chat, or with none to a new one. The chat that is left stays open if it has anything going. */
  leaveFor(next?: ChatPlace, { keepsOpen = false } = {}): Promise<Chat | undefined> {
    return this.lock.runExclusive(async () => {
      const [left, known] = [this.current, next && this.open.get(next.runId)];
      await this.bringToFront(known ?? (next && (await this.takeUp(next))));
      const isUsed = left && this.parts.input.holdsAny(left.session.runId);
      if (left?.isSettled && !isUsed && !known && !keepsOpen) await this.end(left);
      return this.current;
    });
  }

  /** Leaves the chat in front for a new one if it works in another folder than this file's. */
  async suit(file: vscode.Uri | undefined): Promise<void> {
    const [front, folder] = [await this.find(), file && vscode.workspace.getWorkspaceFolder(file)?.uri];
    if (front && folder && folder.toString() !== front.workspace.folder.toString()) await this.leaveFor();
  }

  /** Stops it, and leaves it to the history with its pending changes. */
  close(runId: string): Promise<void> {
    return this.lock.runExclusive(async () => {
      const chat = this.open.get(runId);
      if (chat === this.current) await this.bringToFront([...this.open.values()].findLast((other) => other !== chat));
      if (chat) await this.end(chat);
    });
  }

  async remove({ runId, folder }: ChatPlace): Promise<void> {
    if (this.current?.session.runId === runId) await this.show(undefined);
    await this.close(runId);
    await this.catalogOf(folder).remove(runId);
    this.parts.input.chips.clear(runId);
    this.parts.memory.forget(runId);
    this.changed.fire();
  }

  rename({ runId, folder }: ChatPlace, name: string): void {
    const [catalog, chat] = [this.catalogOf(folder), this.open.get(runId)];
    catalog.rename(runId, name);
    if (chat) chat.name = catalog.nameOf(runId);
    for (const emitter of [this.changed, this.filesChanged]) emitter.fire();
  }

  /** For the window's end. Their bookmarks stay. */
  async closeAll(): Promise<void> {
    await Promise.all([...this.open.values()].map((chat) => chat.close()));
  }

  private async restore(): Promise<void> {
    const { bookmarks, parts } = this;
    const { front } = bookmarks;
    if (front && bookmarks.isOfOneChat) parts.memory.adopt(front.runId);
    for (const { runId, folder } of bookmarks.all) {
      const found = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.toString() === folder);
      if (!found) continue;
      await this.start(found.uri, runId).catch(async (cause: unknown) => {
        report(new Refusal(vscode.l10n.t('Tiller cannot open your last chat. {0}', messageOf(cause)), { cause }));
        await bookmarks.remove(runId);
      });
    }
    const chat = front && this.open.get(front.runId);
    if (chat) await this.bringToFront(chat);
    else parts.input.show(null);
    for (const text of parts.memory.carried) parts.input.giveBack(text);
  }

  /** What it gave back before it was closed has been given back. */
  private async takeUp({ runId, folder }: ChatPlace): Promise<Chat> {
    const place = { runId, folder: folder.toString() };
    await this.bookmarks.put({ ...place, returnedUpTo: storedHead(this.logOf(place))?.seq ?? Number.MAX_SAFE_INTEGER });
    return this.start(folder, runId).catch(async (error: unknown) => {
      await this.bookmarks.remove(runId);
      throw error;
    });
  }

  private async start(folder: vscode.Uri, runId?: string): Promise<Chat> {
    const { home, modes, mcp } = this;
    const onEvent = this.giveBackUnsent.bind(this);
    const chat = await Chat.open({ folder, runId, home, modes, mcp, router: this.parts.router, onEvent });
    chat.name = runId && this.catalogOf(folder).nameOf(runId);
    chat.onDidChange(() => this.changed.fire());
    chat.files.onDidChange(() => chat === this.current && this.filesChanged.fire());
    chat.verdicts.onDidChange(() => chat === this.current && this.verdictChanged.fire());
    chat.onDidWork(() => this.afterWork(chat).catch(report));
    this.open.set(chat.session.runId, chat);
    this.restorePlan(chat);
    return chat;
  }

  /** A plan that waited when the chat was closed or reloaded waits again, with the user's edits. */
  private restorePlan(chat: Chat): void {
    const { memory } = this.parts;
    const { runId } = chat.session;
    chat.questions.keepPlanEditsIn({
      get: () => memory.get('plan', undefined, runId),
      set: (kept) => memory.set('plan', kept, runId),
    });
    if (chat.session.waitingPlan() && !findObstacle()) void chat.goOn();
  }

  /** Only the chat in front may put its changes on trial, or the user's files would mix the work of several. */
  private async afterWork(chat: Chat): Promise<void> {
    await (this.trySwitch.isOn && chat === this.current ? tryUnlessHeld(chat) : chat.files.refresh());
    this.worked.fire(chat);
  }

  private async end(chat: Chat): Promise<void> {
    await chat.close();
    this.open.delete(chat.session.runId);
    await this.bookmarks.remove(chat.session.runId);
    this.changed.fire();
  }

  private async bringToFront(chat: Chat | undefined): Promise<void> {
    this.current = chat;
    this.parts.input.show(chat?.session.runId ?? null);
    for (const emitter of [this.changed, this.filesChanged]) emitter.fire();
    await this.bookmarks.bringToFront(chat?.session.runId);
  }

  private logOf({ folder, runId }: Pick<Bookmark, 'folder' | 'runId'>): string {
    return logIn(new Home(vscode.Uri.parse(folder).fsPath, this.home).session(runId));
  }

  /** Once for each message, even if the window closed before it could be shown. */
  private giveBackUnsent(runId: string, event: SessionEvent): void {
    const bookmark = event.type === 'returned' && this.bookmarks.find(runId);
    if (!bookmark || event.seq <= bookmark.returnedUpTo) return;
    const { input } = this.parts;
    input.giveBack(event.messages.map(({ message }) => message).join('\n\n'), runId);
    for (const attachment of event.messages.flatMap(({ attachments = [] }) => attachments))
      input.chips.keep(attachment, { chat: runId });
    void this.bookmarks.put({ ...bookmark, returnedUpTo: event.seq });
  }
}

/** A session works in one folder. */
export async function pickFolder(): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length < 2) return folders[0]?.uri;
  const placeHolder = vscode.l10n.t('Which folder should Tiller work in?');
  return (await vscode.window.showWorkspaceFolderPick({ placeHolder, ignoreFocusOut: true }))?.uri;
}
