import * as vscode from 'vscode';
import type { Blocker } from '../../protocol/page/status.js';
import { chosenAgentId } from '../external/agent-settings.js';
import { configuredModel } from '../model/model-settings.js';
import { perform } from './actions.js';

/** The first thing that keeps a run from starting. */
export function findBlocker(): Blocker | undefined {
  if (!vscode.workspace.workspaceFolders?.length) {
    return {
      title: vscode.l10n.t('No folder is open'),
      detail: vscode.l10n.t('Tiller works in a draft of a folder.'),
      remedy: { label: vscode.l10n.t('Open Folder'), action: 'open-folder' },
    };
  }
  if (!vscode.workspace.isTrusted) {
    return {
      title: vscode.l10n.t('This workspace is not trusted'),
      detail: vscode.l10n.t("Tiller runs a project's commands, so it works only in a workspace that you trust."),
      remedy: { label: vscode.l10n.t('Manage Workspace Trust'), action: 'manage-trust' },
    };
  }
  if (!configuredModel() && !chosenAgentId()) {
    return {
      title: vscode.l10n.t('No model is set up'),
      detail: vscode.l10n.t(
        "Tiller works with Copilot's models, any OpenAI-compatible server, or an agent such as Claude Code or Codex.",
      ),
      remedy: { label: vscode.l10n.t('Set Up Model'), action: 'set-up-model' },
    };
  }
  return undefined;
}

/** Whether a run can start. If not, the user is told why and offered the next step. */
export function ensureNotBlocked(): boolean {
  const blocker = findBlocker();
  if (!blocker) return true;
  const { title, detail, remedy } = blocker;
  void vscode.window
    .showWarningMessage(vscode.l10n.t('{0}. {1}', title, detail), remedy.label)
    .then((choice) => (choice ? perform(remedy.action) : undefined));
  return false;
}
