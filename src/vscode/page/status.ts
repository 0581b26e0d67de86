import * as vscode from 'vscode';
import { mayBeInRepository } from '../../exec/git.js';
import { limitsOf } from '../../goal/goal-options.js';
import type { QueuedMessage } from '../../protocol/events/events.js';
import { inferMode } from '../../protocol/mode/infer-mode.js';
import type { FileLine, Status, Tab } from '../../protocol/page/status.js';
import type { RunState } from '../../protocol/state/run.js';
import { INITIAL_STATE } from '../../protocol/state/state.js';
import { modeOfNextTask, needsPlan, type TaskState } from '../../protocol/state/task.js';
import type { QueuedItem } from '../../protocol/transcript/items.js';
import { chipOf } from '../../protocol/transcript/transcript.js';
import { builtInToolLabels } from '../../session/tool-labels.js';
import { agentCommandIn } from '../agents/start-agents.js';
import { folderOffersOf } from '../chat/ask-in-folder.js';
import type { ReadOnlyChat } from '../chat/read-only-chat.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { splitModeCommand } from '../chat/mode-choice.js';
import { runSettings } from '../chat/run-settings.js';
import { chosenAgentName, customAgents } from '../external/agent-settings.js';
import { describeOptions } from '../external/pick-agent-option.js';
import { GOAL_COMMAND } from '../goal/goals.js';
import { isBuiltInPrompt } from '../input/built-in-prompts.js';
import type { InputBox } from '../input/input-box.js';
import { configuredEffort, configuredModel } from '../model/model-settings.js';
import { describeDecision } from '../review/hunk-words.js';
import { idsOf, type ReviewFile } from '../review/review-file.js';
import { findBlocker } from './blockers.js';
import { goalLine } from './goal-line.js';
import { questionWithVerdict, verdictCard } from './verdict-card.js';

/** All that the page shows besides the transcript. */
export function statusOf(chats: Chats, input: InputBox): Status {
  const chat = chats.current;
  const state = chat?.state ?? INITIAL_STATE;
  const { transcript, task, goal, result, queue, spending, pendingWork, subagents } = state;
  const isIdle = activityOf(chat).kind === 'idle';
  const hasManyFolders = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  const agent = chosenAgentName();
  const verdict = chat && verdictCard(chat);
  const listsErrors = verdict?.stale === false && verdict.findings.some(({ role }) => role === 'error');
  return {
    toolLabels: chat?.toolLabels ?? builtInToolLabels(),
    tabs: [
      ...[...chats.open.values()].map(tabOf),
      ...[...chats.readOnlyChats.values()].map(readOnlyTab),
      ...((chat ?? chats.readOnly) ? [] : [emptyTab()]),
    ],
    ...input.shownChips,
    context: transcript.context,
    checklist: isIdle ? undefined : checklistOf(task),
    canCommit:
      isIdle && pendingWork.accepts > 0 && chat?.files.list.length === 0 && mayBeInRepository(chat.workspace.root),
    activity: activityOf(chat),
    sentAt: Date.now(),
    queued: queue.waiting.map(queuedItem),
    spending: spending.requests > 0 ? spending : undefined,
    files: chat?.files.list.map((entry) => fileLine(entry, chat)) ?? [],
    processes: pendingWork.processes,
    installs: pendingWork.installs,
    isFindingErrors: isIdle && pendingWork.isFindingErrors,
    errors: chat?.pendingHunks.length && !listsErrors ? pendingWork.errors : [],
    canPreview: chat?.canPreview ?? false,
    undoable: chat && describeDecision(chat),
    goal: goalLine(goal),
    verdict,
    firstResult: state.question ? undefined : result.firstResult,
    question: chat && questionWithVerdict(chat),
    phase: phaseOf(task, isIdle),
    mode: modeOf(chats, input),
    moreAttempts: chat && goal.isBlocked ? limitsOf(runSettings(chat.workspace.folder).goal).maxAttempts : undefined,
    watches: subagents.watches,
    lessons: pendingWork.lessons,
    rateable: isIdle ? chat?.ratings.rateable : undefined,
    triesEveryRun: chats.trySwitch.isOn,
    model: agent ?? configuredModel()?.name,
    agent: agent === undefined ? undefined : { options: describeOptions(chats.agentOffers.of(chat?.state)) },
    customAgents: customAgents().map(({ name }) => name),
    effort: configuredEffort(),
    folder: chat && hasManyFolders ? vscode.workspace.getWorkspaceFolder(chat.workspace.folder)?.name : undefined,
    folderOffers: chat && hasManyFolders ? folderOffersOf(chats, chat) : [],
    elsewhere: chats.readOnly && { cause: chats.readOnly.cause },
    blocker: findBlocker(),
  };
}

function tabOf(chat: Chat): Tab {
  const state = chat.state.question ? 'asking' : chat.isRunning ? 'running' : 'idle';
  return { session: chat.session.runId, title: chat.title, state, hunks: chat.hunkCount };
}

function readOnlyTab({ place, title }: ReadOnlyChat): Tab {
  return { session: place.runId, title, state: 'elsewhere', hunks: 0 };
}

function emptyTab(): Tab {
  return { session: null, title: vscode.l10n.t('New chat'), state: 'idle', hunks: 0 };
}

function checklistOf({ checklist, phase }: TaskState): Status['checklist'] {
  return phase !== 'verify' && phase !== 'done' && checklist && checklist.steps.length > 1 ? checklist : undefined;
}

/** A run is over for the page once its verdict is up to date. */
function activityOf(chat: Chat | undefined): RunState {
  const { run } = chat?.state ?? INITIAL_STATE;
  return run.kind === 'idle' && chat?.verdicts.isBehind ? { kind: 'working' } : run;
}

function queuedItem({ id, kind, message, focus, attachments }: QueuedMessage): QueuedItem {
  return { id, as: kind, text: message, focus, attached: attachments?.map(chipOf) };
}

function fileLine({ layer, path, kind, from, added, removed, hunks }: ReviewFile, { verdicts }: Chat): FileLine {
  const ids = idsOf([{ hunks }]);
  return {
    layer,
    path,
    kind,
    from,
    added,
    removed,
    conflicts: hunks.filter((hunk) => hunk.conflict).length,
    isFlagged: verdicts.warningsOn(ids).length > 0,
    hasNote: verdicts.notesOn(ids).length > 0,
    hunks: ids,
  };
}

/** Phases are hidden for a question, which ends in the first phase, and for a task too small for a plan. */
function phaseOf(task: TaskState, isIdle: boolean): Status['phase'] {
  const { phase, plan } = task;
  const hasPhases = plan ? plan.steps.length > 0 : needsPlan(task);
  return phase === 'done' || !hasPhases || (phase === 'discuss' && isIdle) ? undefined : phase;
}

function modeOf({ modes, current: chat }: Chats, { text: typed, command }: InputBox): Status['mode'] {
  if (isBuiltInPrompt(command)) return { picked: 'quick', next: 'quick' };
  const { pick, text } = splitModeCommand(typed);
  const picked = pick ?? modes.picked;
  const agent = agentCommandIn(text)?.name;
  if (agent) return { picked, next: agent === 'plan' ? 'normal' : undefined };
  if (GOAL_COMMAND.test(text) || (chat?.state.goal.isBlocked && !pick)) return { picked, next: 'goal' };
  const chosen = modeOfNextTask((chat?.state ?? INITIAL_STATE).task, picked === 'auto' ? undefined : picked);
  return { picked, next: text.trim() === '' ? undefined : (chosen ?? inferMode(text)) };
}
