import * as vscode from 'vscode';
import type { Action } from '../webview/protocol.js';

const COMMANDS: Record<Action, string> = {
  stop: 'tiller.stop',
  'go-on': 'tiller.goOn',
  'run-goal': 'tiller.runGoal',
  'resume-goal': 'tiller.resumeGoal',
  undo: 'tiller.undo',
  'export-patch': 'tiller.exportPatch',
  'toggle-try': 'tiller.toggleTryAfterEveryRun',
  'review-all': 'tiller.reviewAllFiles',
  'set-up-model': 'tiller.setUpModel',
  'model-settings': 'tiller.openModelSettings',
  'new-chat': 'tiller.newChat',
  'show-prompt': 'tiller.showPrompt',
  'open-folder': 'vscode.openFolder',
  'manage-trust': 'workbench.trust.manage',
};

/** The chat page can run these commands and no others. */
export async function perform(action: Action): Promise<void> {
  await vscode.commands.executeCommand(COMMANDS[action]);
}
