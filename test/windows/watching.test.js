import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { platform } from '../../src/platform/platform.js';
import { watching } from '../platform/watch/support.js';
import { Project } from '../support/project.js';
import { overflowWatcher } from '../support/random-changes.js';
import { exec } from './support.js';

describe('watching a tree on Windows', () => {
  it('reports a write through another spelling of a folder', async () => {
    const project = new Project({ '.git/HEAD': '', 'Long Folder Name/a': '' });
    const options = { markerFolder: project.at('.git') };
    const { watcher, add, take } = watching(project.cwd, (listener) =>
      platform.watchTree(project.cwd, listener, options),
    );
    const listing = await exec('cmd.exe', ['/c', 'dir', '/x'], { cwd: project.cwd });
    const [shortName] = /\S+~\S+(?=\s+Long Folder Name)/.exec(listing.stdout);
    assert.ok(add('Long Folder Name'));
    for (const spelling of ['LONG FOLDER NAME', shortName]) {
      await watcher.flush();
      take();
      fs.appendFileSync(project.at(`${spelling}/a`), 'x');
      await watcher.flush();
      assert.deepEqual(take(), ['changed Long Folder Name']);
    }
  });

  it('takes an overflow for a loss, and goes on watching', async () => {
    const project = new Project({ '.git/HEAD': '' });
    const options = { markerFolder: project.at('.git') };
    const { watcher, add, take } = watching(project.cwd, (listener) =>
      platform.watchTree(project.cwd, listener, options),
    );
    assert.ok(add(''));
    overflowWatcher(project.cwd);
    await watcher.flush();
    assert.ok(take().includes('lost '));
    assert.ok(add(''));
  });

  it('works in a thread, and lets the process exit cleanly', async () => {
    const project = new Project({ '.git/HEAD': '', 'src/a': '' });
    const program = path.resolve('out/windows-bundle/platform.watch.watch-in-thread.js');
    const { stdout, stderr } = await exec(process.execPath, [program, project.cwd]);
    assert.deepEqual([stdout.trim(), stderr], ['changed src', '']);
  });
});
