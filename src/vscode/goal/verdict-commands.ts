// What the user can do with a verdict.
import * as vscode from 'vscode';
import { hasAny } from '../../verify/verdict.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { ensureNotBlocked } from '../page/blockers.js';
import { decide } from '../review/decide.js';
import { ensureIdle, pickCommand } from './goals.js';

/** Checks the workspace plus the hunks that are still pending, by the last verdict's command or by one that the user picks. */
export async function verify(chats: Chats, { picks }: { picks: boolean }): Promise<void> {
  const chat = await idleChat(chats);
  const { command: last, allowsOldFailures = true } = (!picks && chat?.verdicts.latest) || {};
  // A goal that only lacked a connection goes on, since its check alone would fail and repair nothing.
  const { step, goal } = chat?.state.goal ?? {};
  const wasCutOff = hasAny(chat?.verdicts.latest?.findings ?? [], ['network', 'running-app']);
  if (chat && wasCutOff && step === 'interrupted' && last === goal?.command) return chat.start({ type: 'goal' });
  const unusable = chat?.verdicts.latest?.outcome === 'not-run' ? chat.verdicts.latest.command : undefined;
  const title = vscode.l10n.t('Verify Changes');
  const command = chat && (last ?? (await pickCommand(chat.workspace.folder, title, undefined, { unusable })));
  if (chat && command && ensureIdle(chat))
    await chat.check(() => chat.session.dispatch({ type: 'verify', command, allowsOldFailures }));
}

/** Runs what the last verdict offers: the stages that did not run, or the check with its build step. */
export async function completeCheck(chats: Chats): Promise<void> {
  const chat = await idleChat(chats);
  const { findings = [], allowsOldFailures } = chat?.verdicts.latest ?? {};
  const command = findings.find((finding) => finding.command !== undefined)?.command;
  if (chat && command) await chat.check(() => chat.session.dispatch({ type: 'verify', command, allowsOldFailures }));
}

export async function findNeededHunks(chats: Chats): Promise<void> {
  const chat = await idleChat(chats);
  if (!chat || !(await chats.withChanges('draft'))) return;
  await chat.verdicts.refresh();
  if (chat.verdicts.latest?.stale !== false || !chat.verdicts.latest.command) await verify(chats, { picks: false });
  const { command, outcome, stale, hasFailedBefore } = chat.verdicts.latest ?? {};
  if (command === undefined || stale) return;
  if (outcome === 'passed' && hasFailedBefore)
    return chat.check(() => chat.session.dispatch({ type: 'needed-hunks', command }));
  void vscode.window.showInformationMessage(
    outcome === 'passed'
      ? vscode.l10n.t('The check passes without these changes too, so it cannot tell which are needed.')
      : vscode.l10n.t('The check does not pass, so no hunk is known to be needed.'),
  );
}

/** Rejects the hunks that are not needed, and verifies the rest. */
export async function rejectSpareHunks(chats: Chats): Promise<void> {
  const chat = await idleChat(chats);
  await chat?.verdicts.refresh();
  const spare = chat?.spareHunks ?? [];
  if (!chat || spare.length === 0) return;
  await decide(chat, 'draft', 'reject', spare);
  await verify(chats, { picks: false });
}

/** Has the model mend what the last verdict found. */
export async function repair(chats: Chats): Promise<void> {
  const chat = await idleChat(chats);
  const { command, outcome, allowsOldFailures } = chat?.verdicts.latest ?? {};
  if (!chat || !command) return;
  if (chat.state.goal.isBlocked && command === chat.state.goal.goal?.command) return chat.start({ type: 'continue' });
  // Where old failures are all that is left, they are what the user means.
  const options = { command, allowsOldFailures: allowsOldFailures && outcome === 'failed' };
  await chat.start({ type: 'goal', ...options, continuesTask: true });
}

async function idleChat(chats: Chats): Promise<Chat | undefined> {
  const chat = ensureNotBlocked() && ((await chats.find()) ?? (await chats.withChanges()));
  if (chat) await chat.verdicts.upToDate;
  return chat && ensureIdle(chat) ? chat : undefined;
}
