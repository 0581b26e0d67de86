import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { scriptedAgent } from '../support/external.js';
import { answering, setEnv } from '../support/machine.js';
import { Project, scratchFolder } from '../support/project.js';
import { openSession } from '../support/session.js';

describe('an external agent on Windows', () => {
  it('starts from the file that npm installs, after a yes, and its write is a hunk', async () => {
    const project = new Project({ 'a.txt': 'old\r\n' });
    const turns = [[{ write: 'a.txt', content: 'new\n' }, { say: 'Done: é.' }]];
    const { agent, prompts } = scriptedAgent(project, { turns });
    const programs = path.join(scratchFolder(), 'my programs');
    fs.mkdirSync(programs);
    const line = [agent.command, ...agent.args].map((word) => `"${word}"`).join(' ');
    fs.writeFileSync(path.join(programs, 'my-agent.cmd'), `@${line}\r\n`);
    setEnv({ PATH: `${programs};${process.env.PATH}` });
    const approve = answering(true);
    const { session, draftOf } = await openSession({
      project,
      agent: { command: 'my-agent' },
      security: { requireApproval: true },
      approve,
    });
    const { status, reason, answer } = await session.run(`Edit ${project.at('a.txt')}`, { mode: 'quick' });

    assert.deepEqual([status, answer], ['done', 'Done: é.'], reason);
    assert.deepEqual(
      approve.asked.map((request) => request.reason),
      ['unsandboxed-agent'],
    );
    assert(!prompts()[0].includes(project.cwd));
    assert.deepEqual([project.read('a.txt'), await draftOf('a.txt')], ['old\r\n', 'new\r\n']);
  });
});
