import * as vscode from 'vscode';
import { plainText } from '../plain-text.js';
import { hunksToReview } from '../review/hunk-count.js';
import { deleteChat, exportChat, forkChat, renameChat, type ChatCommand } from './chat-commands.js';
import type { Chats, StoredChat } from './chats.js';

type Row = vscode.QuickPickItem & { chat: StoredChat };
type Button = vscode.QuickInputButton & { command: ChatCommand };

const CHARACTERS_BEFORE_MATCH = 20;
const EXCERPT_CHARACTERS = 160;
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** Lists the stored chats, and searches all that was said in them. Resolves to whether one was opened. */
export async function showHistory(chats: Chats, query = ''): Promise<boolean> {
  const picker = vscode.window.createQuickPick<Row>();
  Object.assign(picker, { title: vscode.l10n.t('Chat History'), value: query, busy: true });
  picker.placeholder = vscode.l10n.t('Search all that was said');
  const choice = new Promise<[Row?, ChatCommand?]>((resolve) => {
    picker.onDidAccept(() => resolve([picker.selectedItems[0]]));
    picker.onDidTriggerItemButton(({ item, button }) => resolve([item, (button as Button).command]));
    picker.onDidHide(() => resolve([]));
  });
  picker.show();
  const stored = await chats.stored().finally(() => (picker.busy = false));
  const fill = (): void => void (picker.items = stored.flatMap((chat) => rowFor(chat, picker.value, chats) ?? []));
  picker.onDidChangeValue(fill);
  fill();
  if (stored.length === 0) picker.placeholder = vscode.l10n.t('There are no chats in this folder yet');

  const [row, command] = await choice;
  const typed = picker.value;
  picker.dispose();
  if (!row) return false;
  await (command ? command(chats, row.chat) : chats.switchTo(row.chat));
  return command === renameChat || command === deleteChat ? showHistory(chats, typed) : command !== exportChat;
}

export function ageOf({ updatedAt }: StoredChat): string {
  const ms = Date.now() - Date.parse(updatedAt);
  const [unit, size] = UNITS.find(([, length]) => ms >= length) ?? ['second', Infinity];
  return new Intl.RelativeTimeFormat(vscode.env.language, { numeric: 'auto' }).format(-Math.floor(ms / size), unit);
}

/** Undefined unless the chat holds each word of the query. */
function rowFor(chat: StoredChat, query: string, chats: Chats): Row | undefined {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const texts = [chat.title, ...chat.messages, ...chat.said];
  const holders = words.map((word) => texts.find((text) => text.toLowerCase().includes(word)));
  if (holders.includes(undefined)) return undefined;

  const at = holders.findIndex((text) => text !== chat.title);
  const start = Math.max(0, (holders[at]?.toLowerCase().indexOf(words[at] ?? '') ?? 0) - CHARACTERS_BEFORE_MATCH);
  const excerpt = holders[at]
    ?.slice(start, start + EXCERPT_CHARACTERS)
    .replace(/\s+/g, ' ')
    .toWellFormed();
  const hasManyFolders = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  const facts = [
    chats.open.get(chat.runId)?.isRunning ? vscode.l10n.t('running') : ageOf(chat),
    chat.undecided > 0 && hunksToReview(chat.undecided),
    hasManyFolders && vscode.workspace.getWorkspaceFolder(chat.folder)?.name,
  ];
  const detail = chat.fault ?? (excerpt && `${start > 0 ? '…' : ''}${excerpt}`);
  return {
    chat,
    label: plainText(chat.title),
    description: plainText(facts.filter(Boolean).join(' · ')),
    detail: detail && plainText(detail),
    alwaysShow: true,
    buttons: [
      button('edit', vscode.l10n.t('Rename'), renameChat),
      button('repo-forked', vscode.l10n.t('Fork'), forkChat),
      button('markdown', vscode.l10n.t('Export as Markdown'), exportChat),
      button('trash', vscode.l10n.t('Delete'), deleteChat),
    ],
  };
}

function button(icon: string, tooltip: string, command: ChatCommand): Button {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip, command };
}
