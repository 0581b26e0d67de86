import * as vscode from 'vscode';
import { Disposables } from '../disposables.js';
import { plainText } from '../plain-text.js';
import { decide } from '../review/decide.js';
import type { Chat } from './chat.js';

const KEY = 'tryAfterEveryRun';

/** Whether each run ends with Try It. It is no setting, since a cloned repository's settings could turn that on. */
export class TrySwitch extends Disposables {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(private readonly state: vscode.Memento) {
    super();
  }

  get isOn(): boolean {
    return this.state.get(KEY, false);
  }

  async toggle(): Promise<void> {
    await this.state.update(KEY, !this.isOn);
    this.changed.fire();
  }
}

/** Applies the pending changes temporarily, unless the session holds them back for the user's review. */
export async function tryUnlessHeld(chat: Chat): Promise<void> {
  await chat.files.refresh();
  if (chat.pendingHunks.length === 0) return;
  const [reason] = await chat.session.reasonsToHold();
  if (reason === undefined) await decide(chat, 'draft', 'try', undefined);
  else
    void vscode.window.showInformationMessage(
      vscode.l10n.t('The changes were not tried. {0} Use Try It or Accept All to take them.', plainText(reason)),
    );
}
