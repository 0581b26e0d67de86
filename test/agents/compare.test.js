import assert from 'node:assert/strict';
import { ranked } from '../../src/agents/ranking.js';
import { DiskWorkspace } from '../../src/index.js';
import { broken, CHECK, DOLLAR, mend, openWithModels, preferring, textOf } from '../support/agents.js';
import { Project } from '../support/project.js';
import { edit, endless, eventually, read, say, shell, together, write } from '../support/script.js';
import { openSession } from '../support/session.js';
import { brokenSums, fixAdd } from '../support/sums.js';

const mendAs = (text) => edit('state.txt', 'broken', `mended ${text}`);
const summary = ({ attempts }) => attempts.map(({ model, outcome, level }) => [model, outcome, level]);
const rivalsOf = async (session) => (await session.lastVerdict()).dimensions.find(({ name }) => name === 'rivals');

async function compared(scripts, options, terms) {
  const opened = await openWithModels(scripts, options);
  return { ...opened, result: await opened.session.compare('Mend it', { command: CHECK, ...terms }) };
}

describe('the ranking of attempts', () => {
  it('goes by verdict, then by the review, then by the smaller diff, and then by cost', () => {
    const attempt = (id, level, addedLines, costUsd) => ({
      id,
      level,
      addedLines,
      costUsd,
      removedLines: 0,
      changes: [{}],
      evidence: { outcome: 'passed' },
    });
    const order = [
      attempt('preferred', 'verified', 90, 9),
      attempt('small', 'verified', 1, 9),
      attempt('cheap', 'verified', 5, 1),
      attempt('dear', 'verified', 5, 2),
      attempt('unpriced', 'verified', 5),
      attempt('unproven', 'unproven', 1, 0),
      attempt('rejected', 'rejected', 1, 0),
      attempt('failed', undefined, 1, 0),
    ];
    const places = new Map([['unproven', 0], ['preferred', 1], ...order.slice(1, 5).map(({ id }) => [id, 2])]);
    assert.deepEqual(ranked(order.toReversed(), places), order);
  });
});

describe('a comparison', () => {
  it('measures each attempt, and stages the one that passes', async () => {
    const { result, session, pending, project } = await compared(
      { idler: [say('All tests pass.')], honest: [fixAdd, say('Fixed the sign.')] },
      { files: brokenSums, provider: DOLLAR },
      { command: 'npm test' },
    );
    assert.deepEqual(
      result.attempts.map((one) => [one.model, one.level, one.tests, one.addedLines, one.removedLines, one.costUsd]),
      [
        ['honest', 'verified', { run: 2, failing: 0 }, 1, 1, 2],
        ['idler', 'rejected', { run: 2, failing: 1 }, 0, 0, 1],
      ],
    );
    assert.deepEqual([result.winner, result.spending.costUsd, await pending()], ['honest', 3, ['modified src/add.js']]);
    assert.match(project.read('src/add.js'), /a - b/);
    assert.deepEqual([(await rivalsOf(session)).status, (await rivalsOf(session)).detail], ['pass', 'Place 1 of 2.']);
  });

  it('lets a review that sees no names decide between equal verdicts', async () => {
    const { result, models, eventsOf } = await compared(
      { zebra: [mendAs('briefly'), say('I am zebra.')], walrus: [mendAs('with\ncare'), say('I am walrus.')] },
      { server: { replyAside: preferring('care') } },
    );
    assert.equal(result.winner, 'walrus');
    assert.doesNotMatch(textOf(models.zebra.sideRequests[0]), /zebra|walrus/);
    assert.deepEqual(eventsOf('comparison')[0].review, { remark: 'It is plainer.', suggestion: 'Add a test.' });
  });

  it('goes by the smaller diff if the review cannot be read, with or without a check', async () => {
    for (const command of [CHECK, undefined]) {
      const { result } = await compared({ long: [mendAs('with\ncare')], short: [mend] }, {}, { command });
      assert.equal(result.winner, 'short');
    }
  });

  it('starts each attempt from uncommitted, unsaved and pending text, and keeps them apart', async () => {
    const project = new Project({ ...broken, saved: 'committed\n', typed: 'committed\n' }, { git: true });
    project.write('saved', 'uncommitted\n');
    const workspace = new (class extends DiskWorkspace {
      unsavedPaths = () => ['typed'];
      read = async (path) => (path === 'typed' ? { type: 'file', bytes: Buffer.from('unsaved\n') } : super.read(path));
    })(project.cwd);
    const attempt = (name) => [
      write(`${name}.own`, ''),
      together(shell('cat saved typed drafted; ls *.own'), read('typed')),
      mend,
    ];
    const first = (request, turn) =>
      [write('drafted', 'pending\n'), say('Done.'), ...attempt('one')][turn] ?? say('Done.');
    const { session, models, pending } = await openWithModels(
      { one: first, two: attempt('two') },
      { project, workspace },
    );
    await session.run('Draft something', { mode: 'quick' });
    const before = project.snapshot();
    const { winner, attempts } = await session.compare('Mend it', { command: CHECK });
    assert.match(models.two.results()[1], /uncommitted\nunsaved\npending\ntwo\.own/);
    assert.match(models.two.results()[2], /unsaved/);
    assert.equal(session.agents.changesOf(attempts[1].id).length, 2);
    assert.deepEqual((await pending()).sort(), ['added drafted', `added ${winner}.own`, 'modified state.txt']);
    assert.deepEqual(project.snapshot(), before);
  });

  it('shows a rival that fails or runs out of time so, and counts neither as beaten', async () => {
    const { result, session } = await compared(
      { keyless: [{ status: 401, message: 'Wrong key.' }], slow: [endless('Hm')], sound: [mend] },
      {},
      { attemptTimeoutMs: 2500 },
    );
    assert.deepEqual(summary(result), [
      ['sound', 'done', 'verified'],
      ['keyless', 'failed', undefined],
      ['slow', 'timed-out', undefined],
    ]);
    assert.match(result.attempts[1].detail, /Wrong key/);
    assert.equal((await rivalsOf(session)).status, 'skipped');
  });

  it('gives a lone model three attempts, which are no rivals of each other', async () => {
    const { result, session } = await compared({ lone: [mend] });
    assert.deepEqual(summary(result), Array(3).fill(['lone', 'done', 'verified']));
    assert.equal((await rivalsOf(session)).status, 'skipped');
  });

  it('stages nothing if no attempt passes', async () => {
    const { result, pending } = await compared({ one: [write('a', '')], two: [] });
    assert.deepEqual([result.status, result.winner, await pending()], ['done', undefined, []]);
  });

  for (const decision of [undefined, 'reject', 'accept']) {
    it(`puts another attempt in the place of a winner that is ${decision ? `${decision}ed` : 'pending'}`, async () => {
      const { result, session, changes, project } = await compared(
        { one: [together(mendAs('first'), write('extra', 'x\n'))], two: [mendAs('second')] },
        { server: { replyAside: preferring('first') } },
      );
      if (decision) await changes[decision]();
      await session.agents.take(result.attempts[1].id);
      assert.equal((await rivalsOf(session)).status, 'fail');
      assert.deepEqual(await changes.accept(), { conflicts: [] });
      assert.deepEqual([project.read('state.txt'), project.has('extra')], ['mended second\n', false]);
    });
  }

  describe('whose winner has been worked on', () => {
    async function won() {
      const opened = await compared(
        { one: [together(mendAs('first'), edit('port', '1', '2'))], two: [mendAs('second')] },
        { files: { ...broken, port: 'port=1\n' }, server: { replyAside: preferring('first') } },
      );
      return { ...opened, take: (place) => opened.session.agents.take(opened.result.attempts[place].id) };
    }

    it('takes no other over later changes, until those are decided', async () => {
      const { changes, take, draftOf, eventsOf } = await won();
      await changes.edit('state.txt', 'mended first\n', 'mended by hand\n');
      await assert.rejects(take(1), /Accept or reject them first: state.txt$/);
      assert.deepEqual([await draftOf('state.txt'), await draftOf('port')], ['mended by hand\n', 'port=2\n']);
      assert.equal(eventsOf('taken').length, 1);
      await changes.reject();
      await take(1);
      assert.equal(await draftOf('state.txt'), 'mended second\n');
    });

    for (const [own, when] of [
      ['port=2\n', 'after'],
      ['port=mine\n', 'after'],
      ['port=mine\n', 'before'],
    ])
      it(`leaves the user's ${own.trim()}, saved ${when} they rejected the winner`, async () => {
        const { changes, take, project, pending } = await won();
        if (when === 'before') project.write('port', own);
        await changes.reject();
        project.write('port', own);
        await take(1);
        assert.deepEqual(await pending(), ['modified state.txt']);
      });

    it('takes out a winner whose rejection was undone', async () => {
      const { changes, take, pending } = await won();
      await changes.reject();
      await changes.undo();
      await take(1);
      assert.deepEqual(await pending(), ['modified state.txt']);
    });

    it('takes a rejected winner again', async () => {
      const { changes, take, draftOf, hunksOf } = await won();
      await changes.reject(await hunksOf('port'));
      await take(0);
      assert.deepEqual([await draftOf('state.txt'), await draftOf('port')], ['mended first\n', 'port=2\n']);
    });
  });

  it('keeps what was finished when it is stopped, to be taken even after a restart', async () => {
    const { session, eventsOf, pending, project } = await openWithModels({ slow: [endless('Hm')], quick: [mend] });
    const running = session.compare('Mend it', { command: CHECK });
    await eventually(() => eventsOf('agent-state').some(({ outcome }) => outcome === 'done'));
    session.abort();
    const result = await running;
    assert.deepEqual([result.status, result.winner, await pending()], ['aborted', undefined, []]);
    assert.deepEqual(summary(result), [
      ['quick', 'done', 'verified'],
      ['slow', 'stopped', undefined],
    ]);
    await session.dispose();

    const resumed = await openSession({ project, runId: session.runId });
    await assert.rejects(resumed.session.agents.take(result.attempts[1].id), /no changes/);
    await resumed.session.agents.take(result.attempts[0].id);
    assert.equal(await resumed.draftOf('state.txt'), 'mended\n');
  });

  it('refuses an unknown model and too many attempts before it spends anything', async () => {
    const { session, eventsOf } = await openWithModels({ one: [] });
    await assert.rejects(session.compare('Mend it', { models: ['other'] }), /no model other\. There are: one/);
    await assert.rejects(session.compare('Mend it', { attempts: 9 }), /attempts/);
    assert.deepEqual(eventsOf('run-start'), []);
  });
});
