import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createAgentSession, ModelRouter, resumeAgentSession } from '../../../src/index.js';
import { Project } from '../../support/project.js';

// Every writer puts words of its own into one file, and never removes a word. So a word that is missing was lost, and
// what the file and each draft must hold can be told from sets of words, with no merge.

const LINES = 5;
const place = fc.record({ at: fc.nat(), isNewLine: fc.boolean() });
const pick = fc.nat();
const weighted = (weight, kind, fields) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });

/** Only the first session rejects, undoes and rewinds. */
const stepsOf = (who) => [
  weighted(6, 'edit', { who, place }),
  weighted(4, 'accept', { who, pick }),
  weighted(1, 'acceptAll', { who }),
  weighted(1, 'reject', { pick }),
  weighted(2, 'undo'),
  weighted(3, 'rewind', { pick }),
  weighted(2, 'undoRewind', { pick }),
  weighted(1, 'reopen'),
];
const typing = weighted(4, 'type', { place });
const command = weighted(1, 'command', { who: fc.nat(1), place, during: place, acceptsDuring: fc.boolean() });

const linesOf = (text) => text.split('\n').slice(0, -1);
const wordsIn = (text) => text.split(/\s+/).filter(Boolean);
const without = (words, others) => [...words].filter((word) => ![...others].includes(word));

function withWord(text, { at, isNewLine }, word) {
  const lines = linesOf(text);
  const index = at % lines.length;
  return `${(isNewLine ? lines.toSpliced(index, 0, word) : lines.with(index, `${lines[index]} ${word}`)).join('\n')}\n`;
}

/** A session whose model makes the one call that it is given, and what that session should hold. */
class Agent {
  /** Its words that must be in its draft or in the file. No other may be pending. */
  words = [];
  /** Another session's words that it may have pending too. */
  borrowed = [];
  /** The messages and rewinds that the chat shows, each with what held just before it. */
  points = [];
  /** The accepts and rejects that Undo can take back, the latest last. */
  decisions = [];

  constructor(project) {
    const model = { model: 'scripted', complete: async () => ({ text: 'Done.', calls: this.calls.splice(0) }) };
    this.project = project;
    this.config = {
      cwd: project.cwd,
      home: project.home,
      router: new ModelRouter([model]),
      security: { requireApproval: false, writable: [project.shared] },
      onEvent: ({ type, seq }) => {
        if (type === 'output') this.onOutput?.();
        if (type === 'task') this.taskSeq = seq;
      },
    };
    this.session = createAgentSession(this.config);
  }

  get point() {
    return { words: this.words, points: this.points, rejects: this.decisions.filter(({ kind }) => kind === 'reject') };
  }

  get undoable() {
    return this.decisions.findLast(({ isPassedOver, isBlocked }) => !isPassedOver && !isBlocked);
  }

  async draft() {
    return String((await this.session.changes.review('f'))?.draft.bytes ?? this.project.read('f'));
  }

  /** Each hunk as the user is shown it: the words that it would put into the file, and those that it would take out. */
  async hunks() {
    const { base, draft, hunks = [] } = (await this.session.changes.review('f')) ?? {};
    const wordsAt = ({ bytes }, { start, end }) => linesOf(String(bytes)).slice(start, end).flatMap(wordsIn);
    return hunks.map(({ id, conflict, ...ranges }) => {
      const [from, to] = [wordsAt(base, ranges.base), wordsAt(draft, ranges.draft)];
      const around = wordsAt(base, { start: Math.max(0, ranges.base.start - 1), end: ranges.base.end + 1 });
      return { id, conflict, adds: without(to, from), removes: without(from, to), around };
    });
  }

  /** The words of the file in whose place the draft has others, as when they came from turns that are set aside. */
  async displaced() {
    return (await this.hunks()).flatMap(({ removes }) => removes);
  }

  async call(name, input, word, onOutput) {
    const { point } = this;
    this.calls = [{ id: 'call', name, arguments: JSON.stringify(input) }];
    this.onOutput = onOutput;
    await this.session.run(word, { mode: 'quick' });
    this.words = [...this.words, word];
    this.points = [...this.points, { ...point, seq: this.taskSeq, message: word }];
  }

  /** A rewind takes back the rejects after its point, brings back those before it, and leaves every accept. */
  async rewind(target) {
    const { point } = this;
    const seq = await this.session.rewind(target.seq);
    const accepts = this.decisions.filter(({ kind }) => kind === 'accept');
    this.decisions = [...accepts, ...target.rejects].sort((a, b) => a.number - b.number);
    for (const decision of this.decisions) decision.isPassedOver = false;
    this.words = target.words;
    this.points = [...target.points, { ...point, seq }];
  }
}

class Play {
  project = new Project({ f: Array.from({ length: LINES }, (_, n) => `base${n}\n`).join('') });
  agents = [new Agent(this.project), new Agent(this.project)];
  first = this.agents[0];
  inFile = wordsIn(this.project.read('f'));
  number = 0;
  /** What others than the first session have put into the file, and when they last did. */
  foreign = [];
  lastOutsideWrite = -1;
  lastEdit = -1;

  type({ place: where }) {
    const word = `typed${this.number}`;
    this.project.write('f', withWord(this.project.read('f'), where, word));
    this.inFile.push(word);
    this.foreign.push(word);
    this.lastOutsideWrite = this.number;
  }

  async edit({ place: where }, agent) {
    const word = `edit${this.number}`;
    await agent.call('write', { path: 'f', content: withWord(await agent.draft(), where, word) }, word);
  }

  async command({ place: where, during, acceptsDuring }, agent) {
    const word = `command${this.number}`;
    const content = withWord(await agent.draft(), where, word);
    const go = `${this.project.shared}/go${this.number}`;
    const line = `echo on; until [ -e '${go}' ]; do sleep 0.01; done; printf %s '${content}' > f`;
    await agent.call('shell', { command: line }, word, async () => {
      agent.onOutput = undefined;
      this.type({ place: during });
      if (acceptsDuring) await this.accept({ pick: 0 }, agent);
      this.project.write(`../shared/go${this.number}`, '');
    });
  }

  async accept({ pick: index }, agent) {
    const all = await agent.hunks();
    const chosen = all.filter((hunk) => index === undefined || hunk === all.at(index % all.length));
    await agent.session.changes.accept(chosen.map(({ id }) => id));
    const written = chosen.filter(({ conflict }) => !conflict);
    if (written.length === 0) return;
    const words = written.flatMap(({ adds }) => adds);
    this.inFile.push(...words);
    agent.decisions.push({ kind: 'accept', words, number: this.number });
    if (agent === this.first) return;
    this.foreign.push(...words);
    this.lastOutsideWrite = this.number;
  }

  acceptAll(_, agent) {
    return this.accept({}, agent);
  }

  async reject({ pick: index }, agent) {
    const all = await agent.hunks();
    const hunk = all.at(index % all.length);
    if (!hunk) return;
    await agent.session.changes.reject([hunk.id]);
    agent.words = without(agent.words, hunk.adds);
    agent.decisions.push({ kind: 'reject', words: hunk.adds, number: this.number });
  }

  async undo(_, agent) {
    const last = agent.undoable;
    // Undo first tries again what an edit had blocked, and whether that edit is gone is more than these sets can tell.
    const isAfterBlocked = agent.decisions.some(({ isBlocked, number }) => isBlocked && number > last?.number);
    if (!last || isAfterBlocked) return;
    const displaced = await agent.displaced();
    const refusal = await agent.session.changes.undo().catch((error) => error);
    if (refusal && last.kind === 'accept') {
      assert.ok(this.lastOutsideWrite >= last.number, refusal);
      return void (last.isBlocked = true);
    }
    if (refusal) {
      // Only later work in the same lines may stand in the way of a reject.
      assert.ok(this.lastEdit > last.number && /stays out/.test(refusal.message), refusal);
      return void (last.isPassedOver = true);
    }
    agent.decisions = agent.decisions.filter((decision) => decision !== last);
    if (last.kind === 'accept') this.inFile = without(this.inFile, last.words);
    agent.words = [...agent.words, ...without(last.words, displaced)];
    // The other session may have built on these words.
    this.agents[1].borrowed.push(...last.words);
  }

  async rewind({ pick: index }, agent, isUndo = false) {
    const points = agent.points.filter(({ message }) => (message === undefined) === isUndo);
    const target = points.at(index % points.length);
    if (!target) return;
    const before = this.project.read('f');
    await agent.rewind(target);
    assert.equal(this.project.read('f'), before, 'A rewind wrote the file');
    // What the draft had from an accept that has been undone since is pending again.
    agent.words = [...agent.words, ...without(target.accepted ?? [], this.inFile)];
  }

  undoRewind(step, agent) {
    return this.rewind(step, agent, true);
  }

  async reopen(_, agent) {
    const before = await agent.hunks();
    await agent.session.dispose();
    agent.session = await resumeAgentSession(agent.session.runId, agent.config);
    for (const decision of agent.decisions) Object.assign(decision, { isPassedOver: false, isBlocked: false });
    assert.deepEqual(await agent.hunks(), before, 'The hunks are others after reopening');
  }

  async take(step) {
    const agent = this.agents[step.who ?? 0];
    const written = agent.decisions.flatMap(({ kind, words }) => (kind === 'accept' ? words : []));
    const accepted = without(written, await agent.displaced());
    const shown = agent.points;
    await this[step.kind](step, agent);
    if (agent.points !== shown) agent.points.at(-1).accepted = accepted;
    if (step.place && step.kind !== 'type') this.lastEdit = this.number;
    this.number++;
  }

  async check() {
    const { project, agents, first, inFile } = this;
    assert.deepEqual(wordsIn(project.read('f')).sort(), inFile.toSorted(), 'The file holds other words');
    for (const agent of agents) {
      const drafted = wordsIn(await agent.draft());
      const pending = without(drafted, inFile);
      assert.deepEqual(without(agent.words, [...drafted, ...inFile]), [], 'Words are gone from the draft');
      assert.deepEqual(without(pending, [...agent.words, ...agent.borrowed]), [], 'Stray words are pending');
      for (const { conflict, removes } of await agent.hunks())
        assert.ok(conflict || removes.length === 0, `A hunk would take ${removes} out of the file, with no conflict`);
    }

    const said = first.session.getSession().messages.filter(({ text }) => /^(edit|command)\d+$/.test(text));
    assert.deepEqual(
      said.map(({ text }) => text),
      first.points.flatMap(({ message }) => message ?? []),
    );
    assert.equal(first.session.changes.undoable()?.decision, first.undoable?.kind);
    for (const { conflict, adds, removes, around } of await first.hunks()) {
      const isContested = (adds.length > 0 && removes.length > 0) || around.some((word) => this.foreign.includes(word));
      assert.ok(!conflict || isContested, 'A conflict in lines that nobody else has changed');
    }
  }
}

async function play(steps) {
  const state = new Play();
  try {
    for (const step of steps) {
      await state.take(step);
      await state.check();
    }
  } finally {
    for (const { session } of state.agents) await session.dispose();
  }
}

function holdsFor(steps, runs) {
  const plays = fc.array(fc.oneof(...steps), { minLength: 4, maxLength: 20, size: 'max' });
  return fc.assert(fc.asyncProperty(plays, play), { seed: 1859, numRuns: Number(process.env.TILLER_RUNS ?? runs) });
}

describe('interleavings of edits, decisions, rewinds and their undoing', function () {
  this.timeout(Math.max(120_000, 3000 * Number(process.env.TILLER_RUNS ?? 0)));

  it("lose none of each other's work, between two sessions and a user on one file", () =>
    holdsFor([...stepsOf(fc.nat(1)), typing, command], 40));

  it('lose nothing between one session and a user who types', () => holdsFor([...stepsOf(fc.constant(0)), typing], 15));

  it('make no false conflict while the user only decides', () => holdsFor(stepsOf(fc.constant(0)), 15));

  // Long searches found these. Every edit is of one line, and every rewind is to the latest message.
  for (const kinds of [
    'edit edit acceptAll rewind',
    'edit accept rewind undo edit accept undoRewind',
    'edit edit edit reject rewind edit acceptAll rewind rewind',
    'edit rewind edit accept undoRewind undo accept',
    'edit reject edit undo rewind undo',
  ]) {
    it(`lose nothing and make no false conflict in "${kinds}"`, () =>
      play(kinds.split(' ').map((kind) => ({ kind, pick: -1, place: { at: 2, isNewLine: false } }))));
  }
});
