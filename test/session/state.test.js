import assert from 'node:assert/strict';
import { setImmediate as nextTick } from 'node:timers/promises';
import fc from 'fast-check';
import { createAgentSession, ModelRouter, resumeAgentSession, SessionCatalog } from '../../src/index.js';
import { isRunning, stateAfter } from '../../src/protocol/state/state.js';
import { afterTest } from '../support/clean-up.js';
import { Project } from '../support/project.js';
import { eventually } from '../support/script.js';

const RUNS = Number(process.env.TILLER_RUNS ?? 20);

/** Each reply is made from its number, so that every file and call is new. */
const REPLIES = {
  answer: () => [],
  write: (n) => [['write', { path: `note-${n % 3}.md`, content: `${n}\n` }]],
  ask: () => [['ask', { question: 'Which?' }]],
  plan: () => [['plan', { steps: ['One', 'Two'] }]],
  checklist: (n) => [['checklist', { steps: ['One', 'Two'], done: n % 3 }]],
  delegate: () => [['delegate', { tasks: [{ role: 'explore', task: 'Look' }] }]],
};

/** A model that streams a few words with a pause after each, so that commands land in the middle of replies. */
function modelPlaying(kinds) {
  let count = 0;
  return {
    model: 'scripted',
    async complete(_, { signal, onText }) {
      const n = count++;
      for (const word of ['I ', 'reply.']) {
        onText?.(word);
        await nextTick();
        signal.throwIfAborted();
      }
      const calls = REPLIES[kinds[n] ?? 'answer'](n);
      const toCall = ([name, input]) => ({ id: `call-${n}`, name, arguments: JSON.stringify(input) });
      return { text: 'I reply.', calls: calls.map(toCall) };
    },
  };
}

class Player {
  project = new Project({ 'a.md': 'a\n' });
  sent = [];
  running = [];

  constructor(replies) {
    const { cwd, home } = this.project;
    const router = new ModelRouter([modelPlaying(replies)]);
    this.config = { cwd, home, router, questions: 'all', goal: { maxAttempts: 1 } };
    this.session = createAgentSession(this.config);
    afterTest(() => this.session.dispose());
  }

  async send(more) {
    const text = `Message ${this.sent.length}`;
    this.sent.push(text);
    this.running.push((await this.session.dispatch({ type: 'send', text, ...more })).finished);
  }

  /** A command may be refused, as a second run is. */
  start(command) {
    this.running.push(this.session.dispatch(command).catch((error) => assert.equal(error.name, 'Refusal')));
  }

  moves = {
    quick: () => this.send({ defaultMode: 'quick' }),
    normal: () => this.send({ defaultMode: 'normal' }),
    followUp: () => this.send({ whileRunning: 'follow-up' }),
    goal: (n) => this.start({ type: 'goal', text: 'Pass', command: 'test -f note-1.md', maxAttempts: n % 2 }),
    goOn: () => this.start({ type: 'continue' }),
    abandon: () => this.session.dispatch({ type: 'abandon-goal' }),
    stop: () => void this.session.dispatch({ type: 'stop' }),
    answer: (n) => this.answer(n % 2 === 0 ? 'once' : 'no'),
    edit: (n) => {
      const [queued] = this.session.state.queue.waiting;
      return (
        queued && this.session.dispatch({ type: 'edit-queued', id: queued.id, text: n % 2 ? 'Edited' : undefined })
      );
    },
    accept: () => this.session.changes.accept(),
    rewind: async (n) => {
      await this.session.dispatch({ type: 'stop' });
      const points = [...this.session.state.rewindPoints.keys()];
      if (points.length > 0) await this.session.dispatch({ type: 'rewind', to: points[n % points.length] });
    },
    reload: async () => {
      await this.session.dispose();
      this.session = await resumeAgentSession(this.session.runId, this.config);
    },
    wait: async (n) => {
      const until = this.session.state.lastSeq + n;
      const isAtRest = ({ state }) => !isRunning(state) || state.question || state.lastSeq > until;
      await eventually(() => Boolean(isAtRest(this.session)));
    },
  };

  answer(answer) {
    const { question } = this.session.state;
    if (question) this.session.dispatch({ type: 'answer', id: question.id, answer });
  }

  async finish() {
    await eventually(() => {
      this.answer('once');
      return !isRunning(this.session.state);
    });
    await Promise.all(this.running);
  }
}

/** As JSON, which is how the page gets it: a field that is undefined counts as absent. */
const plain = (state) => JSON.parse(JSON.stringify(state, (_, value) => (value instanceof Map ? [...value] : value)));

describe("a session's state", () => {
  it('is that of its log, after any interleaving of commands, reloads and rewinds', async function () {
    this.timeout(RUNS * 10_000);
    const names = ['quick', 'normal', 'followUp', 'goal', 'goOn', 'abandon', 'stop', 'answer', 'edit', 'accept'];
    const move = fc.tuple(fc.constantFrom(...names, 'rewind', 'reload', 'wait', 'wait', 'wait'), fc.nat(12));
    const replies = fc.array(fc.constantFrom(...Object.keys(REPLIES)), { minLength: 6, maxLength: 16 });
    const property = fc.asyncProperty(
      replies,
      fc.array(move, { minLength: 12, maxLength: 24 }),
      async (kinds, moves) => {
        const player = new Player(kinds);
        for (const [name, n] of moves) await player.moves[name](n);
        await player.finish();

        const { session, config } = player;
        const stored = await new SessionCatalog(config).events(session.runId);
        assert.deepEqual(plain(session.state), plain(stateAfter(stored)));
        assert.deepEqual([session.state.queue.waiting, await session.steer.size()], [[], 0]);
        for (const text of player.sent) assert.ok(JSON.stringify(stored).includes(text), `${text} is lost`);
        await session.dispose();
      },
    );
    await fc.assert(property, { seed: 15, numRuns: RUNS, endOnFailure: true });
  });
});
