// The watcher of the system that runs the test. `npm run test:windows` runs this file too.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { platform } from '../../../src/platform/platform.js';
import { Project } from '../../support/project.js';
import { overflowWatcher } from '../../support/random-changes.js';
import { watching } from './support.js';

async function watchedProject(markerFolderOf) {
  const project = new Project({ '.git/HEAD': '', 'src/deep/a': '', 'other/a': '' });
  const options = { markerFolder: markerFolderOf(project) };
  const made = watching(project.cwd, (listener) => platform.watchTree(project.cwd, listener, options));
  await made.watcher.flush();
  for (const folder of ['', 'src', 'src/deep', 'other']) assert.ok(made.add(folder), folder);
  await made.watcher.flush();
  made.take();
  return { project, ...made };
}

for (const [where, markerFolderOf] of [
  ['in .git', (project) => project.at('.git')],
  ['above the root', (project) => project.parent],
]) {
  describe(`the system's watcher, with its markers ${where}`, () => {
    it('has reported a save by the time that a flush ends, with no loss', async () => {
      const { project, watcher, take } = await watchedProject(markerFolderOf);
      for (let round = 0; round < 20; round++) {
        fs.appendFileSync(project.at('src/deep/a'), 'x');
        await watcher.flush();
        const heard = take();
        assert.ok(heard.includes('changed src/deep'), heard.join());
        assert.doesNotMatch(heard.join(), /lost|other/);
      }
      assert.deepEqual(fs.readdirSync(project.at('.git')), ['HEAD']);
      assert.deepEqual(fs.readdirSync(project.parent), ['a project', 'shared']);
    });

    it('reports a save or a loss after more events than the system keeps', async () => {
      const { project, watcher, take } = await watchedProject(markerFolderOf);
      overflowWatcher(project.cwd);
      fs.appendFileSync(project.at('other/a'), 'x');
      await watcher.flush();
      assert.ok(take().some((heard) => ['changed other', 'lost '].includes(heard)));
    });

    it('reports the loss of a folder that was moved away and back', async () => {
      const { project, watcher, take } = await watchedProject(markerFolderOf);
      fs.renameSync(project.at('src'), `${project.shared}/src`);
      fs.writeFileSync(`${project.shared}/src/deep/a`, 'changed elsewhere');
      fs.renameSync(`${project.shared}/src`, project.at('src'));
      await watcher.flush();
      assert.ok(take().includes('lost src'));
    });

    it('lets folders and the root be renamed and deleted', async () => {
      const { project, watcher, take } = await watchedProject(markerFolderOf);
      fs.renameSync(project.at('src'), project.at('lib'));
      fs.rmSync(project.at('other'), { recursive: true });
      fs.renameSync(project.cwd, `${project.cwd} moved`);
      fs.rmSync(`${project.cwd} moved`, { recursive: true });
      await watcher.flush();
      assert.ok(take().includes('lost '));
    });
  });
}
