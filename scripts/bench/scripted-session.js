// A session of the built library with a scripted model, and the timers that the measurements share.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAgentSession, ModelRouter } from '../../dist/index.js';

const RESOLUTION_MS = 1;

/** `prepare` makes a model's call ready to run, so that writing its arguments is not measured. */
export function scriptedSession(cwd, home) {
  const calls = [];
  const model = { model: 'scripted', complete: async () => ({ text: 'Done.', calls: calls.splice(0) }) };
  const session = createAgentSession({
    cwd,
    home,
    router: new ModelRouter([model]),
    security: { requireApproval: false },
    onEvent(event) {
      if (event.type === 'tool-result' && event.status !== 'ok') throw new Error(event.content);
    },
  });
  process.on('warning', (warning) => {
    console.error(warning);
    process.exit(1);
  });
  const prepare = (name, input) => {
    calls.push({ id: 'call', name, arguments: JSON.stringify(input) });
    return () => session.run('Go.', { mode: 'quick' });
  };
  return { session, prepare, call: (name, input) => prepare(name, input)() };
}

/** How long the work takes, and the longest time for which it blocks the event loop. */
export async function measured(work) {
  const delay = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  delay.enable();
  // The monitor sees only a block that lies between two of its ticks.
  await sleep(5 * RESOLUTION_MS);
  const started = performance.now();
  await work();
  const totalMs = performance.now() - started;
  await sleep(5 * RESOLUTION_MS);
  delay.disable();
  return { totalMs, blockMs: delay.max / 1e6 };
}
