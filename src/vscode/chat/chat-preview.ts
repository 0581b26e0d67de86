import fs from 'node:fs';
import * as vscode from 'vscode';
import { messageOf, Refusal } from '../../base/errors.js';
import type { Elsewhere } from '../../protocol/page.js';
import { Timeline } from '../../protocol/timeline.js';
import { Transcript } from '../../protocol/transcript/transcript.js';
import { titleFrom, type SessionCatalog } from '../../session/catalog.js';
import { Disposables } from '../disposables.js';
import { log } from '../log.js';
import type { ChatPlace } from './chats.js';

const REFRESH_MS = 1000;

/** A chat that another window holds. This window follows its log, and writes nothing to it. */
export class ChatPreview extends Disposables {
  readonly transcript = new Transcript();
  private readonly timeline = new Timeline([this.transcript]);
  private count = 0;
  private name: string | undefined;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(
    readonly place: ChatPlace,
    readonly cause: Elsewhere['cause'],
    private readonly source: { catalog: SessionCatalog; logFile: string; isInFront: () => boolean },
  ) {
    super();
    const follow = (): void => void (source.isInFront() && this.refresh());
    fs.watchFile(source.logFile, { interval: REFRESH_MS, persistent: false }, follow);
    this.own({ dispose: () => fs.unwatchFile(source.logFile, follow) });
  }

  get title(): string {
    const first = this.transcript.items.find((item) => item.kind === 'message');
    return this.name ?? (titleFrom(first?.text) || vscode.l10n.t('New chat'));
  }

  /** If the log cannot be read, what was last read stays. Opening the chat then tells the user why. */
  async refresh(): Promise<void> {
    const { catalog } = this.source;
    try {
      const events = await catalog.events(this.place.runId);
      for (const event of events.slice(this.count)) this.timeline.append(event);
      this.count = Math.max(this.count, events.length);
      this.name = catalog.nameOf(this.place.runId);
      this.changed.fire();
    } catch (error) {
      log.warn(messageOf(error));
    }
  }
}

export function heldElsewhere(): Refusal {
  return new Refusal(vscode.l10n.t('This window can only read that chat.'));
}
