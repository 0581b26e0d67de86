import * as vscode from 'vscode';
import type { AgentRequest } from '../../protocol/page/requests.js';
import type { ComparisonItem } from '../../protocol/transcript/agents.js';
import type { Chat } from '../chat/chat.js';
import { ensureIdle } from '../goal/goals.js';
import type { InputBox } from '../input/input-box.js';
import { dropLesson, testVariant } from '../learning/lessons.js';
import { ensureNotBlocked } from '../page/blockers.js';
import { startAgents } from './start-agents.js';
import type { WorkDiffs } from './work-diffs.js';

/** Handles the page's requests about sub-agents, ratings and lessons. */
export class AgentHandler {
  constructor(
    private readonly diffs: WorkDiffs,
    private readonly input: InputBox,
  ) {}

  async handle(chat: Chat, request: AgentRequest): Promise<void> {
    const { agents, memory } = chat.session;
    switch (request.type) {
      case 'steer-agent':
        // A steer that comes too late returns to the input box, where it can be sent to the main agent.
        await this.input.outbox.send(chat, request.text, () => agents.steer(request.id, request.text));
        return;
      case 'stop-agent':
        return stopOrDismiss(chat, request.id);
      case 'watch-again': {
        const watch = chat.state.subagents.watches.find(({ agent }) => agent.id === request.id);
        await startAgents(chat, { name: 'watch', words: watch?.agent.task ?? '' });
        return;
      }
      case 'show-work':
        return this.diffs.show(chat, request.id, nameOfWork(chat, request.id));
      case 'take-work':
        return canStart(chat) ? chat.check(() => agents.take(request.id)) : undefined;
      case 'dismiss-work':
        return agents.dismiss(request.id);
      case 'answer-suggestion':
        return answerSuggestion(chat, request.id, request.answer);
      case 'start-proposal':
        return startProposal(chat, request.seq, request.index);
      case 'rate':
        return chat.rate(request.seq, request.stars);
      case 'answer-lesson':
        if (request.answer === 'test') return testVariant(chat, { kind: 'lesson', text: request.text });
        return request.answer === 'keep' ? memory.keep(request.id, request.text) : memory.dismiss(request.id);
      case 'remove-lesson':
        return dropLesson(chat, request.text);
    }
  }
}

/** A watch that has ended is dismissed, with its offer. A watch that is stopped keeps its offer. */
async function stopOrDismiss({ session }: Chat, id: string): Promise<void> {
  const state = session.state.subagents.watches.find(({ agent }) => agent.id === id)?.agent.state;
  if (state === undefined || state === 'working' || state === 'idle') return session.agents.stop(id);
  session.agents.dismiss(id);
  if (session.state.subagents.watches.some(({ agent }) => agent.id === id))
    session.dispatch({ type: 'dismiss', what: 'watch', id });
}

function canStart(chat: Chat): boolean {
  return ensureNotBlocked() && ensureIdle(chat);
}

function comparisonsOf({ state: { transcript } }: Chat): ComparisonItem[] {
  return transcript.pages.flat().filter((item) => item.kind === 'comparison');
}

function nameOfWork(chat: Chat, id: string): string {
  for (const { attempts } of comparisonsOf(chat)) {
    const index = attempts.findIndex((attempt) => attempt.id === id);
    if (index >= 0) return vscode.l10n.t('Attempt {0}: {1}', index + 1, attempts[index]?.model ?? '');
  }
  return vscode.l10n.t('Offered Fix');
}

async function answerSuggestion(chat: Chat, id: string, answer: 'applied' | 'dismissed'): Promise<void> {
  const { suggestion, command } = comparisonsOf(chat).find((comparison) => comparison.id === id) ?? {};
  if (suggestion?.status !== 'open' || (answer === 'applied' && !canStart(chat))) return;
  chat.session.agents.answerSuggestion(id, answer);
  if (answer === 'applied') await chat.runTask(suggestion.text, { mode: 'quick', check: command });
}

async function startProposal(chat: Chat, seq: number, index: number): Promise<void> {
  const goal = chat.state.transcript.pages
    .flat()
    .filter((item) => item.kind === 'proposals')
    .find((item) => item.seq === seq)?.goals[index];
  if (!goal || !canStart(chat)) return;
  const { text, command, isOffline } = goal;
  await (command === undefined ? chat.runTask(text) : chat.start({ type: 'goal', text, command, isOffline }));
}
