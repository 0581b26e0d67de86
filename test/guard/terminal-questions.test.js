import assert from 'node:assert/strict';
import { askInTerminal } from '../../src/headless/terminal/questions.js';

/** What the terminal prints above its prompt. */
async function printedFor(question) {
  let printed = '';
  const above = (print) => {
    const { write } = process.stderr;
    process.stderr.write = (text) => (printed += text);
    try {
      print();
    } finally {
      process.stderr.write = write;
    }
  };
  await askInTerminal({ above, ask: () => Promise.resolve('n') }, question);
  return printed;
}

describe('a question at the terminal', () => {
  it('names the task of the sub-agent that asks', async () => {
    const agent = { id: 'a', role: 'execute', task: 'List\nthe folder' };
    const question = { kind: 'tool', tool: 'shell', subject: 'ls', risk: 'medium', reason: 'unsandboxed', agent };
    assert.match(await printedFor(question), /The execute agent asks\. Its task: List the folder\n/);
  });

  it('says what has changed in trusted content', async () => {
    const changes = [
      { how: 'added', name: 'allow', values: ['"rm *"'] },
      { how: 'removed', name: 'allow', count: 2 },
    ];
    const question = { kind: 'trust', file: 'policy.json', content: '{}', earlier: { wasTrusted: true, changes } };
    assert.match(
      await printedFor(question),
      /since you trusted it:\n {2}added: allow "rm \*"\n {2}removed: 2 of allow/,
    );
  });
});
