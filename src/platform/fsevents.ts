// The events of macOS, from the package fsevents, which passes each one on with its flags. Node's fs.watch hides that
// events were dropped, and @parcel/watcher skips a change that keeps the file's modification time.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import type { EventSink, EventSource } from './watch/event-source.js';
import { foldName } from './watch/spelling.js';

type FsEvent = [file: string, flags: number];

/** The flags after which only a walk can tell what has changed. */
const WALK_FLAGS = {
  mustScanSubDirs: 0x1,
  userDropped: 0x2,
  kernelDropped: 0x4,
  eventIdsWrapped: 0x8,
  rootChanged: 0x20,
  mount: 0x40,
  unmount: 0x80,
};
const NEEDS_WALK = Object.values(WALK_FLAGS).reduce((all, flag) => all | flag);

/**
 * The addon aborts its process if a worker thread ends while it watches, so it gets a process of its own, which ends
 * with Tiller's. The first message says that the changes before the start are unknown.
 */
const PROGRAM = `
const [addon, folder] = process.argv.slice(1);
const batch = [];
// The addon stops watching when this function is collected as garbage.
globalThis.stopWatching = require(addon).watch(folder, (file, flags) => {
  if (batch.push([file, flags]) === 1) setImmediate(() => process.send(batch.splice(0)));
});
process.on('disconnect', () => process.exit());
process.send([[folder, ${WALK_FLAGS.mustScanSubDirs}]]);
`;

/** `addon` is the name or the path of the module that has the events. */
export function fsEvents(addon = 'fsevents'): EventSource {
  return {
    isOrdered: false,
    // The system's own volume is APFS, whose number is not fixed. SMB, NFS and FUSE have other numbers.
    covers: (folder) => fs.statfsSync(folder).type === fs.statfsSync('/').type,
    subscribe: (folder, sink) => subscribe(createRequire(import.meta.url).resolve(addon), folder, sink),
  };
}

function subscribe(addonFile: string, folder: string, sink: EventSink): () => void {
  const child = spawn(process.execPath, ['--eval', PROGRAM, addonFile, folder], {
    cwd: '/',
    // In the editor, the program that runs Tiller is Electron.
    env: { ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  let isStopped = false;
  const onEnd = (): void => {
    if (!isStopped) sink.failed();
  };
  child.on('error', onEnd).on('exit', onEnd);
  child.on('message', (events: FsEvent[]) => {
    if (!isStopped) for (const event of events) reportFsEvent(folder, event, sink);
  });
  child.unref();
  child.channel?.unref();
  return () => {
    isStopped = true;
    // A process that failed to start has no id to signal.
    if (child.pid !== undefined) child.kill('SIGKILL');
  };
}

/** FSEvents merges the flags of a path's recent events, so they cannot tell a modified entry from a replaced one. */
export function reportFsEvent(folder: string, [file, flags]: FsEvent, sink: EventSink): void {
  const top = folder.split('/').filter(Boolean);
  const names = file.split('/').filter(Boolean);
  const isInside = top.every((name, at) => foldName(name) === foldName(names[at] ?? ''));
  if (flags & NEEDS_WALK || !isInside) sink.dropped();
  else sink.replaced(names.slice(top.length));
}
