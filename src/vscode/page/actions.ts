import * as vscode from 'vscode';
import type { PageAction } from '../../protocol/page/status.js';

const COMMANDS: Record<PageAction, string> = {
  stop: 'tiller.stop',
  'go-on': 'tiller.goOn',
  'run-goal': 'tiller.runGoal',
  'resume-goal': 'tiller.resumeGoal',
  'leave-goal': 'tiller.leaveGoal',
  'run-as-task': 'tiller.runGoalAsTask',
  verify: 'tiller.checkAgain',
  'verify-other': 'tiller.verifyChanges',
  'complete-check': 'tiller.completeCheck',
  'find-needed': 'tiller.findNeededHunks',
  'reject-spare': 'tiller.rejectSpareHunks',
  repair: 'tiller.repair',
  undo: 'tiller.undo',
  'export-patch': 'tiller.exportPatch',
  'toggle-try': 'tiller.toggleTryAfterEveryRun',
  'review-all': 'tiller.reviewAllFiles',
  preview: 'tiller.preview',
  'set-up-model': 'tiller.setUpModel',
  'model-settings': 'tiller.openModelSettings',
  'pick-model': 'tiller.pickModel',
  'pick-effort': 'tiller.pickEffort',
  'pick-agent-option': 'tiller.pickAgentOption',
  'attach-file': 'tiller.attachFile',
  history: 'tiller.showHistory',
  walkthrough: 'tiller.openWalkthrough',
  commit: 'tiller.commitAccepted',
  'show-log': 'tiller.showLog',
  'new-chat': 'tiller.newChat',
  'show-prompt': 'tiller.showPrompt',
  'open-folder': 'vscode.openFolder',
  'manage-trust': 'workbench.trust.manage',
  'open-policy': 'tiller.openPolicy',
  'security-settings': 'tiller.openSecuritySettings',
  'set-up-sandbox': 'tiller.setUpSandbox',
  'improve-answer': 'tiller.improveAnswer',
  insights: 'tiller.showInsights',
};

/** The chat page can run these commands and no others. */
export async function perform(action: PageAction): Promise<void> {
  await vscode.commands.executeCommand(COMMANDS[action]);
}
