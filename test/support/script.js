// Replies for the scripted model.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startScriptedModel } from '../../scripts/scripted-model.js';
import { afterTest } from './clean-up.js';

export const say = (text) => ({ text });
export const call = (name, input) => ({ calls: [[name, input]] });
export const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });
export const read = (path, more) => call('read', { path, ...more });
export const write = (path, content) => call('write', { path, content });
export const edit = (path, from, to, more) => call('edit', { path, old_string: from, new_string: to, ...more });
export const shell = (command, more) => call('shell', { command, ...more });

/** Some text, and then a stream that stays open until the client leaves. */
export const endless = (text, reply) => ({ ...reply, text, until: new Promise(() => {}) });

/** A step of the script, or the whole of it, may be a function of the request. After the last step the model says "Done." */
export async function scriptedModel(script = [], options) {
  const model = await startScriptedModel((request, turn) => {
    const step = typeof script === 'function' ? script : (script[turn] ?? say('Done.'));
    return typeof step === 'function' ? step(request, turn) : step;
  }, options);
  afterTest(() => model.close());
  const contents = (role) =>
    model.requests.at(-1).messages.flatMap((message) => (message.role === role ? message.content : []));
  return { ...model, results: () => contents('tool'), heard: () => contents('user') };
}

/** Waits until `check` neither throws nor returns false. */
export async function eventually(check, patienceMs = 20_000) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return assert.notEqual(await check(), false, `It never held that ${check}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(10);
  }
}
