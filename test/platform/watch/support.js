import fs from 'node:fs';
import path from 'node:path';
import { fsEvents } from '../../../src/platform/fsevents.js';
import { afterTest } from '../../support/clean-up.js';

/** The event source of macOS, with its own process, but with a stand-in for the addon. */
export function fsEventsOnLinux(addon = 'test/platform/watch/fsevents-on-inotify.js') {
  return { ...fsEvents(path.resolve(addon)), covers: () => true };
}

/** A listener. `take` returns what it has heard since the last call. */
export function recorder() {
  const heard = new Set();
  const listener = {
    changed: (folder) => heard.add(`changed ${folder}`),
    lost: (folder) => heard.add(`lost ${folder}`),
  };
  function take() {
    const taken = [...heard].sort();
    heard.clear();
    return taken;
  }
  return { listener, take };
}

/** A watcher of `root` that `create` makes for a listener, and that is closed after the test. */
export function watching(root, create) {
  const { listener, take } = recorder();
  const watcher = create(listener);
  afterTest(() => watcher.close());
  /** Like the index, this then lists the folder. Wine reports the changes only in folders that have been opened. */
  function add(folder) {
    const at = path.join(root, folder);
    const isAdded = watcher.add(folder, at, fs.statSync(at).dev);
    fs.readdirSync(at);
    return isAdded;
  }
  return { watcher, take, add };
}
