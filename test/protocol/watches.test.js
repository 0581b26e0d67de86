import assert from 'node:assert/strict';
import { CHECK, mend, stepOf } from '../support/agents.js';
import { eventually, say } from '../support/script.js';
import { openSession } from '../support/session.js';

async function watching(command, { script = [mend, say('It was broken.')], files } = {}) {
  const opened = await openSession({
    files: { 'state.txt': 'mended\n', 'package.json': '{}', ...files },
    script: (request) => stepOf(script, request),
  });
  const { session, project } = opened;
  const id = session.agents.watch(command, { quietMs: 1 });
  const shown = () => session.state.subagents.watches.find(({ agent }) => agent.id === id);
  const save = (path, text) => {
    project.write(path, text);
    session.agents.saved(path);
  };
  await eventually(() => shown().agent.state === 'idle');
  return { ...opened, id, shown, save };
}

describe('what a watch says of its fix', () => {
  for (const [action, lastFix] of [
    ['take', 'taken'],
    ['dismiss', 'dismissed'],
  ])
    it(`is that it was ${lastFix}, until the check passes`, async () => {
      const { session, id, shown, save } = await watching(CHECK);
      save('state.txt', 'broken\n');
      await eventually(() => shown().offer !== undefined);
      assert.equal(shown().lastFix, undefined);
      await session.agents[action](id);
      assert.deepEqual([shown().lastFix, shown().offer], [lastFix, undefined]);
      save('state.txt', 'mended\n');
      await eventually(() => shown().isPassing);
      assert.equal(shown().lastFix, undefined);
    });

  it('is that none was found only if the monitor tried and had none', async () => {
    const { shown, save } = await watching(CHECK, { script: [] });
    assert.equal(shown().lastFix, undefined);
    save('state.txt', 'broken\n');
    await eventually(() => shown().lastFix === 'not-found', 8000);
  });
});

describe('a watched command that cannot start', () => {
  for (const [command, cause] of [
    ['pytset -q', /pytset: .*not found/],
    ['npm run tset', /Missing script: "tset"/],
    ['npm tets', /Unknown command: "tets"/],
  ])
    it(`says why for ${command}`, async () => {
      assert.match((await watching(command)).shown().cannotStart, cause);
    });

  it('gets no fix after a save or a steer, and gets one once it starts and fails', async () => {
    const { session, id, shown, save, model, eventsOf } = await watching('sh check.sh', {
      files: { 'check.sh': CHECK },
    });
    save('check.sh', 'gerp -q mended state.txt');
    await eventually(() => shown().cannotStart !== undefined, 8000);
    session.agents.steer(id, 'Mend it.');
    save('check.sh', 'grpe -q mended state.txt');
    await eventually(() => /grpe/.test(shown().cannotStart));
    assert.deepEqual(model.requests, []);

    save('state.txt', 'broken\n');
    save('check.sh', CHECK);
    await eventually(() => eventsOf('offer').length === 1);
    assert.equal(shown().cannotStart, undefined);
  });
});
