import path from 'node:path';
import { statBelow } from '../../draft/files/disk.js';
import type { WindowFolder, WindowFolders } from '../../draft/files/window-folders.js';
import type { Item, MessageItem } from '../../protocol/transcript/items.js';
import { escapeRegExp } from '../../text/patterns.js';

/** The user's latest task with its steers, and all the items from there on. */
export function latestRequest(items: readonly Item[]): { messages: MessageItem[]; items: Item[] } {
  const start = items.findLastIndex((item) => item.kind === 'message' && item.as !== 'steer');
  const rest = start < 0 ? [] : items.slice(start);
  return { messages: rest.filter((item) => item.kind === 'message'), items: rest };
}

/** The other folders of the window that these items are about: by an attachment, or by name. */
export function mentionedFolders(items: Item[], folders: WindowFolders): WindowFolder[] {
  const { own, others } = folders;
  const labels = items
    .flatMap((item) => (item.kind === 'message' ? (item.attached ?? []) : []))
    .map(({ label }) => label);
  const attached = labels.filter((label) => label.startsWith('../')).map((label) => path.resolve(own.path, label));
  const holders = attached.map((file) => folders.otherHolding(file)?.path);
  const text = items.map(wordsIn).join('\n');
  return others.filter((folder) => {
    // A subfolder of the same name is the more likely meaning.
    const names = [folder.name, path.basename(folder.path)].filter((name) => !statBelow(own.path, name));
    const spellings = [...names, folders.pathTo(folder)].filter((spelling) => /[^./]/.test(spelling));
    return holders.includes(folder.path) || spellings.some((spelling) => hasWord(text, spelling));
  });
}

function wordsIn(item: Item): string {
  if (item.kind === 'tool') return item.subject;
  return item.kind === 'message' || item.kind === 'reply' ? item.text : '';
}

function hasWord(text: string, word: string): boolean {
  return new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w-])`, 'i').test(text);
}
