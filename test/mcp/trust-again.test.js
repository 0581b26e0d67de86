import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Grants } from '../../src/guard/grants.js';
import { Home } from '../../src/store/home.js';
import { byTask } from '../support/agents.js';
import { answering } from '../support/machine.js';
import { call, say } from '../support/script.js';
import { afterRun } from '../support/session.js';
import { onPosix } from '../support/systems.js';

const POLICY = '.tiller/policy.json';
const SERVER = `await import(${JSON.stringify(pathToFileURL('test/support/mcp-server.js'))});`;
const ours = { command: 'node', args: ['s.mjs'] };
const listing = (mcpServers) => JSON.stringify({ mcpServers });
const filesWith = (servers) => ({ 's.mjs': SERVER, '.mcp.json': listing(servers) });
const pid = call('mcp_call', { server: 'ours', tool: 'pid' });
const find = call('mcp_find', {});
const again = (session) => session.run('Again.', { mode: 'quick' });
const homeOf = (project) => new Home(project.cwd, project.home);

/** What the card says in a new chat, once the files that were trusted have been edited. */
async function earlierAfter(files, edit) {
  const trust = answering(true);
  const { project } = await afterRun({ files, trust, script: [find] });
  edit(project);
  await afterRun({ project, trust, script: [find] });
  assert.deepEqual([trust.asked.length, trust.asked[0].earlier], [2, undefined]);
  return trust.asked[1].earlier;
}

describe('a trust card that returns', () => {
  it("names a server's changed fields and files, and no secret is kept for that", async () => {
    const env = { TOKEN: 'made-up-4f9a81c2', PIN: 'hunter', MODE: 'safe' };
    const files = { ...filesWith({ ours: { ...ours, env, envFile: 'vars' } }), vars: 'MY_OPTS=swordfish\n' };
    const earlier = await earlierAfter(files, (project) => {
      const kept = fs.readFileSync(homeOf(project).trusted, 'utf8');
      assert.match(kept, /env\.TOKEN/);
      assert.doesNotMatch(kept, /made-up|hunter|swordfish|safe/);
      const edited = { args: ['s.mjs', '--all'], env: { TOKEN: env.TOKEN, MODE: 'wild' }, envFile: 'vars' };
      project.write('.mcp.json', listing({ ours: { ...ours, ...edited } }));
      project.write('s.mjs', `import './more.mjs';\n${SERVER}`);
      project.write('more.mjs', '');
      project.write('vars', 'MY_OPTS=other\n');
    });
    assert.deepEqual(earlier, {
      wasTrusted: true,
      changes: [
        { how: 'added', name: 'args', values: ['"--all"'] },
        { how: 'changed', name: 'env.MODE', values: ['"wild"'] },
        { how: 'changed', name: 'env.MY_OPTS' },
        { how: 'changed', name: 's.mjs' },
        { how: 'added', name: 'more.mjs' },
        { how: 'removed', name: 'env.PIN' },
      ],
    });
  });

  it("names a policy's new, lost and reordered entries, and a changed package script", async () => {
    const policy = (allow, ...commands) =>
      JSON.stringify({ allow, hooks: { end: commands.map((command) => ({ command })) } });
    const manifest = (guard) => JSON.stringify({ scripts: { guard } });
    const files = { [POLICY]: policy(['a', 'b', 'c'], 'true', ': npm run guard'), 'package.json': manifest('true') };
    const { changes } = await earlierAfter(files, (project) => {
      project.write(POLICY, policy(['a', 'rm *'], ': npm run guard', 'true'));
      project.write('package.json', manifest('echo new'));
    });
    assert.deepEqual(
      changes.map(({ how, name, values, count }) => `${how} ${name} ${count ?? values[0]}`),
      [
        'added allow "rm *"',
        'removed allow 2',
        'changed hooks.end {"command":": npm run guard","timeoutSeconds":30}',
        'changed guard echo new',
      ],
    );
  });

  for (const [what, lose] of [
    ['its record is damaged', (project) => fs.writeFileSync(homeOf(project).trusted, '{"file":')],
    ['its key is lost', (project) => fs.rmSync(path.join(project.home, 'redaction.key'))],
  ]) {
    it(`says only that it has changed if ${what}`, async () => {
      const earlier = await earlierAfter(filesWith({ ours }), (project) => {
        lose(project);
        project.write('s.mjs', `${SERVER}\n`);
      });
      assert.deepEqual(earlier, { wasTrusted: true, changes: undefined });
    });
  }

  it('is a first card again once the trust is forgotten', async () => {
    const earlier = await earlierAfter(filesWith({ ours }), (project) => {
      const grants = new Grants(homeOf(project).grants);
      grants.remove(grants.stored());
    });
    assert.equal(earlier, undefined);
  });
});

describe('a server that the user declined', () => {
  it('gets no approval card, and asks again only after the next message', async () => {
    const [trust, approve] = [answering(false, true), answering(true)];
    const { session, model } = await afterRun({
      files: filesWith({ ours }),
      trust,
      approve,
      security: { requireApproval: true },
      script: [pid, pid, find, say('Done.'), pid],
    });
    assert.deepEqual([trust.asked.length, approve.asked.length], [1, 0]);
    for (const result of model.results()) assert.match(result, /^Not run\..*does not trust/);
    await again(session);
    assert.deepEqual([trust.asked[1].earlier, approve.asked.length], [{ wasTrusted: false, changes: [] }, 1]);
    assert.match(model.results().at(-1), /^\d+$/);
  });

  for (const servers of [{ ours, other: ours }, { ours }]) {
    const isAlone = !servers.other;
    it(`is ${isAlone ? 'asked about' : 'skipped'} by a later search of ${isAlone ? 'it alone' : 'all'}`, async () => {
      const trust = answering(false, true);
      const { session, model } = await afterRun({ files: filesWith(servers), trust, script: [find, say('Hm.'), find] });
      await again(session);
      assert.deepEqual([trust.asked.length, /^server: ours/.test(model.results().at(-1))], [2, isAlone]);
    });
  }

  it('can be trusted between runs, and so can the hooks', async () => {
    const trust = answering(false, false, true, true);
    const { session, model, project } = await afterRun({
      files: { ...filesWith({ ours }), [POLICY]: JSON.stringify({ hooks: { end: [{ command: 'touch ../ran' }] } }) },
      trust,
      script: [pid, say('Done.'), pid],
    });
    const review = (name) => session.dispatch({ type: 'review-trust', name });
    assert.equal(project.has('../ran'), false);
    assert.deepEqual(
      [await review('ours'), await review(POLICY), await review('ours')],
      ['trusted', 'trusted', 'trusted-already'],
    );
    await assert.rejects(review('gone'), /nothing to trust under the name gone/);
    await again(session);
    assert.match(model.results().at(-1), /^\d+$/);
    assert.deepEqual([project.has('../ran'), trust.asked.length], [true, 4]);
  });
});

describe('a server that two sub-agents need', () => {
  it('asks once, in the name of one of them, and serves both from one process', async () => {
    const trust = answering(true);
    const tasks = ['First', 'Second'].map((task) => ({ role: 'execute', task }));
    const script = byTask({ First: [pid], Second: [pid], 'Do the task': [call('delegate', { tasks })] });
    const { eventsOf } = await afterRun({ files: filesWith({ ours }), trust, script });
    assert.equal(trust.asked.length, 1);
    assert.match(trust.asked[0].agent.task, /^(First|Second)$/);
    const [first, second] = eventsOf('agent-step').flatMap(({ event }) =>
      event.type === 'tool-result' ? event.content : [],
    );
    assert.match(first, /^\d+$/);
    assert.equal(second, first);
  });
});

onPosix(describe)('a server that fails to start', () => {
  const failing = { command: 'sh', args: ['-c', 'echo No database at $TOKEN >&2'], env: { TOKEN: 'made-up-4f9a81c2' } };

  it('is shown once for each message with its cause, also if a search finds the tools of another', async () => {
    const { session, eventsOf } = await afterRun({
      files: filesWith({ ours: { command: 'no-such-server' }, unset: { command: '${NO_SUCH_VARIABLE}' }, fine: ours }),
      trust: () => true,
      script: [find, pid, say('Done.'), pid],
    });
    await again(session);
    const warnings = eventsOf('warning').map(({ warning }) => `${warning.kind} ${warning.server} ${warning.message}`);
    assert.match(
      warnings.join('\n'),
      /^mcp-start ours .*ENOENT\nmcp-start unset .*NO_SUCH_VARIABLE.*\nmcp-start ours .*$/,
    );
  });

  it('fails a search if it is the only one, and shows its last output without secrets', async () => {
    const { eventsOf } = await afterRun({ files: filesWith({ ours: failing }), trust: () => true, script: [find] });
    assert.equal(eventsOf('tool-result')[0].status, 'error');
    assert.match(eventsOf('warning')[0].warning.message, /No database at \[tiller:redacted\]/);
  });
});
