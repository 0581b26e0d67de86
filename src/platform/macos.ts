import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execFile } from 'node:child_process';
import { copyOrClone, openExclusively } from './files.js';
import { fsEvents } from './fsevents.js';
import { outputOf } from './output-of.js';
import { posix } from './posix/posix.js';
import { startGroup } from './posix/process-group.js';
import { isFile } from './search-path.js';
import type { Platform } from './types.js';
import { RecursiveWatcher } from './watch/recursive-watcher.js';

const O_EXLOCK = 0x20;

export const macOs: Platform = {
  ...posix,
  name: 'macOS',
  ignoresCase: true,
  hasProc: false,
  sandbox: 'seatbelt',
  browserPaths: () =>
    ['Google Chrome', 'Microsoft Edge', 'Chromium'].flatMap((name) =>
      ['/', os.homedir()].map((top) => path.join(top, 'Applications', `${name}.app/Contents/MacOS`, name)),
    ),
  // A PATH that the user has set may lack the folder of netstat and lsof.
  findProgram: (name) => posix.findProgram(name) ?? [`/usr/sbin/${name}`].find(isFile),
  sandboxRemedy: () => Promise.resolve(undefined),
  cacheFolder: () => path.join(os.homedir(), 'Library/Caches'),
  administratorsFolder: () => '/Library/Application Support/Tiller',
  start: (argv, options) => startGroup(argv, options, findMarked),
  watchTree: (root, listener, options) => new RecursiveWatcher(fsEvents(), root, listener, options),
  // FSEvents holds each event back for 100 ms.
  minWatchedEntries: 20_000,
  lowerThreadPriority: () => undefined,
  openLocked: (file) => openExclusively(file, O_EXLOCK | fs.constants.O_NONBLOCK),

  /** Node does not clone on macOS, and `cp -c` does nothing else. */
  async copyLargeFile(source, target) {
    const error = await new Promise((resolve) => execFile('/bin/cp', ['-c', source, target], resolve));
    if (error) await copyOrClone(source, target);
  },
};

async function findMarked(assignment: string): Promise<number[]> {
  const lines = (await outputOf('/bin/ps', ['-xwwE', '-o', 'pid=,command=']))?.split('\n') ?? [];
  return lines.filter((line) => line.includes(assignment)).map((line) => Number.parseInt(line));
}
