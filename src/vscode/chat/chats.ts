import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import { messageOf, Refusal } from '../../base/errors.js';
import type { ModelRouter } from '../../model/router.js';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import type { SessionEvent } from '../../protocol/events/events.js';
import { SessionCatalog, type StoredSession } from '../../session/catalog.js';
import { cleanUpReplicas, REPLICA_LIFE_MS } from '../../session/clean-up.js';
import { storedHead } from '../../store/chain.js';
import { logIn } from '../../store/event-log.js';
import { Disposables } from '../disposables.js';
import { AgentOffers } from '../external/agent-offers.js';
import type { InputBox } from '../input/input-box.js';
import { log } from '../log.js';
import { findBlocker } from '../page/blockers.js';
import { reportError } from '../report-error.js';
import { EditorMcp } from '../security/editor-mcp.js';
import { Bookmarks } from './bookmarks.js';
import { ChatOpener } from './chat-opener.js';
import { ReadOnlyChat, readOnlyError } from './read-only-chat.js';
import type { ChatStorage } from './chat-storage.js';
import { Chat, type ChatPlace } from './chat.js';
import { ModeChoice } from './mode-choice.js';
import { TrySwitch, tryUnlessHeld } from './try-switch.js';

export type StoredChat = StoredSession & { folder: vscode.Uri };

/** The window's open chats. One is in front, and only its changes are under review. */
export class Chats extends Disposables {
  /** Undefined for a new chat, which has no session until something is said in it, and while a read-only chat is in front. */
  current: Chat | undefined;
  readonly open = new Map<string, Chat>();
  /** Read-only views of chats that another window holds. `readOnly` is the view in front, if any. */
  readonly readOnlyChats = new Map<string, ReadOnlyChat>();
  readOnly: ReadOnlyChat | undefined;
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
  readonly router: ModelRouter;
  readonly agentOffers: AgentOffers;
  private readonly bookmarks: Bookmarks;
  private readonly lock = new Mutex();
  private readonly opener: ChatOpener;
  /** By run id. A large replica takes seconds to put away, and the next chat must not wait for that. */
  private readonly closing = new Map<string, Promise<void>>();

  constructor(
    context: vscode.ExtensionContext,
    private readonly deps: { router: ModelRouter; input: InputBox; memory: ChatStorage },
  ) {
    super();
    this.home = context.globalStorageUri.fsPath;
    this.router = deps.router;
    this.agentOffers = new AgentOffers(context.globalState);
    this.mcp = new EditorMcp(context);
    this.bookmarks = new Bookmarks(context.workspaceState);
    this.opener = new ChatOpener({
      home: this.home,
      start: (folder, runId) => this.start(folder, runId),
      onLost: (chat, cause) => void this.handOver(chat, cause).catch(reportError),
    });
    this.trySwitch = this.own(new TrySwitch(context.workspaceState));
    this.modes = this.own(new ModeChoice(deps.memory));
    for (const { onDidChange } of [this.trySwitch, this.modes]) onDidChange(() => this.changed.fire());
    this.own(vscode.window.onDidChangeWindowState(({ focused }) => focused && deps.memory.claim()));
    this.lock.runExclusive(() => this.restore()).catch(reportError);
  }

  /** Whether a chat is open besides the chat in front, so that their changes could be confused. */
  get hasSeveral(): boolean {
    return this.open.size > (this.current ? 1 : 0);
  }

  /** The chat in front, or the open chat with this run id. Waits until stored chats are restored. */
  async find(runId?: string): Promise<Chat | undefined> {
    await this.lock.waitForUnlock();
    return runId === undefined ? this.current : this.open.get(runId);
  }

  /** The open chat with this run id. Throws for one that another window holds. */
  async findToWrite(runId: string): Promise<Chat | undefined> {
    const chat = await this.find(runId);
    if (this.readOnlyChats.has(runId)) throw readOnlyError();
    return chat;
  }

  /** The chat in front, if it has changes (in `layer`, if given). Otherwise this tells the user. */
  async withChanges(layer?: ChangeLayer): Promise<Chat | undefined> {
    const chat = await this.find();
    await chat?.files.refresh();
    if (chat?.files.list.some((entry) => entry.layer === (layer ?? entry.layer))) return chat;
    void vscode.window.showInformationMessage(
      layer === 'trial'
        ? vscode.l10n.t('No changes are applied temporarily.')
        : vscode.l10n.t('Tiller has no pending changes.'),
    );
    return undefined;
  }

  /** The chat in front, started if need be. Undefined if the user does not say in which folder. */
  ensure(preferred?: vscode.Uri): Promise<Chat | undefined> {
    return this.lock.runExclusive(async () => {
      if (this.current) return this.current;
      const folder = preferred ?? (await pickFolder());
      return folder && this.startNew(folder);
    });
  }

  /** Starts a new chat, and keeps `chat` open. Undefined if `chat` is no longer in front, as after a double click. */
  startBeside(chat: Chat, folder: vscode.Uri): Promise<Chat | undefined> {
    return this.lock.runExclusive(() => (this.current === chat ? this.startNew(folder) : undefined));
  }

  /** Has the window that holds a chat close it, and opens it here. */
  async takeOver(runId: string): Promise<void> {
    await this.lock.runExclusive(async () => {
      const place = this.readOnlyChats.get(runId)?.place;
      if (place) await this.bringToFront(this.register(await this.opener.takeOver(place, () => this.bookmark(place))));
    });
  }

  /** The stored chats of all the window's folders, the latest first. */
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
    return front && vscode.Uri.file(this.logOf({ ...front, folder: vscode.Uri.parse(front.folder) }));
  }

  /** Brings an open chat to the front, or without a run id a new chat. Nothing is closed. */
  show(runId: string | undefined): Promise<void> {
    return this.lock.runExclusive(() => this.bringToFront(runId === undefined ? undefined : this.open.get(runId)));
  }

  /** Switches to a stored chat, or else a new chat. An idle and unused previous chat is closed. */
  switchTo(next?: ChatPlace, { keepsOpen = false } = {}): Promise<Chat | undefined> {
    return this.lock.runExclusive(async () => {
      const previous = this.current;
      const known = next && this.open.get(next.runId);
      await this.bringToFront(known ?? (next && (await this.openStored(next))));
      const isUsed = previous && this.deps.input.hasContent(previous.session.runId);
      const mayClose = previous?.isSettled && !isUsed && !known && !keepsOpen && !this.readOnly;
      if (mayClose && !(await previous.session.holdsCommits())) this.end(previous);
      return this.current;
    });
  }

  /** Switches to a new chat if the chat in front is read-only, or works in another folder than the file's. */
  async matchFolderOf(file: vscode.Uri | undefined): Promise<void> {
    const front = await this.find();
    const folder = file && vscode.workspace.getWorkspaceFolder(file)?.uri;
    if (this.readOnly ?? (front && folder && folder.toString() !== front.workspace.folder.toString()))
      await this.switchTo();
  }

  /** Stops and closes a chat. It stays in the history, with its pending changes. */
  async close(runId: string): Promise<void> {
    await this.lock.runExclusive(async () => {
      const chat = this.open.get(runId);
      if (runId === (this.current ?? this.readOnly)?.place.runId)
        await this.bringToFront([...this.open.values()].findLast((other) => other !== chat));
      if (chat) this.end(chat);
      else if (this.dropReadOnly(runId)) await this.bookmarks.remove(runId);
    });
    await this.closing.get(runId);
  }

  async remove({ runId, folder }: ChatPlace): Promise<void> {
    if (this.current?.session.runId === runId) await this.show(undefined);
    await this.close(runId);
    this.opener.requireFree({ runId, folder });
    await this.catalogOf(folder).remove(runId);
    this.deps.input.chips.clear(runId);
    this.deps.memory.forget(runId);
    this.changed.fire();
  }

  rename({ runId, folder }: ChatPlace, name: string): void {
    const catalog = this.catalogOf(folder);
    const chat = this.open.get(runId);
    catalog.rename(runId, name);
    if (chat) chat.name = catalog.nameOf(runId);
    for (const emitter of [this.changed, this.filesChanged]) emitter.fire();
  }

  /** Called when the window closes. The bookmarks stay, so that the chats are restored. */
  async closeAll(): Promise<void> {
    await Promise.all([this.opener.closeAll(), ...this.closing.values()]);
  }

  private async restore(): Promise<void> {
    const { bookmarks, deps } = this;
    const { front } = bookmarks;
    if (front && bookmarks.isLegacyFormat) deps.memory.adopt(front.runId);
    for (const { runId, folder } of bookmarks.all) {
      const found = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.toString() === folder);
      if (!found) continue;
      await this.reopen({ runId, folder: found.uri }).catch(async (cause: unknown) => {
        reportError(new Refusal(vscode.l10n.t('Tiller cannot open your last chat. {0}', messageOf(cause)), { cause }));
        await bookmarks.remove(runId);
      });
    }
    const chat = front && this.open.get(front.runId);
    if (chat) await this.bringToFront(chat);
    else deps.input.show(null);
    if (deps.memory.carriedText) deps.input.giveBack(deps.memory.carriedText);
    deps.input.outbox.recover([...this.open.values()]);
  }

  private async reopen(place: ChatPlace): Promise<void> {
    const chat = await this.opener.resume(place);
    if (chat) this.register(chat);
    else await this.startReadOnly(place, 'held');
  }

  private async openStored(place: ChatPlace): Promise<Chat | ReadOnlyChat> {
    await this.closing.get(place.runId);
    const known = this.readOnlyChats.get(place.runId);
    const chat = await this.opener
      .resume(place, () => this.bookmark(place))
      .catch(async (error: unknown) => {
        await this.bookmarks.remove(place.runId);
        throw error;
      });
    if (chat) return this.register(chat);
    await known?.refresh();
    return known ?? this.startReadOnly(place, 'held');
  }

  /** Marks all logged messages as returned, so that reopening the chat does not return them again. */
  private bookmark(place: ChatPlace): Promise<void> {
    const returnedUpTo = storedHead(this.logOf(place))?.seq ?? Number.MAX_SAFE_INTEGER;
    return this.bookmarks.put({ runId: place.runId, folder: place.folder.toString(), returnedUpTo });
  }

  private async startNew(folder: vscode.Uri): Promise<Chat> {
    if (this.current ?? this.readOnly) await this.bringToFront(undefined);
    const chat = this.register(await this.opener.create(folder));
    const { runId } = chat.session;
    cleanUpReplicas({ home: this.home, idleMs: REPLICA_LIFE_MS }).catch(reportError);
    await this.bookmarks.put({ runId, folder: folder.toString(), returnedUpTo: 0 });
    this.deps.memory.adopt(runId);
    await this.bringToFront(chat);
    return chat;
  }

  private async startReadOnly(place: ChatPlace, cause: ReadOnlyChat['cause']): Promise<ReadOnlyChat> {
    const readOnly: ReadOnlyChat = new ReadOnlyChat(place, cause, {
      catalog: this.catalogOf(place.folder),
      logFile: this.logOf(place),
      isInFront: () => this.readOnly === readOnly,
    });
    await readOnly.refresh();
    readOnly.onDidChange(() => this.changed.fire());
    this.readOnlyChats.set(place.runId, readOnly);
    this.changed.fire();
    return readOnly;
  }

  private dropReadOnly(runId: string): boolean {
    this.readOnlyChats.get(runId)?.dispose();
    this.changed.fire();
    return this.readOnlyChats.delete(runId);
  }

  private register(chat: Chat): Chat {
    this.dropReadOnly(chat.session.runId);
    this.open.set(chat.session.runId, chat);
    // A plan that waited when the chat was closed or reloaded is asked again.
    if (chat.state.task.proposedPlan && !findBlocker()) void chat.start({ type: 'continue' });
    return chat;
  }

  /** Gives a chat up to another window. A read-only view stays in this window, and says why. */
  private async handOver(chat: Chat, cause: ReadOnlyChat['cause']): Promise<void> {
    const { runId } = chat.session;
    // Closing starts outside the lock, which an open picker can hold for ever while the other window waits.
    const closed = this.opener.handOver(chat).catch((error: unknown) => log.warn(messageOf(error)));
    await this.lock.runExclusive(async () => {
      await closed;
      if (this.open.get(runId) !== chat) return;
      const readOnly = await this.startReadOnly(chat.place, cause);
      this.open.delete(runId);
      if (this.current === chat) await this.bringToFront(readOnly);
    });
  }

  private async start(folder: vscode.Uri, runId?: string): Promise<Chat> {
    const { home, modes, mcp } = this;
    const { memory, router } = this.deps;
    const onEvent = this.giveBackUnsent.bind(this);
    const chat = await Chat.open({ folder, runId, home, modes, mcp, memory, router, onEvent });
    chat.name = runId && this.catalogOf(folder).nameOf(runId);
    chat.onDidChange(() => this.changed.fire());
    chat.session.subscribe((event) => event.type === 'agent-offer' && this.agentOffers.remember(event));
    chat.files.onDidChange(() => chat === this.current && this.filesChanged.fire());
    chat.verdicts.onDidChange(() => chat === this.current && this.verdictChanged.fire());
    chat.onDidWork(() => this.afterWork(chat).catch(reportError));
    return chat;
  }

  private async afterWork(chat: Chat): Promise<void> {
    await (this.trySwitch.isOn ? tryUnlessHeld(chat, { isInFront: chat === this.current }) : chat.files.refresh());
    this.worked.fire(chat);
  }

  private end(chat: Chat): void {
    const { runId } = chat.session;
    const close = async (): Promise<void> => {
      await this.opener.close(chat).catch(reportError);
      await this.bookmarks.remove(runId).catch(reportError);
      this.closing.delete(runId);
      this.changed.fire();
    };
    this.open.delete(runId);
    this.closing.set(runId, close());
    this.changed.fire();
  }

  private async bringToFront(chat: Chat | ReadOnlyChat | undefined): Promise<void> {
    this.current = chat instanceof Chat ? chat : undefined;
    this.readOnly = chat instanceof ReadOnlyChat ? chat : undefined;
    this.deps.input.show(chat?.place.runId ?? null);
    for (const emitter of [this.changed, this.filesChanged]) emitter.fire();
    await this.bookmarks.bringToFront(chat?.place.runId);
  }

  private logOf(place: ChatPlace): string {
    return logIn(this.opener.folderOf(place));
  }

  /** Returns each unsent message to the input box once, even if the window closed before it was shown. */
  private giveBackUnsent(runId: string, event: SessionEvent): void {
    const bookmark = event.type === 'returned' && this.bookmarks.find(runId);
    if (!bookmark || event.seq <= bookmark.returnedUpTo) return;
    this.deps.input.takeBack(event.messages, { runId, folder: vscode.Uri.parse(bookmark.folder) });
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
