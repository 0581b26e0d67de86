import type * as vscode from 'vscode';
import { pickFolder, type Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import type { Command } from '../commands.js';
import { ensureIdle } from '../goal/goals.js';
import type { InsightsPanel } from '../learning/insights-panel.js';
import { askAndTestInstructions, openLessons, pickAndTestLesson } from '../learning/lessons.js';
import { ensureNotBlocked } from '../page/blockers.js';
import type { ChatView } from '../page/chat-view.js';
import { newRole } from './new-role.js';
import { startAgents, type AgentCommand } from './start-agents.js';

interface Dependencies {
  chats: Chats;
  view: ChatView;
  insights: InsightsPanel;
}

/** The commands for other agents and for learning, by their ids without `tiller.`. */
export function agentCommandsOf({ chats, view, insights }: Dependencies): Record<string, Command> {
  const inChat = async (action: (chat: Chat) => Promise<unknown>): Promise<void> => {
    const chat = ensureNotBlocked() && (await chats.ensure());
    if (chat) await action(chat);
  };
  const start =
    (name: AgentCommand['name']): Command =>
    (words: unknown) =>
      inChat(
        async (chat) =>
          (await startAgents(chat, { name, words: typeof words === 'string' ? words : '' })) && view.reveal(),
      );
  const folder = async (): Promise<vscode.Uri | undefined> => (await chats.find())?.workspace.folder ?? pickFolder();

  return {
    explore: start('explore'),
    plan: start('plan'),
    compare: start('compare'),
    watch: start('watch'),
    newRole: async () => newRole(await folder(), chats.home),
    improveAnswer: () => inChat(async (chat) => ensureIdle(chat) && chat.start({ type: 'improve-answer' })),
    openLessons: () => folder().then((found) => found && openLessons(found)),
    testLesson: () => inChat(pickAndTestLesson),
    testInstructions: () => inChat(askAndTestInstructions),
    showInsights: () => insights.show(),
    deleteInsights: () => insights.delete(),
  };
}
