import * as vscode from 'vscode';
import type { FileLine, Status } from '../../webview/protocol.js';
import { configuredModel } from '../model/model-settings.js';
import { findObstacle } from '../obstacles.js';
import { idsOf, type Entry } from '../review/entries.js';
import type { Chat } from './chat.js';
import { goalLine } from './goal-line.js';

/** All that the page shows besides the transcript. */
export function statusOf(chat: Chat | undefined, triesEveryRun: boolean): Status {
  const hasManyFolders = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return {
    activity: chat?.isRunning ? chat.transcript.activity : { kind: 'idle' },
    queued: [...(chat?.transcript.queued.values() ?? [])],
    spending: chat?.spending.requests ? chat.spending : undefined,
    files: chat?.files.list.map(fileLine) ?? [],
    processes: [...(chat?.leftovers.processes ?? [])].map(([id, command]) => ({ id, command })),
    installs: [...(chat?.leftovers.installs ?? [])],
    undoable: chat?.leftovers.hasJustDecided ? describeDecision(chat) : undefined,
    goal: chat?.goal.standing && goalLine(chat.goal.standing),
    triesEveryRun,
    model: configuredModel()?.name,
    folder: chat && hasManyFolders ? vscode.workspace.getWorkspaceFolder(chat.workspace.folder)?.name : undefined,
    obstacle: findObstacle(),
  };
}

function fileLine({ hunks, ...entry }: Entry): FileLine {
  return { ...entry, conflicts: hunks.filter((hunk) => hunk.conflict).length, hunks: idsOf([{ hunks }]) };
}

function describeDecision({ session }: Chat): string | undefined {
  const { decision, paths = [] } = session.changes.undoable() ?? {};
  const where = paths.length === 1 ? (paths[0]?.split('/').at(-1) ?? '') : vscode.l10n.t('{0} files', paths.length);
  switch (decision) {
    case 'accept':
      return vscode.l10n.t('Accepted in {0}', where);
    case 'reject':
      return vscode.l10n.t('Rejected in {0}', where);
    case 'keep':
      return vscode.l10n.t('Kept in {0}', where);
    case 'take-back':
      return vscode.l10n.t('Taken back in {0}', where);
    default:
      return undefined;
  }
}
