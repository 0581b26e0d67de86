import * as vscode from 'vscode';
import { limitsOf } from '../../goal/goal-options.js';
import type { Activity, FileLine, Phase, Status, Tab } from '../../protocol/page.js';
import { agentCommandIn } from '../agents/starting.js';
import { folderOffersOf } from '../chat/ask-in-folder.js';
import type { ChatPreview } from '../chat/chat-preview.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { splitModeCommand } from '../chat/mode-choice.js';
import { runSettings } from '../chat/run-settings.js';
import { GOAL_COMMAND } from '../goal/goals.js';
import type { InputBox } from '../input/input-box.js';
import { configuredModel } from '../model/model-settings.js';
import { idsOf, type ReviewFile } from '../review/entries.js';
import { findBlocker } from './blockers.js';
import { goalLine } from './goal-line.js';
import { questionWithVerdict, verdictCard } from './verdict-card.js';

/** All that the page shows besides the transcript. */
export function statusOf(chats: Chats, input: InputBox): Status {
  const chat = chats.current;
  const hasManyFolders = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return {
    tabs: [
      ...[...chats.open.values()].map(tabOf),
      ...[...chats.previews.values()].map(previewTab),
      ...((chat ?? chats.preview) ? [] : [emptyTab()]),
    ],
    chips: input.chips.list.map(({ id, kind, label }) => ({ id, kind, label })),
    context: chat?.transcript.context,
    checklist: chat && checklistOf(chat),
    canCommit: chat !== undefined && !chat.isRunning && chat.leftovers.written.size > 0 && chat.files.list.length === 0,
    activity: activityOf(chat),
    queued: [...(chat?.transcript.queued.values() ?? [])],
    spending: chat?.spending.requests ? chat.spending : undefined,
    files: chat?.files.list.map((entry) => fileLine(entry, chat)) ?? [],
    processes: [...(chat?.leftovers.processes ?? [])].map(([id, command]) => ({ id, command })),
    installs: [...(chat?.leftovers.installs ?? [])],
    undoable: chat?.leftovers.hasJustDecided ? describeDecision(chat) : undefined,
    goal: chat?.goal.standing && goalLine(chat.goal.standing),
    verdict: chat && verdictCard(chat),
    firstResult: chat?.questions.open ? undefined : chat?.verdicts.firstResult,
    question: chat && questionWithVerdict(chat),
    phase: chat && phaseOf(chat),
    mode: modeOf(chats, input.text),
    moreAttempts: chat?.goal.isBlocked ? limitsOf(runSettings(chat.workspace.folder).goal).maxAttempts : undefined,
    watches: [...(chat?.crew.watches.values() ?? [])],
    lessons: [...(chat?.leftovers.lessons.values() ?? [])],
    rateable: chat?.isRunning ? undefined : chat?.ratings.rateable,
    triesEveryRun: chats.trySwitch.isOn,
    model: configuredModel()?.name,
    folder: chat && hasManyFolders ? vscode.workspace.getWorkspaceFolder(chat.workspace.folder)?.name : undefined,
    folderOffers: chat && hasManyFolders ? folderOffersOf(chats, chat) : [],
    elsewhere: chats.preview && { cause: chats.preview.cause },
    blocker: findBlocker(),
  };
}

function tabOf(chat: Chat): Tab {
  const state = chat.questions.open ? 'asking' : chat.isRunning ? 'running' : 'idle';
  return { session: chat.session.runId, title: chat.title, state, hunks: chat.hunkCount };
}

function previewTab({ place, title }: ChatPreview): Tab {
  return { session: place.runId, title, state: 'elsewhere', hunks: 0 };
}

function emptyTab(): Tab {
  return { session: null, title: vscode.l10n.t('New chat'), state: 'idle', hunks: 0 };
}

function checklistOf({ workflow: { checklist, phase }, isRunning }: Chat): Status['checklist'] {
  return isRunning && phase !== 'verify' && phase !== 'done' && checklist && checklist.steps.length > 1
    ? checklist
    : undefined;
}

/** A run is over for the page once its verdict is up to date. */
function activityOf(chat: Chat | undefined): Activity {
  if (!chat?.isRunning) return { kind: 'idle' };
  return chat.transcript.activity.kind === 'idle' ? { kind: 'working' } : chat.transcript.activity;
}

function fileLine({ hunks, ...entry }: ReviewFile, { verdicts }: Chat): FileLine {
  const ids = idsOf([{ hunks }]);
  return {
    ...entry,
    conflicts: hunks.filter((hunk) => hunk.conflict).length,
    isFlagged: verdicts.warningsOn(ids).length > 0,
    hasNote: verdicts.notesOn(ids).length > 0,
    hunks: ids,
  };
}

/** A task that ends in its first phase was a question. One without a plan of the model's is too small for phases. */
function phaseOf({ workflow: { phase, plan, needsPlan }, isRunning }: Chat): Phase | undefined {
  return phase === 'done' || !(plan?.steps.length ?? needsPlan) || (phase === 'discuss' && !isRunning)
    ? undefined
    : phase;
}

function modeOf({ modes, current: chat }: Chats, typed: string): Status['mode'] {
  const { pick, text } = splitModeCommand(typed);
  const picked = pick ?? modes.picked;
  const agent = agentCommandIn(text)?.name;
  if (agent) return { picked, next: agent === 'plan' ? 'normal' : undefined };
  if (GOAL_COMMAND.test(text) || (chat?.goal.isBlocked && !pick)) return { picked, next: 'goal' };
  return { picked, next: text.trim() === '' ? undefined : modes.modeOf(text, chat?.workflow.phase === 'plan', picked) };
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
      return vscode.l10n.t('Reverted in {0}', where);
    default:
      return undefined;
  }
}
