import fs from 'node:fs';
import * as vscode from 'vscode';
import { messageOf, Refusal } from '../../base/errors.js';
import type { ReadOnlyReason } from '../../protocol/page/status.js';
import { INITIAL_STATE, reduce } from '../../protocol/state/state.js';
import type { SessionCatalog } from '../../session/catalog.js';
import { Disposables } from '../disposables.js';
import { log } from '../log.js';
import { titleOf, type ChatPlace } from './chat.js';

const REFRESH_MS = 1000;

/** A chat that another window holds. This window follows its log, and writes nothing to it. */
export class ReadOnlyChat extends Disposables {
  state = INITIAL_STATE;
  private name: string | undefined;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(
    readonly place: ChatPlace,
    readonly cause: ReadOnlyReason['cause'],
    private readonly source: { catalog: SessionCatalog; logFile: string; isInFront: () => boolean },
  ) {
    super();
    const follow = (): void => void (source.isInFront() && this.refresh());
    fs.watchFile(source.logFile, { interval: REFRESH_MS, persistent: false }, follow);
    this.own({ dispose: () => fs.unwatchFile(source.logFile, follow) });
  }

  get title(): string {
    return this.name ?? titleOf(this.state);
  }

  /** If the log cannot be read, what was last read stays. Opening the chat then tells the user why. */
  async refresh(): Promise<void> {
    const { catalog } = this.source;
    try {
      const events = await catalog.events(this.place.runId);
      this.state = events.slice(this.state.lastSeq).reduce(reduce, this.state);
      this.name = catalog.nameOf(this.place.runId);
      this.changed.fire();
    } catch (error) {
      log.warn(messageOf(error));
    }
  }
}

export function readOnlyError(): Refusal {
  return new Refusal(vscode.l10n.t('This window can only read that chat.'));
}
