import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { bundleProgram } from '../../../scripts/bundle-tests.js';
import { fsEvents, reportFsEvent } from '../../../src/platform/fsevents.js';
import { RecursiveWatcher } from '../../../src/platform/watch/recursive-watcher.js';
import { reportDirectoryChange } from '../../../src/platform/windows/directory-changes.js';
import { isOnLocalDisk } from '../../../src/platform/windows/volume.js';
import { Project } from '../../support/project.js';
import { fsEventsOnLinux, watching } from './support.js';

const onLinux = process.platform === 'linux' ? it : it.skip;

/** What `report` tells a sink. */
function told(report) {
  const calls = [];
  const kinds = ['modified', 'replaced', 'dropped', 'failed'];
  report(Object.fromEntries(kinds.map((kind) => [kind, (names = []) => calls.push([kind, ...names].join(' '))])));
  return calls.join();
}

describe('the events of Windows', () => {
  const meaningOf = (kind, file) => told((sink) => reportDirectoryChange(kind, file, sink));

  it('tell a write from a move', () => {
    assert.equal(meaningOf('change', 'src\\a.js'), 'modified src a.js');
    assert.equal(meaningOf('rename', 'src\\lib'), 'replaced src lib');
  });

  it('tell of an overflow, and of the deletion of the watched folder', () => {
    assert.equal(meaningOf('change', null), 'dropped');
    assert.equal(meaningOf('rename', '\\\\?\\C:\\project'), 'failed');
  });

  it('are not used for a share', () => {
    assert.equal(isOnLocalDisk('\\\\server\\share\\project'), false);
  });
});

describe('the events of macOS', () => {
  const meaningOf = (...event) => told((sink) => reportFsEvent('/Users/me/caf\u00e9', event, sink));

  it('are passed on whatever their flags and the spelling of the root', () => {
    for (const flags of [0, 0x400, 0x400000])
      assert.equal(meaningOf('/users/me/cafe\u0301/a/b', flags), 'replaced a b');
  });

  it('mean a walk after a drop, a move of the root, a mount, or a path that is not in the tree', () => {
    for (const flag of [0x1, 0x2, 0x4, 0x8, 0x20, 0x40, 0x80])
      assert.equal(meaningOf('/Users/me/caf\u00e9/a', flag), 'dropped');
    for (const file of ['', '/Users/me', '/Users/me/other/a']) assert.equal(meaningOf(file, 0x100), 'dropped');
  });

  onLinux("are not used for another file system than the system's own", () => {
    assert.deepEqual([fsEvents().covers('/'), fsEvents().covers('/proc')], [true, false]);
  });

  onLinux('are given up if the addon is missing, or ends its process', async () => {
    const project = new Project({ '.git/HEAD': '', 'broken.cjs': 'throw new Error("Wrong architecture");' });
    for (const addon of ['missing.cjs', 'broken.cjs']) {
      const source = fsEventsOnLinux(project.at(addon));
      const options = { markerFolder: project.at('.git'), markerTimeoutMs: 30_000 };
      const create = (listener) => new RecursiveWatcher(source, project.cwd, listener, options);
      const { watcher, add } = watching(project.cwd, create);
      for (let round = 0; round < 4; round++) await watcher.flush();
      assert.equal(add(''), false);
    }
  });

  onLinux('come from a process that does not keep Tiller alive, and ends with it', async () => {
    const project = new Project({ '.git/HEAD': '', 'src/a': '' });
    const program = await bundleProgram('test/platform/watch/watch-in-thread.js');
    const addon = path.resolve('test/platform/watch/fsevents-on-inotify.js');
    const { stdout } = await promisify(execFile)(process.execPath, [program, project.cwd, addon]);
    assert.equal(stdout.trim(), 'changed src');
    const watchesProject = (pid) =>
      fs.promises.readFile(`/proc/${pid}/cmdline`, 'utf8').then(
        (line) => line.includes(project.cwd),
        () => false,
      );
    const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    for (const pid of pids) while (await watchesProject(pid)) await sleep(10);
  });
});
