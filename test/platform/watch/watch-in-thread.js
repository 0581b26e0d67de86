// Watches a project from a thread that holds nothing alive, prints what a save causes, and never closes the watcher.
// A second argument names a stand-in for the addon of macOS.
import fs from 'node:fs';
import path from 'node:path';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { fsEvents } from '../../../src/platform/fsevents.js';
import { platform } from '../../../src/platform/platform.js';
import { RecursiveWatcher } from '../../../src/platform/watch/recursive-watcher.js';

if (isMainThread) {
  const thread = new Worker(new URL(import.meta.url), { workerData: process.argv.slice(2) });
  thread.once('message', (heard) => {
    console.log(heard);
    thread.unref();
  });
} else {
  const [root, addon] = workerData;
  const heard = new Set();
  const listener = { changed: (folder) => heard.add(`changed ${folder}`), lost: () => heard.add('lost') };
  const options = { markerFolder: path.join(root, '.git'), markerTimeoutMs: 30_000 };
  const watcher = addon
    ? new RecursiveWatcher({ ...fsEvents(addon), covers: () => true }, root, listener, options)
    : platform.watchTree(root, listener, options);
  await watcher.flush();
  watcher.add('src', path.join(root, 'src'), fs.statSync(root).dev);
  // Wine reports the changes only in folders that have been opened.
  fs.readdirSync(path.join(root, 'src'));
  await watcher.flush();
  heard.clear();
  fs.writeFileSync(path.join(root, 'src/a'), 'saved');
  await watcher.flush();
  // Like the file thread, this one still waits for messages when the process exits.
  parentPort.on('message', () => {});
  parentPort.postMessage([...heard].sort().join());
}
