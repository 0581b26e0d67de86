import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { cleanUpReplicas } from '../session/clean-up.js';
import { deleteChat, exportChat, forkChat, onChatInFront, renameChat } from './chat/chat-commands.js';
import type { Chats } from './chat/chats.js';
import { showHistory } from './chat/history-picker.js';
import { tellOfSkip } from './chat/try-switch.js';
import type { WarmUp } from './chat/warm-up.js';
import { checkSetup } from './check-setup.js';
import {
  addToChat,
  attachFile,
  editSelection,
  explain,
  fix,
  targetOf,
  type ActionDependencies,
} from './editor/editor-actions.js';
import type { FixWithTiller } from './editor/fix-with-tiller.js';
import { askForGoal, runGoalWithProgress } from './goal/goals.js';
import { completeCheck, findNeededHunks, rejectSpareHunks, repair, verify } from './goal/verdict-commands.js';
import { log } from './log.js';
import type { ApiKeys } from './model/api-keys.js';
import type { ModelPicker } from './model/model-picker.js';
import { chosenAgentId } from './external/agent-settings.js';
import { pickAgentOption } from './external/pick-agent-option.js';
import { pickEffort } from './model/pick-effort.js';
import { ModelSetUp } from './model/set-up-model.js';
import { ensureNotBlocked } from './page/blockers.js';
import { promptText } from './prompt-text.js';
import { exportReceipt, verifyAuditLog } from './security/audit.js';
import { forgetPermissions, openPolicy } from './security/permissions.js';
import { setUpSandbox } from './security/sandbox-set-up.js';
import type { TextView } from './text-view.js';

interface Dependencies extends ActionDependencies {
  keys: ApiKeys;
  models: ModelPicker;
  prompt: TextView;
  report: TextView;
  fixes: FixWithTiller;
  warmUp: WarmUp;
}

export type Command = (...args: never[]) => unknown;

/** The commands, by their ids without `tiller.`. */
export function commandsOf(deps: Dependencies): Record<string, Command> {
  const { chats, view, keys, models } = deps;
  const onCode =
    (action: typeof explain, needsLines = false): Command =>
    async (uri: unknown, selected: unknown) => {
      await chats.find();
      await action(deps, targetOf(deps, uri, selected, { needsLines }));
    };
  return {
    runGoal: (words: unknown) => runGoal(deps, typeof words === 'string' ? words : ''),
    resumeGoal: async () => ensureNotBlocked() && (await chats.find())?.start({ type: 'goal' }),
    goOn: async () => ensureNotBlocked() && (await chats.find())?.start({ type: 'continue' }),
    leaveGoal: async () => (await chats.find())?.abandonGoal(),
    runGoalAsTask: () => runGoalAsTask(chats),
    verifyChanges: () => verify(chats, { picks: true }),
    checkAgain: () => verify(chats, { picks: false }),
    completeCheck: () => completeCheck(chats),
    findNeededHunks: () => findNeededHunks(chats),
    rejectSpareHunks: () => rejectSpareHunks(chats),
    repair: () => repair(chats),
    propose: (message: string, file?: vscode.Uri) => propose(deps, message, file),
    fixTerminal: () => deps.fixes.fixTerminal(),
    steer: () => steer(deps),
    stop: () => stop(chats),
    setUpModel: () => models.setUp(),
    pickModel: () => models.pick(),
    pickEffort: () => (chosenAgentId() ? pickAgentOption(chats) : pickEffort()),
    pickAgentOption: () => pickAgentOption(chats),
    addFallbackModel: () => new ModelSetUp(keys, 'fallback').run(),
    addRivalModel: () => new ModelSetUp(keys, 'rival').run(),
    setUpSummaryModel: () => new ModelSetUp(keys, 'summary').run(),
    openModelSettings: async () => vscode.commands.executeCommand('workbench.action.openSettings', 'tiller.model'),
    showPrompt: () => showPrompt(deps),
    cleanUpReplicas: () => deps.warmUp.release().then(() => cleanUp(chats)),

    showLog: () => log.show(),
    openWalkthrough,

    focusChat: async (runId: unknown) => {
      if (typeof runId === 'string' && chats.open.has(runId)) await chats.show(runId);
      await view.reveal();
    },
    openChatInEditor: () => view.moveTo('tab'),
    moveChatToSidebar: () => view.moveTo('sidebar'),
    newChat: () => chats.switchTo().then(() => view.reveal()),
    showHistory: async (query: unknown) =>
      (await showHistory(chats, typeof query === 'string' ? query : '')) && view.reveal(),
    renameChat: (name: unknown) =>
      onChatInFront(chats, (_, chat) => renameChat(chats, chat, typeof name === 'string' ? name : undefined)),
    deleteChat: () => onChatInFront(chats, deleteChat),
    forkChat: () => onChatInFront(chats, forkChat),
    exportChat: () => onChatInFront(chats, exportChat),

    attachFile: () => attachFile(deps),
    addToChat: onCode(addToChat),
    explain: onCode(explain),
    fix: onCode(fix),
    editSelection: onCode(editSelection, true),

    forgetAllowedCommands: () => forgetPermissions(chats),
    setUpSandbox,
    checkSetup: () => checkSetup(deps),
    openPolicy: () => openPolicy(chats),
    openSecuritySettings: async () =>
      vscode.commands.executeCommand('workbench.action.openSettings', 'tiller.security'),
    verifyAuditLog: (log?: vscode.Uri) => verifyAuditLog(chats, log),
    exportReceipt: () => exportReceipt(chats),
  };
}

async function runGoal({ chats, view }: Dependencies, words: string): Promise<void> {
  const chat = ensureNotBlocked() && (await chats.ensure());
  const goal = chat && (await askForGoal(chat, words));
  if (chat && goal) await Promise.all([runGoalWithProgress(chat, goal), view.reveal()]);
}

async function stop(chats: Chats): Promise<void> {
  const chat = await chats.find();
  const wasRunning = chat?.isRunning;
  chat?.session.abort();
  if (wasRunning && chats.trySwitch.isOn && chat.pendingHunks.length > 0)
    tellOfSkip(vscode.l10n.t('The run was stopped.'));
}

async function runGoalAsTask(chats: Chats): Promise<void> {
  const chat = ensureNotBlocked() && (await chats.find());
  const goal = chat && chat.state.goal.goal;
  if (goal) await chat.runTask(goal.text, { check: goal.command });
}

/** Puts a message into the input box, for the user to send. `file` is the file that the message is about. */
async function propose({ chats, input, view }: Dependencies, message: string, file?: vscode.Uri): Promise<void> {
  await chats.matchFolderOf(file);
  // The file's chip tells a new chat which folder is meant.
  if (file && (vscode.workspace.workspaceFolders?.length ?? 0) > 1) await input.chips.addAll([file]);
  input.giveBack(message);
  await view.reveal();
}

async function showPrompt({ chats, prompt }: Dependencies): Promise<void> {
  const chat = ensureNotBlocked() && (await chats.ensure());
  if (chat) await prompt.show(promptText(await chat.session.getPrompt()));
}

async function steer(deps: Dependencies): Promise<void> {
  const { chats } = deps;
  const chat = await chats.find();
  if (!chat?.isRunning) {
    void vscode.window.showInformationMessage(vscode.l10n.t('Tiller is not running, so there is nothing to steer.'));
    return;
  }
  const typed = await vscode.window.showInputBox({
    title: vscode.l10n.t('Steer Tiller'),
    placeHolder: vscode.l10n.t('What should it do differently?'),
    ignoreFocusOut: true,
  });
  const message = typed?.trim();
  if (!message) return;
  // The run may have ended while the user typed.
  if (chats.current !== chat || !chats.current.isRunning) return propose(deps, message);
  if (!(await deps.input.outbox.send(chat, message, () => chat.send(message)))) await deps.view.reveal();
}

/** Opens twice: the editor loads walkthroughs on the first request, and meanwhile shows its own. */
async function openWalkthrough(): Promise<void> {
  const open = (): Thenable<void> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', 'tiller.tiller#start');
  await open();
  await sleep(500);
  // In VS Code 1.105, the editor's own page would stay in front.
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  if (activeTab && activeTab.input === undefined && !activeTab.label.includes('Tiller'))
    await vscode.window.tabGroups.close(activeTab);
  await open();
}

async function cleanUp({ home }: Chats): Promise<void> {
  const title = vscode.l10n.t('Deleting replicas…');
  const bytes = await vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () =>
    cleanUpReplicas({ home }),
  );
  const megabytes = (bytes / 2 ** 20).toFixed(1);
  void vscode.window.showInformationMessage(
    vscode.l10n.t('Freed {0} MB. Replicas that an open chat is using were kept.', megabytes),
  );
}
