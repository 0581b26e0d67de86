import assert from 'node:assert/strict';
import { agentSession } from '../support/external.js';
import { eventually } from '../support/script.js';

const WRITE = { run: 'echo 1 > one.txt' };

describe('an external agent that fails', () => {
  for (const command of ['no-such-agent', '/no/such/agent', './no-such-agent'])
    it(`says that ${command} is not installed`, async () => {
      const { run } = await agentSession({ script: {}, agent: { command, args: [] } });
      const { status, cause, reason } = await run();
      assert.deepEqual([status, cause, reason], ['failed', 'agent-missing', `The command ${command} was not found.`]);
    });

  it('says how to install an agent that Tiller knows', async () => {
    const { run } = await agentSession({ script: {}, agent: { command: '/no/such/codex-acp', args: [] } });
    assert.match((await run()).reason, /npm install -g @agentclientprotocol\/codex-acp$/);
  });

  it('says that it is not signed in', async () => {
    const { run } = await agentSession({ script: { startError: { code: -32000, message: 'Who are you?' } } });
    const { cause, reason } = await run();
    assert.equal(cause, 'agent-sign-in');
    assert.match(reason, /^Scripted says: Who are you\?\nSign in/);
  });

  const endings = {
    crashes: [[{ crash: 'Out of memory' }], /^Scripted ended unexpectedly \(exit code 3\)\.\nOut of memory$/],
    hangs: [[{ hang: true }], /^Scripted has not answered for 5 s\.$/],
    'prints something else': [[{ print: 'Hello?' }, { hang: true }], /not the Agent Client Protocol: Hello\?$/],
    'answers with an error': [
      [{ error: { code: -32603, message: 'Internal error', data: { details: 'Overloaded' } } }],
      /Overloaded$/,
    ],
    refuses: [[{ result: { stopReason: 'refusal' } }], /refused to go on/],
  };
  for (const [what, [steps, message]] of Object.entries(endings))
    it(`keeps the draft if it ${what}, and can go on`, async () => {
      const { run, session, pending, prompts } = await agentSession({
        script: { turns: [[WRITE, ...steps]] },
        agent: { timeoutMs: 5000 },
      });
      const { status, cause, reason } = await run('The task.');
      assert.deepEqual([status, cause], ['failed', 'agent-failed']);
      assert.match(reason, message);
      assert.deepEqual(await pending(), ['added one.txt']);
      assert.equal((await session.goOn()).status, 'done');
      assert.match(prompts().at(-1), /Go on from where you stopped\.$/);
    });

  it('names what a program prints that is no agent', async () => {
    const script = { atStart: [{ print: 'Usage: tool [options]' }, { hang: true }] };
    const { run } = await agentSession({ script, agent: { timeoutMs: 5000 } });
    assert.match((await run()).reason, /not the Agent Client Protocol: Usage: tool \[options\]$/);
  });

  it('works with an agent that only logs to the wrong stream', async () => {
    const { run } = await agentSession({
      script: { atStart: [{ print: 'Loading…' }], turns: [[{ print: '[1]' }, { say: 'Fine.' }]] },
    });
    assert.equal((await run()).answer, 'Fine.');
  });

  it('refuses another version of the protocol', async () => {
    const { run } = await agentSession({ script: { version: 7 } });
    assert.match((await run()).reason, /speaks version 7/);
  });

  it('is stopped while it starts', async () => {
    const { run, session, heard } = await agentSession({ script: { atStart: [{ hang: true }] } });
    const running = run();
    await eventually(() => heard('initialize').length > 0);
    session.abort();
    assert.equal((await running).status, 'aborted');
  });
});
