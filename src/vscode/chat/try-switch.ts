import * as vscode from 'vscode';
import { Disposables } from '../disposables.js';
import { plainText } from '../plain-text.js';
import { reportError } from '../report-error.js';
import { decide } from '../review/decide.js';
import { listOfPaths, save, unsavedAmong } from '../review/offer-to-save.js';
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

/** Applies the pending changes temporarily, or tells the user what holds them back. */
export async function tryUnlessHeld(chat: Chat, { isInFront }: { isInFront: boolean }): Promise<void> {
  await chat.files.refresh();
  const pending = chat.files.list.filter(({ layer }) => layer === 'draft');
  if (pending.length === 0) return;
  // The user's files would mix the work of several chats.
  if (!isInFront) return tellOfSkip(vscode.l10n.t('"{0}" is not the chat in front.', chat.title));
  const [reason] = await chat.session.reasonsToHold();
  if (reason !== undefined) return tellOfSkip(reason);
  const unsaved = unsavedAmong(chat, pending);
  if (unsaved.length > 0) offerToSaveAndTry(chat, unsaved).catch(reportError);
  else await decide(chat, 'draft', 'try', undefined);
}

export function tellOfSkip(reason: string): void {
  void vscode.window.showInformationMessage(
    vscode.l10n.t('The changes were not tried. {0} Use Try It or Accept All to take them.', plainText(reason)),
  );
}

async function offerToSaveAndTry(chat: Chat, paths: string[]): Promise<void> {
  const ids = chat.pendingHunks;
  const message = vscode.l10n.t(
    'The changes were not tried, because of unsaved text in {0}.',
    plainText(listOfPaths(paths).join(', ')),
  );
  if ((await vscode.window.showInformationMessage(message, vscode.l10n.t('Save and Try'))) && (await save(chat, paths)))
    await decide(chat, 'draft', 'try', ids);
}
