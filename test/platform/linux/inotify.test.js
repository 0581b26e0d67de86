import assert from 'node:assert/strict';
import fs from 'node:fs';
import { InotifyWatcher } from '../../../src/platform/linux/inotify.js';
import { countWatches, WatchBudget } from '../../../src/platform/linux/watch-budget.js';
import { afterTest } from '../../support/clean-up.js';
import { Project } from '../../support/project.js';
import { overflowWatcher } from '../../support/random-changes.js';

function watcherOf(budget) {
  const heard = [];
  const listener = { changed: (...at) => heard.push(at.join('/')), lost: (folder) => heard.push(`lost ${folder}`) };
  const watcher = new InotifyWatcher(listener, budget);
  afterTest(() => watcher.close());
  return { watcher, heard, add: (name, at) => watcher.add(name, at, fs.statSync(at).dev) };
}

(process.platform === 'linux' ? describe : describe.skip)('watching with inotify', () => {
  it('has reported a save by the time that a flush ends', async () => {
    const project = new Project({ 'src/a': '' });
    const { watcher, heard, add } = watcherOf();
    assert.ok(add('src', project.at('src')));
    for (let round = 0; round < 200; round++) {
      heard.length = 0;
      fs.appendFileSync(project.at('src/a'), 'x');
      await watcher.flush();
      assert.deepEqual(heard, ['src/a']);
    }
  });

  it('tells every tree of an overflow, since they share the queue', async () => {
    const [busy, quiet] = [new Project(), new Project()];
    const watchers = [busy, quiet].map(({ cwd }) => {
      const made = watcherOf();
      made.add('', cwd);
      return made;
    });
    overflowWatcher(busy.cwd);
    fs.writeFileSync(quiet.at('dropped'), '');
    await watchers[1].watcher.flush();
    assert.deepEqual(watchers[1].heard, ['lost ']);
  });

  it('refuses a file system that can change without an event', () => {
    assert.equal(watcherOf().add('', '/proc/self'), false);
  });

  it("leaves half of the user's watches free", () => {
    const { cwd } = new Project();
    let taken = 0;
    const { add } = watcherOf(
      new WatchBudget(
        () => 100,
        () => 30 + taken,
      ),
    );
    while (taken < 100 && add(String(taken), cwd)) taken++;
    assert.equal(taken, 20);
  });

  it('counts the watches of running programs', () => {
    const project = new Project({ 'a/x': '', 'b/x': '', 'c/x': '' });
    const watches = ['a', 'b', 'c'].map((name) => fs.watch(project.at(name)));
    afterTest(() => watches.forEach((watch) => watch.close()));
    assert.ok(countWatches() >= 3);
  });
});
