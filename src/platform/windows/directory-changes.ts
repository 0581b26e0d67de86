// The events of Windows, from ReadDirectoryChangesW. Node's fs.watch passes each one on, in order and without delay.
import fs from 'node:fs';
import path from 'node:path';
import type { EventSink, EventSource } from '../watch/event-source.js';
import { isOnLocalDisk } from './volume.js';

export const directoryChanges: EventSource = {
  isOrdered: true,
  covers: isOnLocalDisk,

  /** Only this one folder is held open, and in a way that lets others rename or delete it. */
  subscribe(folder, sink) {
    const options = { recursive: true, persistent: false };
    const watch = fs.watch(folder, options, (kind, file) => reportDirectoryChange(kind, file, sink));
    watch.on('error', () => sink.failed());
    return () => watch.close();
  },
};

export function reportDirectoryChange(kind: fs.WatchEventType, file: string | null, sink: EventSink): void {
  // The system's buffer has overflowed.
  if (!file) sink.dropped();
  // The watched folder was deleted. Some versions of libuv repeat this event until the watch is closed.
  else if (path.win32.isAbsolute(file)) sink.failed();
  else if (kind === 'rename') sink.replaced(file.split('\\'));
  else sink.modified(file.split('\\'));
}
