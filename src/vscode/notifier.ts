import * as vscode from 'vscode';
import { findLast } from '../protocol/transcript/pages.js';
import type { Chats } from './chat/chats.js';
import type { Chat } from './chat/chat.js';
import { Disposables } from './disposables.js';
import type { ChatView } from './page/chat-view.js';
import { plainText } from './plain-text.js';
import { hunksToReview } from './review/hunk-count.js';
import { placeOf } from './review/documents/review-uris.js';
import { Toasts } from './toasts.js';

const SETTLE_MS = 100;
/** Long enough for the diff of an edited selection to open by itself. */
const AFTER_WORK_MS = 1500;

/** Shows the chats' state in the status bar and the badge. Notifies only when a chat needs the user. */
export class Notifier extends Disposables {
  private readonly item = this.own(vscode.window.createStatusBarItem('tiller', vscode.StatusBarAlignment.Right, 100));
  private readonly notified = new WeakSet<object>();
  private readonly toasts = this.own(new Toasts());
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly chats: Chats,
    private readonly view: ChatView,
  ) {
    super();
    this.item.name = 'Tiller';
    for (const event of [chats.onDidChange, view.onDidChangeVisibility])
      this.own(event(() => (this.timer ??= setTimeout(() => this.update(), SETTLE_MS))));
    this.own(chats.onDidWork((chat) => this.isVisible(chat) || setTimeout(() => this.afterWork(chat), AFTER_WORK_MS)));
    this.own({ dispose: () => clearTimeout(this.timer) });
    this.update();
    this.item.show();
  }

  private update(): void {
    this.timer = undefined;
    const { chats, item } = this;
    const open = [...chats.open.values()];
    const asking = open.filter((chat) => chat.state.question);
    const running = open.filter((chat) => chat.isRunning);
    const hunks = open.reduce((sum, one) => sum + one.hunkCount, 0);
    const inFront = chats.current?.hunkCount ?? 0;
    const [icon, state] = lookOf(asking.length, running.length);
    const offers = open.flatMap((chat) =>
      chat.state.subagents.watches.flatMap(({ offer }) => (offer ? { chat, offer } : [])),
    );
    const words = [
      'Tiller',
      state,
      offers.length > 0 && vscode.l10n.t('fix on offer'),
      hunks > 0 && hunksToReview(hunks),
    ]
      .filter(Boolean)
      .join(' · ');
    const next = asking[0] ?? offers[0]?.chat ?? (state ? undefined : open.find(({ files }) => files.list.length > 0));
    item.text = `$(${icon}) ${words}`;
    item.accessibilityInformation = { label: words };
    item.tooltip = (asking[0] ?? chats.current)?.title;
    item.backgroundColor = asking.length === 0 ? undefined : new vscode.ThemeColor('statusBarItem.warningBackground');
    item.command =
      !state && offers.length === 0 && inFront > 0
        ? 'tiller.reviewChanges'
        : { title: words, command: 'tiller.focusChat', arguments: [next?.session.runId] };
    // The Changes tree adds the hunks of the chat in front.
    const value = asking.length + hunks - inFront;
    this.view.badge = { value, tooltip: (asking.length > 0 ? state : value > 0 && hunksToReview(value)) || '' };

    this.toasts.closeOutdated();
    for (const one of asking) {
      const question = one.state.question ?? {};
      if (!this.notified.has(question))
        this.notify(one, vscode.l10n.t('Tiller is waiting for your answer.'), () => one.state.question === question);
      this.notified.add(question);
    }
    for (const { chat, offer } of offers.filter((one) => !this.notified.has(one.offer))) {
      const isOnOffer = (): boolean => chat.state.subagents.watches.some((watch) => watch.offer === offer);
      this.notify(chat, vscode.l10n.t('Your save broke a watched check. Tiller has a fix on offer.'), isOnOffer);
      this.notified.add(offer);
    }
  }

  /** Notifies of finished work, unless the work is only an answer. */
  private afterWork(chat: Chat): void {
    const { hunkCount: hunks, isRunning, state } = chat;
    const last = findLast(state.transcript.pages);
    const isReviewing = placeOf(vscode.window.activeTextEditor?.document.uri)?.runId === chat.session.runId;
    if (isRunning || state.question || isReviewing || !this.chats.open.has(chat.session.runId)) return;
    if (last?.kind === 'outcome' && last.outcome !== 'achieved' && last.outcome !== 'met-already')
      this.notify(chat, vscode.l10n.t('Tiller cannot go on without you.'), () => !chat.isRunning);
    else if (hunks > 0)
      this.notify(
        chat,
        vscode.l10n.t('Tiller is done: {0}.', hunksToReview(hunks)),
        () => !chat.isRunning && chat.hunkCount === hunks,
      );
  }

  private isVisible(chat: Chat): boolean {
    return this.view.isVisible && chat === this.chats.current;
  }

  /** The notification goes away when it stops being true, or when the user sees the chat. */
  private notify(chat: Chat, message: string, isTrue: () => boolean): void {
    if (this.isVisible(chat)) return;
    const { runId } = chat.session;
    const text = this.chats.hasSeveral ? `${plainText(chat.title)}: ${message}` : message;
    const link = `[${vscode.l10n.t('Show Chat')}](command:tiller.focusChat?${encodeURIComponent(JSON.stringify([runId]))})`;
    // The editor cuts a long notification short, so the link comes first.
    this.toasts.show(`${link} · ${text}`, () => isTrue() && this.chats.open.has(runId) && !this.isVisible(chat));
  }
}

function lookOf(asking: number, running: number): [icon: string, state?: string] {
  if (asking > 0) return ['bell-dot', vscode.l10n.t('waiting for you')];
  if (running === 0) return ['compass'];
  return ['loading~spin', running === 1 ? vscode.l10n.t('working') : vscode.l10n.t('{0} chats working', running)];
}
