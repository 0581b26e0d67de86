import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { messageOf, orUndefined, Refusal } from '../../base/errors.js';
import { copyOrClone } from '../files.js';
import { posix } from '../posix/posix.js';
import { startGroup } from '../posix/process-group.js';
import type { Platform } from '../types.js';
import { bubblewrapRemedy } from './bubblewrap-remedy.js';
import { InotifyWatcher } from './inotify.js';

export const linux: Platform = {
  ...posix,
  name: 'Linux',
  ignoresCase: false,
  hasProc: true,
  sandbox: 'bubblewrap',
  browserPaths: () => ['/opt/google/chrome/chrome', '/opt/microsoft/msedge/msedge', '/snap/bin/chromium'],
  sandboxRemedy: () => Promise.resolve(bubblewrapRemedy()),
  administratorsFolder: () => '/etc/tiller',
  start: (argv, options) => startGroup(argv, options, findMarked),
  openLocked: openWithFlock,
  copyLargeFile: copyOrClone,
  watchTree: (_root, listener) => new InotifyWatcher(listener),
  minWatchedEntries: 1000,
  // On Linux this call applies to one thread. It is refused if the priority is lower already.
  lowerThreadPriority: () => orUndefined(() => os.setPriority(os.constants.priority.PRIORITY_BELOW_NORMAL)),

  cacheFolder() {
    const { XDG_CACHE_HOME = '' } = process.env;
    return path.isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : path.join(os.homedir(), '.cache');
  },
};

async function findMarked(assignment: string): Promise<number[]> {
  const carries = (pid: string): Promise<boolean> =>
    fs.promises.readFile(`/proc/${pid}/environ`).then(
      (env) => env.includes(assignment),
      () => false,
    );
  const pids = (await fs.promises.readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const marked = await Promise.all(pids.map(carries));
  return pids.filter((_, index) => marked[index]).map(Number);
}

/** Node has no call for flock on Linux. The lock belongs to the open file, so it outlasts the program that takes it. */
function openWithFlock(file: string): number | undefined {
  const fd = fs.openSync(file, fs.constants.O_RDWR | fs.constants.O_CREAT, 0o600);
  const { status, stderr, error } = spawnSync('flock', ['-n', '3'], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    stdio: ['ignore', 'ignore', 'pipe', fd],
    encoding: 'utf8',
  });
  if (status === 0) return fd;
  fs.closeSync(fd);
  if (status === 1 && stderr === '') return undefined;
  const cause = error ? messageOf(error) : stderr.trim();
  throw new Refusal(l10n.t('Cannot lock {0} with flock, a program of util-linux or BusyBox. {1}', file, cause));
}
