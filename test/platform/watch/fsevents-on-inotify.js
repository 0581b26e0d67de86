// Has the interface of the package fsevents, and real events from Linux. Like FSEvents, it reports a moved folder
// without its content. It spells paths in upper case, as a file system that ignores case may.
import fs from 'node:fs';
import path from 'node:path';

const MUST_SCAN_SUBDIRS = 0x1;
const ITEM_MODIFIED = 0x1000;
/** Node hides an overflow of inotify's queue. The queue is longer than this. */
const MAX_EVENTS_IN_A_TURN = 1000;

export function watch(top, handler) {
  const watches = new Map();
  let count = 0;

  function endTurn() {
    if (count > MAX_EVENTS_IN_A_TURN) {
      watchAgain(top);
      handler(top, MUST_SCAN_SUBDIRS);
    }
    count = 0;
  }

  function onEvent(folder, kind, name) {
    if (count++ === 0) setImmediate(endTurn);
    if (name === '.') return;
    const file = path.join(folder, name);
    if (kind === 'rename') watchAgain(file);
    handler(file.toUpperCase(), ITEM_MODIFIED);
  }

  function watchAgain(file) {
    stopBelow(file);
    start(file);
  }

  function start(folder) {
    try {
      if (!fs.lstatSync(folder).isDirectory()) return;
      watches.set(
        folder,
        fs.watch(`${folder}/.`, (kind, name) => onEvent(folder, kind, name)),
      );
      for (const name of fs.readdirSync(folder)) start(path.join(folder, name));
    } catch (error) {
      if (!['ENOENT', 'ENOTDIR', 'ELOOP'].includes(error.code)) throw error;
    }
  }

  function stopBelow(file) {
    for (const [folder, folderWatch] of watches) {
      if (!`${folder}/`.startsWith(`${file}/`)) continue;
      folderWatch.close();
      watches.delete(folder);
    }
  }

  start(top);
  return () => stopBelow(top);
}
