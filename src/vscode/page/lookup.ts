import path from 'node:path';
import * as vscode from 'vscode';
import { statBelow } from '../../draft/files/disk.js';
import { pathWithin } from '../../draft/files/paths.js';
import type { ShownChips } from '../../protocol/page/chips.js';
import type { Lookups, Starters } from '../../protocol/page/messages.js';
import { projectChecks } from '../../verify/project/project-checks.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { ageOf } from '../chat/history-picker.js';
import { projectAt } from '../editor/toolchain.js';
import type { ChipFinder } from '../input/chip-finder.js';
import { asShown } from '../input/chip.js';
import { asEarlier, messageAt } from '../input/earlier-message.js';
import type { FileIndex } from '../input/file-index.js';
import type { Mentions } from '../input/mentions.js';
import type { SlashCommands } from '../input/slash-commands.js';
import { agentRows } from '../external/agent-rows.js';
import { chosenAgentId } from '../external/agent-settings.js';
import { configuredModel } from '../model/model-settings.js';
import { readySources } from '../model/pick-source.js';
import { sandboxLack } from '../security/sandbox-set-up.js';

interface Dependencies {
  chats: Chats;
  index: FileIndex;
  mentions: Mentions;
  slash: SlashCommands;
  finder: ChipFinder;
}

const MAX_SENT = 100;
const MAX_RECENT = 3;

/** Answers the page's read-only queries. */
export class Lookup {
  constructor(private readonly deps: Dependencies) {}

  async find(what: keyof Lookups, texts: string[]): Promise<Lookups[keyof Lookups]> {
    const { chats, mentions, slash } = this.deps;
    const [query = ''] = texts;
    switch (what) {
      case 'mentions':
        return mentions.matching(query);
      case 'symbols':
        return mentions.symbols(query);
      case 'commands':
        return slash.matching(query);
      case 'chips':
        return this.chipsOfEdit(query, texts[1] ?? '');
      case 'files': {
        const chat = await chats.find();
        const found = await Promise.all(texts.map(async (text) => chat && this.locate(chat, text)));
        return texts.filter((_, at) => found[at] !== undefined);
      }
      case 'sent': {
        const isInFront = ({ runId }: { runId: string }): number => Number(runId === chats.current?.session.runId);
        const stored = (await chats.stored()).sort((a, b) => isInFront(b) - isInFront(a));
        return [...new Set(stored.flatMap(({ messages }) => messages.toReversed()))].slice(0, MAX_SENT);
      }
      case 'starters':
        return this.starters();
      case 'steps':
        return chats.current?.state.subagents.transcripts.get(query)?.pages.flat() ?? [];
      case 'images':
        return chats.current?.imagesOf(query) ?? [];
    }
  }

  /** The file that a model or a command means, by its full path or by a unique suffix. */
  async locate(chat: Chat, text: string): Promise<string | undefined> {
    const { workspace, files } = chat;
    const { root, folder } = workspace;
    const file =
      pathWithin(root, path.resolve(root, text)) ?? pathWithin(folder.fsPath, path.resolve(folder.fsPath, text));
    if (!file) return undefined;
    const pending = files.list.map((entry) => entry.path);
    if (pending.includes(file) || statBelow(root, file)?.isFile()) return file;
    // In a command's output, only the part of a path after its last space is recognised.
    const rest = root.slice(root.lastIndexOf(' ') + 1);
    if (rest !== root && text.startsWith(rest + path.sep)) return this.locate(chat, root + text.slice(rest.length));
    const all = [...(await this.deps.index.of(folder, file)).files, ...pending];
    const [only, ...others] = new Set(all.filter((candidate) => candidate.endsWith(`/${file}`)));
    return others.length === 0 ? only : undefined;
  }

  /** `message` is the id of a queued message, or the number of one in the log. */
  private async chipsOfEdit(message: string, text: string): Promise<ShownChips> {
    const chat = await this.deps.chats.find();
    const queued = chat?.state.queue.waiting.find(({ id }) => id === message);
    const earlier = queued ? asEarlier(queued) : chat && messageAt(chat, Number(message));
    return asShown(chat && earlier ? await this.deps.finder.forEdit(earlier, text, chat) : { chips: [], unknown: [] });
  }

  private async starters(): Promise<Starters> {
    const [folder, ...others] = vscode.workspace.workspaceFolders ?? [];
    const isSetUp = Boolean(configuredModel() ?? chosenAgentId());
    const [stored, sources] = await Promise.all([this.deps.chats.stored(), isSetUp ? [] : readySources()]);
    const checks = folder && others.length === 0 ? projectChecks(projectAt(folder.uri)) : [];
    const lack = folder && vscode.workspace.isTrusted ? await sandboxLack() : undefined;
    return {
      lack: lack?.remedy?.kind === 'command' ? lack : undefined,
      offers: [...(isSetUp ? [] : agentRows()), ...sources].map(({ label, description = '' }) => ({
        label,
        description,
      })),
      check: checks.find(({ kind, command }) => kind === 'test' && !command.includes('`'))?.command,
      recent: stored.slice(0, MAX_RECENT).map((chat) => ({ session: chat.runId, title: chat.title, age: ageOf(chat) })),
    };
  }
}
