import {
  hasHunks,
  type ChangeLayer,
  type StoredChange,
  type WorkspaceFollowing,
} from '../../protocol/events/changes.js';
import type { RecordedEvent } from '../../protocol/events/events.js';

export interface LayerState<T> {
  changes: Map<string, T>;
  /**
   * Changes as they were before the workspace took in some of their hunks, as another branch can.
   * Those hunks return if their original lines do.
   */
  dormant: Map<string, T>;
  /** For each path that a moved file has had, all of them. Its change is dormant wherever it is not. */
  allPaths: Map<string, string[]>;
}

export function emptyLayer<T>(): LayerState<T> {
  return { changes: new Map(), dormant: new Map(), allPaths: new Map() };
}

/** A layer as these events left it. A decision holds its own results, so a crash just after it loses none. */
export function storedLayer(layer: ChangeLayer, events: RecordedEvent[]): LayerState<StoredChange> {
  const state = emptyLayer<StoredChange>();
  for (const event of events) {
    if (event.type === 'change' && event.layer === layer)
      track(state, event, hasHunks(event), (event.followsWorkspace ?? event.isReturn) && event);
    if (event.type !== 'decision') continue;
    for (const { layer: decided, after } of event.steps) if (decided === layer) track(state, after, hasHunks(after));
  }
  return state;
}

/**
 * Replaces a path's change. The earlier change turns dormant if the workspace has absorbed some of its hunks.
 * A write or a decision ends the file's dormant changes, which know nothing of it.
 */
export function track<T extends Pick<StoredChange, 'path' | 'hunks'>>(
  { changes, dormant, allPaths }: LayerState<T>,
  change: T,
  isPending: boolean,
  following?: WorkspaceFollowing,
): void {
  const { path } = change;
  const last = changes.get(path);
  if (!following) for (const file of allPaths.get(path) ?? [path]) dormant.delete(file);
  else if (following.isReturn) dormant.delete(path);
  else if (last && (following.isAbsorbed ?? (!dormant.has(path) && last.hunks.length > change.hunks.length)))
    dormant.set(path, last);
  const from = following?.movedFrom;
  if (from !== undefined) {
    const paths = [...new Set([path, from, ...(allPaths.get(from) ?? [])])];
    for (const file of paths) allPaths.set(file, paths);
  }
  if (isPending) changes.set(path, change);
  else changes.delete(path);
}
