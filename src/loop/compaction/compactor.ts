import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import { ModelError, type ModelRequest } from '../../model/provider.js';
import type { ModelRouter } from '../../model/router.js';
import { tokensOfMessage, tokensOfRequest } from '../../model/tokens.js';
import type { Events } from '../../protocol/events/events.js';
import type { Run } from '../../protocol/run.js';
import { isKept, pruned, summarised, type Entry, type History } from '../history.js';
import type { Summariser } from './summariser.js';

export interface CompactorDependencies {
  history: History;
  router: ModelRouter;
  summariser: Summariser;
  events: Events;
  request: () => ModelRequest;
  /** Repeats the context that must survive a compaction and is not in the conversation. */
  restate: () => void;
}

/** The share of the window at which compaction starts. The rest is for the reply. */
const FULL = 0.8;
/** Where what must be kept takes most of the window, the work gets this share of the rest. */
const FULL_BESIDE_KEPT = 0.6;
const MIN_FREE_TOKENS = 400;
/** A compaction frees this share of what it can, since each one costs the server its prompt cache. */
const FREED = 0.5;
/** Once this share is freed, a compaction does not go on to a step that loses more. */
const ENOUGH_FREED = 0.2;
/** What is kept of an old result: enough to tell what it was and how it ended. */
const OLD_RESULT_CHARACTERS = 160;
const MIN_LATEST_RESULT_CHARACTERS = 400;
const MAX_IMAGES = 20;
const MAX_IMAGE_CHARACTERS = 12_000_000;

/** Keeps requests within the model's window: by dropping old images and tool output if that will do, and else by a summary. */
export class Compactor {
  constructor(private readonly deps: CompactorDependencies) {}

  /** True if the next request is now smaller. Throws if what must be kept fills the window on its own. */
  async compactIfFull(run: Run, signal: AbortSignal, room = this.deps.router.tokenLimitFor()): Promise<boolean> {
    const { history, request, restate } = this.deps;
    const hasFewerImages = this.limitImages();
    const before = tokensOfRequest(request());
    if (before <= room * FULL) return hasFewerImages;

    const { entries, digest } = history;
    const fixed = before - sizeOf(entries);
    const kept = sizeOf(entries.filter(isKept));
    if (room - fixed - kept < MIN_FREE_TOKENS) throw tooSmall(fixed + kept, room);
    const spare = Math.max(room * FULL - fixed - kept, (room - fixed - kept) * FULL_BESIDE_KEPT);
    const roomForMessages = kept + spare;
    if (sizeOf(entries) <= roomForMessages) return hasFewerImages;

    const enough = roomForMessages - spare * ENOUGH_FREED;
    const target = roomForMessages - spare * FREED;
    this.dropImages((dropped) => sizeOf(entries) - sizeOf(dropped) <= target);
    this.prune(target);
    if (sizeOf(history.entries) > enough) await this.summarise(entries, spare * (1 - FREED), run, signal);
    this.cutLatest(enough);
    if (history.digest !== digest) restate();
    return hasFewerImages || tokensOfRequest(request()) < before;
  }

  /** Summarises every turn, however full the window is. Without a summary it changes nothing, and throws. */
  async compactAll(run: Run, focus: string | undefined): Promise<void> {
    const { history, router, summariser, events, request, restate } = this.deps;
    const { entries } = history;
    const allowance = (router.tokenLimitFor() * (1 - FREED)) / 2;
    const { text, hasFailed } = await summariser.summarise(entries, allowance, run, run.signal, { focus });
    if (hasFailed) throw new Refusal(l10n.t('The model gave no summary, so nothing was compacted.'));
    const upTo = entries.reduce((last, { seq }) => Math.max(last, seq), 0);
    const summary = { upTo, text, roomForReplies: roomForReplies(allowance) };
    const tokens = tokensOfRequest(request()) - sizeOf(entries) + sizeOf(summarised(entries, summary));
    events.record({ type: 'summarised', ...summary, tokens });
    restate();
  }

  /** Servers limit the images of a request, and its bytes, however large the window is. True if some were dropped. */
  private limitImages(): boolean {
    const loadOf = (entries: Entry[]): number => {
      const images = entries.flatMap(({ message }) => (message.role === 'user' && message.images) || []);
      const characters = images.reduce((sum, { base64 }) => sum + base64.length, 0);
      return Math.max(images.length / MAX_IMAGES, characters / MAX_IMAGE_CHARACTERS);
    };
    const { entries } = this.deps.history;
    if (loadOf(entries) > 1)
      this.dropImages((dropped) => loadOf(entries.filter((entry) => !dropped.includes(entry))) <= 1 - FREED);
    return this.deps.history.entries !== entries;
  }

  /** Drops the oldest images of tools until that is enough, and none of the last turn's. The user's own images stay. */
  private dropImages(isEnough: (dropped: Entry[]) => boolean): void {
    const { history, events } = this.deps;
    const dropped: Entry[] = [];
    for (const entry of beforeLastTurn(history.entries))
      if (entry.isToolImage && !isEnough(dropped)) dropped.push(entry);
    const upTo = dropped.at(-1)?.seq;
    if (upTo !== undefined) events.record({ type: 'images-dropped', upTo });
  }

  /** Drops the oldest output, and none of the last turn's. */
  private prune(target: number): void {
    const { history, events } = this.deps;
    const { entries } = history;
    let size = sizeOf(entries);
    let upTo = 0;
    for (const entry of beforeLastTurn(entries)) {
      if (size <= target) break;
      if (!entry.isOutput) continue;
      const saved = sizeOf([entry]) - sizeOf(pruned([entry], entry.seq, OLD_RESULT_CHARACTERS));
      if (saved > 0) {
        size -= saved;
        upTo = entry.seq;
      }
    }
    if (upTo > 0) events.record({ type: 'pruned', upTo, keep: OLD_RESULT_CHARACTERS });
  }

  /** Half the allowance goes to the latest turns as they are, and half to a summary, made before their output was dropped. */
  private async summarise(unpruned: Entry[], allowance: number, run: Run, signal: AbortSignal): Promise<void> {
    const { history, summariser, events } = this.deps;
    const { entries } = history;
    const starts = [...entries.entries()].flatMap(([index, entry]) => (startsTurn(entry) ? index : []));
    const lossy = (some: Entry[]): number => sizeOf(some.filter((entry) => !isKept(entry)));
    // The model has yet to see the last turn's results, which can be cut. Only a huge call, such as a write, has to go.
    const lastFits = sizeOf(entries.filter(startsTurn).slice(-1)) <= allowance;
    const from =
      starts.find((index) => lossy(entries.slice(index)) <= allowance / 2) ??
      (lastFits ? starts.at(-1) : entries.length);
    const older = entries.slice(0, from ?? 0);
    const upTo = older.at(-1)?.seq;
    if (upTo === undefined || !older.some(startsTurn) || (lastFits && lossy(older) <= allowance / 2)) return;

    const toSummarise = unpruned.filter(({ seq }) => seq <= upTo);
    const written = await summariser.summarise(toSummarise, allowance / 2, run, signal);
    const summary = { upTo, ...written, roomForReplies: roomForReplies(allowance) };
    if (sizeOf(summarised(entries, summary)) < sizeOf(entries)) events.record({ type: 'summarised', ...summary });
  }

  /** The last resort, for results that are too large on their own. */
  private cutLatest(target: number): void {
    const { history, events } = this.deps;
    const { entries } = history;
    if (sizeOf(entries) <= target) return;
    const upTo = entries.at(-1)?.seq ?? 0;
    const outputs = entries.filter(({ isOutput }) => isOutput);
    let keep = outputs.reduce((longest, { message }) => Math.max(longest, message.text.length), 0);
    do keep = Math.max(MIN_LATEST_RESULT_CHARACTERS, Math.floor(keep * 0.75));
    while (keep > MIN_LATEST_RESULT_CHARACTERS && sizeOf(pruned(entries, upTo, keep)) > target);
    if (sizeOf(pruned(entries, upTo, keep)) < sizeOf(pruned(entries, 0, keep)))
      events.record({ type: 'pruned', upTo, keep });
  }
}

/** In characters, so about a quarter of an allowance in tokens. */
function roomForReplies(allowance: number): number {
  return Math.floor(allowance);
}

function tooSmall(needed: number, room: number): ModelError {
  const message = l10n.t(
    "Your messages, the project's rules and the tools take about {0} tokens, which leaves no room to work in a window of about {1}.",
    needed,
    room,
  );
  return new ModelError('overflow', message);
}

/** A cut just before a reply never parts a call from its result. */
function startsTurn({ message }: Entry): boolean {
  return message.role === 'assistant';
}

function beforeLastTurn(entries: Entry[]): Entry[] {
  return entries.slice(0, Math.max(0, entries.findLastIndex(startsTurn)));
}

function sizeOf(entries: Entry[]): number {
  return entries.reduce((sum, { message }) => sum + tokensOfMessage(message), 0);
}
