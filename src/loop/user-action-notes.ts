import damagedPrompt from '../../prompts/news/damaged.md';
import discardedPrompt from '../../prompts/news/discarded.md';
import editedPrompt from '../../prompts/news/edited.md';
import keptEditPrompt from '../../prompts/news/kept-edit.md';
import movedPrompt from '../../prompts/news/moved.md';
import notMovedPrompt from '../../prompts/news/not-moved.md';
import ranPrompt from '../../prompts/news/ran.md';
import rejectedPrompt from '../../prompts/news/rejected.md';
import undonePrompt from '../../prompts/news/undone.md';
import { describeEnd } from '../exec/run-process.js';
import { hasHunks, isSameStored } from '../protocol/events/changes.js';
import type { Events, RecordedEvent } from '../protocol/events/events.js';
import { fill } from '../text/template.js';

const MAX_ITEMS = 30;

/** Collects changes to the draft, mostly the user's, that the model has not been told of yet. */
export class UserActionNotes {
  /** By the decision that they tell of, or else by their text. */
  private readonly items = new Map<string, { text: string; file: string | undefined }>();

  apply(event: RecordedEvent): void {
    if (event.type === 'note' && event.isNews) this.reset();
    const item = itemFor(event);
    if (item === undefined) return;
    const key = event.type === 'decision' ? `${event.batch} ${event.path}` : item;
    const wasUntold = this.items.delete(key);
    // A decision that is undone before the model hears of it is no news.
    if (!wasUntold || event.type !== 'decision')
      this.items.set(key, { text: item, file: 'path' in event ? event.path : undefined });
  }

  get hasUntold(): boolean {
    return this.items.size > 0;
  }

  /** The files that the untold notes are about. */
  get files(): string[] {
    return [...this.items.values()].flatMap(({ file }) => file ?? []);
  }

  reset(): void {
    this.items.clear();
  }

  deliver(events: Events): void {
    const items = [...new Set([...this.items.values()].map(({ text }) => text))];
    if (items.length > MAX_ITEMS)
      items.splice(MAX_ITEMS, Infinity, `[And ${items.length - MAX_ITEMS} more like these.]`);
    if (items.length > 0) events.record({ type: 'note', text: items.join('\n\n'), isNews: true });
  }
}

function itemFor(event: RecordedEvent): string | undefined {
  if (event.type === 'edited') return fill(editedPrompt, { path: event.path });
  if (event.type === 'change' && event.movedFrom !== undefined)
    return fill(movedPrompt, { from: event.movedFrom, path: event.path });
  if (event.type === 'user-command-end')
    return fill(ranPrompt, { command: event.command, end: describeEnd(event.end), output: event.output.trim() });
  if (event.type === 'warning' && event.warning.kind === 'damaged-content')
    return fill(damagedPrompt, { message: event.warning.message });
  if (event.type !== 'decision') return undefined;

  const { decision, path, patch = '', undone, steps, isDiscarded } = event;
  if (decision === 'take-back' && steps.some(({ layer }) => layer === 'draft')) return fill(keptEditPrompt, { path });
  const [{ before, after } = {}] = steps;
  if (decision === 'reject' && isSameStored(before?.draft, after?.draft)) return undefined;
  if (decision === 'reject' && !before?.draft && after && hasHunks(after)) return fill(notMovedPrompt, { path });
  if (decision === 'reject' || decision === 'take-back')
    return fill(rejectedPrompt, { path, patch: patch || 'the whole file' }).trimEnd();
  if (isDiscarded && (undone === 'accept' || undone === 'try')) return fill(discardedPrompt, { path });
  return undone === 'reject' || undone === 'take-back' ? fill(undonePrompt, { path }) : undefined;
}
