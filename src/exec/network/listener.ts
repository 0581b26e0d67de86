import fs from 'node:fs';
import { orUndefined } from '../../base/errors.js';
import { platform } from '../../platform/platform.js';
import { openFilesOf, processIds, socketsOf } from './tcp-table.js';

export interface Listener {
  pid: number;
  cwd: string;
  argv: string[];
}

/** Undefined if the process is another user's, as with a container engine, or if the system is not Linux. */
export function listenerOn(port: number): Listener | undefined {
  if (!platform.hasProc) return undefined;
  const sockets = socketsOf('self').filter((socket) => socket.isListening && socket.port === port);
  const links = sockets.map(({ inode }) => `socket:[${inode}]`);
  for (const pid of processIds()) {
    const at = `/proc/${pid}`;
    if (!openFilesOf(pid).some((file) => links.includes(file))) continue;
    return orUndefined(() => ({
      pid: Number(pid),
      cwd: fs.readlinkSync(`${at}/cwd`),
      argv: fs.readFileSync(`${at}/cmdline`, 'utf8').split('\0'),
    }));
  }
  return undefined;
}
