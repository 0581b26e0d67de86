import { mochaHooks } from '../support/root-hooks.js';

/** The editor calls this inside its extension host. */
export async function run() {
  const { default: Mocha } = await import('mocha');
  const mocha = new Mocha({ timeout: 40_000, color: false, failZero: true, rootHooks: mochaHooks });
  mocha.suite.emit('pre-require', globalThis, undefined, mocha);
  await import('./editor-workspace.test.js');
  await import('./review.test.js');
  await import('./model.test.js');
  await import('./editor-model.test.js');
  await import('./prompt.test.js');
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} tests failed in the extension host.`);
}
