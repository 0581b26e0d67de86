// Each fixture is a session as a release stored it. None is ever changed or removed: every later release must open it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { verifyEventLog } from '../../src/index.js';
import { FORMAT_VERSION } from '../../src/protocol/events/events.js';
import { Home } from '../../src/store/home.js';
import { stateAfter } from '../../src/protocol/state/state.js';
import { Project, rows } from '../support/project.js';
import { edit } from '../support/script.js';
import { openSession } from '../support/session.js';
import { ADD } from '../support/sums.js';

function openStored(folder, project, options) {
  fs.cpSync(`${folder}/session`, new Home(project.cwd, project.home).session('stored'), { recursive: true });
  return openSession({ project, runId: 'stored', ...options });
}

function openFixture(version) {
  const project = new Project();
  fs.cpSync(`test/fixtures/session-v${version}/workspace`, project.cwd, { recursive: true });
  return openStored(`test/fixtures/session-v${version}`, project);
}

function chatOf(events) {
  return stateAfter(events).transcript.pages.flat();
}

describe('a stored session', () => {
  it('of the current format is among the fixtures', async () => {
    assert.equal((await openFixture(FORMAT_VERSION)).events[0].v, FORMAT_VERSION);
  });

  it('of format 1 opens with its chat, its queued message and its conversation', async () => {
    const { session, events, eventsOf, model } = await openFixture(1);
    assert.equal(
      chatOf(events)
        .map(({ kind }) => kind)
        .join(' '),
      'message check reply tool tool tool tool tool reply check outcome rewind message outcome',
    );
    assert.equal(eventsOf('returned')[0].messages[0].message, 'A message that is still queued.');

    await session.goOn();
    assert.match(model.results()[4], /^1\n2\n[^]*\n3000\n/);
    assert.match(model.heard().join('\n'), /Spell out some rows[^]*A task that is cut off/);
    assert.doesNotMatch(model.heard().join('\n'), /rewound/);
    assert.deepEqual(await verifyEventLog(session.getEventLog().path), { ok: true });
  });

  it('of format 1 opens with its pending hunks, its trial and its decisions', async () => {
    const { project, changes, pending } = await openFixture(1);
    assert.deepEqual(await pending(), ['added new.txt', 'modified notes.txt', 'deleted old.txt']);
    await changes.undo();
    await changes.accept();
    await changes.trial.takeBack();
    const notes = rows(12)
      .replace('row 2', 'two')
      .replace('row 6', 'six')
      .replace('row 10', 'ten')
      .replaceAll('\n', '\r\n');
    assert.deepEqual(
      ['notes.txt', 'new.txt', 'tried.txt'].map((file) => project.read(file)),
      [notes, 'moved\n', 'before\n'],
    );
  });

  it('of format 2 opens with the hunks, versions and decisions that it holds as deltas', async () => {
    const { session, project, changes, hunksOf } = await openFixture(2);
    assert.equal((await hunksOf('notes.txt')).length, 10);
    await changes.undo();
    await changes.undo();
    assert.equal(project.read('notes.txt'), rows(200));
    await changes.accept();
    assert.equal(project.read('notes.txt'), rows(200).replace(/^row ([1-9]|1[0-2])0\n/gm, '$&mark\n'));
    assert.deepEqual(await verifyEventLog(session.getEventLog().path), { ok: true });
  });
});

const FULL = 'test/fixtures/session-v1-full';
const TEST = 'test/add.test.js';

const EVENT_TYPES_OF_FORMAT_1 = `
  agent agent-state agent-step answer answer-verdict approval aside attached attempt briefing change charge check
  check-start checklist comparison decision edited experiment experiment-start follow-up goal-end goal-left
  goal-start hook improve install-due left-out lesson lessons-proposed log-gap need not-written note offer
  offer-closed permit phase plan process-end process-start proposals pruned queued reply request retry returned
  rewind run-end run-start session starting-state steer suggestion summarised taken task tool-result tool-start
  trust user-command-end user-command-start verdict warning watched withdrawn writing`;
const FINDING_KINDS_OF_FORMAT_1 = `
  changed-check changed-test conflict-marker container failing-test flaky lost-test new-check old-failure
  placeholder sandbox set-up`;

/** What each session holds: the user's messages and the model's last words, pending files, and the last verdict. */
const SESSIONS = {
  accepted: {
    said: ['Fix the sum of two numbers', 'The sign was wrong, and is fixed.'],
    pending: [],
    verdict: { level: 'verified', findings: [], stale: false },
  },
  agents: {
    said: ['What is left to do?', 'Zero is not handled.'],
    pending: ['modified state.txt'],
    verdict: { level: 'verified', findings: [], stale: false },
  },
  blocked: {
    said: ['Make the sums right', 'I changed the operator.'],
    pending: [`modified ${ADD}`],
    verdict: { level: 'rejected', findings: ['failing-test'], stale: false },
  },
  compacted: { said: ['Copy the parts', 'All parts are written.'], pending: ['added copy.txt'] },
  comparison: {
    said: ['Mend the state'],
    pending: ['modified state.txt'],
    verdict: { level: 'verified', findings: [], stale: false },
  },
  // The last line of this log was removed before the session was opened again.
  cut: { said: ['Say hello', 'Hello.'], pending: [], caveat: 'earlier-gap' },
  everyday: {
    said: ['Add a second note', 'Call it b.txt', 'Then list the notes', 'Add a dependency', 'A task that is stopped'],
    pending: ['added b.txt', 'modified locked.txt'],
  },
  findings: {
    said: ['Reword the comment', 'Add a check', 'Make the check pass'],
    pending: ['added notes.txt', 'modified package.json', 'modified rows.js'],
    verdict: { level: 'rejected', findings: ['changed-check', 'conflict-marker', 'placeholder'], stale: false },
  },
  flagged: {
    said: ['Fix the failing test', 'I have nothing better.'],
    pending: [`modified ${ADD}`, `modified ${TEST}`],
    verdict: { level: 'rejected', findings: ['changed-test', 'lost-test'], stale: false },
  },
  learning: {
    said: ['The state is mended', 'Why is the state broken?', 'It is broken because state.txt says so.'],
    pending: [],
    verdict: { level: 'rejected', findings: [], stale: true },
  },
};

const logOf = (name) => `${FULL}/${name}/session/events.jsonl`;
const wordsOf = (text) => text.trim().split(/\s+/);
const distinct = (values) => [...new Set(values)].sort();

/** The workspaces are stored as JSON, so that no tool takes their sources and manifests for the repository's own. */
function openFromSet(name, options) {
  const files = JSON.parse(fs.readFileSync(`${FULL}/${name}/workspace.json`, 'utf8'));
  return openStored(`${FULL}/${name}`, new Project(files), options);
}

function storedEvents(name) {
  const lines = fs.readFileSync(logOf(name), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

function assertHoldsInOrder(whole, parts) {
  let from = 0;
  for (const part of parts) {
    from = whole.indexOf(part, from);
    assert.notEqual(from, -1, `"${part}" is missing or out of order.`);
  }
}

describe('the full set of stored sessions of format 1', () => {
  it('holds every type of event and every kind of finding', () => {
    assert.deepEqual(fs.readdirSync(FULL).sort(), Object.keys(SESSIONS));
    const events = Object.keys(SESSIONS).flatMap(storedEvents);
    const findings = events.flatMap(({ type, evidence }) => (type === 'verdict' ? evidence.findings : []));
    assert.deepEqual(distinct(events.map(({ type }) => type)), wordsOf(EVENT_TYPES_OF_FORMAT_1));
    assert.deepEqual(distinct(findings.map(({ kind }) => kind)), wordsOf(FINDING_KINDS_OF_FORMAT_1));
  });

  for (const [name, expected] of Object.entries(SESSIONS)) {
    it(`opens "${name}" with its chat, its pending hunks and its last verdict`, async () => {
      const { session, events, pending } = await openFromSet(name);
      assertHoldsInOrder(JSON.stringify(chatOf(events)), expected.said);
      assert.deepEqual(await pending(), expected.pending);
      const last = await session.lastVerdict();
      const verdict = last && { level: last.level, findings: last.findings.map(({ kind }) => kind), stale: last.stale };
      assert.deepEqual(verdict, expected.verdict);
    });

    it(`goes on with the conversation of "${name}", and its chain verifies before and after`, async () => {
      const sound = { ok: true, ...(expected.caveat && { caveat: expected.caveat }) };
      assert.deepEqual(await verifyEventLog(logOf(name)), sound);

      const { session, model } = await openFromSet(name);
      assert.equal((await session.run('What is left?', { mode: 'quick' })).answer, 'Done.');
      assert.deepEqual(model.faults, []);
      assertHoldsInOrder(JSON.stringify(model.requests[0].messages), [...expected.said, 'What is left?']);
      assert.deepEqual(await verifyEventLog(session.getEventLog().path), sound);
    });
  }

  it('still flags the hunk that skips a test, and not the one beside it', async () => {
    const { session, hunksOf, draftOf } = await openFromSet('flagged');
    assert.match(await draftOf(TEST), /test\.skip\('adds/);
    const { findings } = await session.lastVerdict();
    assert.deepEqual(distinct(findings.flatMap(({ hunks = [] }) => hunks)), await hunksOf(TEST));
  });

  it('resumes the blocked goal at its second attempt', async () => {
    const { session } = await openFromSet('blocked', { script: [edit(ADD, 'a * b', 'a + b')] });
    const { status, attempts, verdict } = await session.goal();
    assert.deepEqual([status, attempts, verdict.command, verdict.level], ['achieved', 2, 'npm test', 'verified']);
  });

  it('resumes the flagged goal, which is achieved once the test runs again', async () => {
    const script = [edit(TEST, 'test.skip(', 'test('), edit(ADD, 'a - b', 'a + b')];
    const { session } = await openFromSet('flagged', { script });
    const { status, verdict } = await session.goal();
    assert.deepEqual([status, verdict.findings], ['achieved', []]);
  });

  it('gives a receipt for the accepted work, and can undo the accept', async () => {
    const { session, changes, project, pending } = await openFromSet('accepted');
    assert.match(JSON.stringify(await session.receipt()), /npm test/);
    await changes.undo();
    assert.deepEqual(await pending(), ['added NOTES.txt', `modified ${ADD}`]);
    assert.match(project.read(ADD), /a - b/);
  });

  it("ranks the comparison's attempts as before, and stages another of them", async () => {
    const { session, eventsOf, draftOf } = await openFromSet('comparison');
    const [{ attempts, winner }] = eventsOf('comparison');
    assert.deepEqual(
      attempts.map(({ model, level }) => `${model} ${level}`),
      ['first verified', 'second verified', 'third rejected'],
    );
    assert.equal(await draftOf('state.txt'), 'mended with care\n');
    await session.agents.take(winner);
    assert.equal(await draftOf('state.txt'), 'mended\n');
  });
});
