import * as vscode from 'vscode';
import { messageOf, Refusal } from '../base/errors.js';
import { StaleHunkError } from '../draft/review/change-manager.js';
import { log } from './log.js';
import { plainText } from './plain-text.js';

/** Shows the user what went wrong. */
export function reportError(error: unknown): void {
  log.error(error instanceof Error && !(error instanceof Refusal) ? error : messageOf(error));
  if (error instanceof StaleHunkError) {
    void vscode.window.showWarningMessage(
      vscode.l10n.t('That hunk has changed since it was shown, so nothing was decided. Look at it again.'),
    );
  } else void vscode.window.showErrorMessage(plainText(messageOf(error)));
}
