import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Grants } from '../../src/guard/grants.js';
import { Policies } from '../../src/guard/policy.js';
import { answering } from '../support/machine.js';
import { Project } from '../support/project.js';
import { call, read, say, shell, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';

const POLICY = '.tiller/policy.json';
const asking = { requireApproval: true, isolation: 'off' };

function policyOf({ administrator = {}, user = {}, workspace = {} }) {
  const text = (layer) => (layer.constructor === Object ? JSON.stringify(layer) : layer);
  const project = new Project({
    [POLICY]: text(workspace),
    '../admin.json': text(administrator),
    '../user.json': text(user),
  });
  return new Policies({
    root: project.cwd,
    administratorsFiles: [project.at('../admin.json')],
    usersFile: project.at('../user.json'),
    settings: () => undefined,
    grants: new Grants(project.at('../grants')),
    scriptsOf: () => [],
  }).current();
}

describe('the layers of a policy', () => {
  const loose = { role: 'admin', sandboxMode: 'danger-full-access', requireApproval: false, maxCostUsd: 50 };
  const tight = { role: 'viewer', sandboxMode: 'read-only', requireApproval: true, maxCostUsd: 0.5 };
  const summary = ({ role, sandboxMode, requireApproval, maxCostUsd }) => ({
    role,
    sandboxMode,
    requireApproval,
    maxCostUsd,
  });

  for (const layer of ['administrator', 'user', 'workspace']) {
    it(`are tightened by the ${layer}'s, whatever the others say`, () => {
      assert.deepEqual(
        summary(policyOf({ administrator: loose, user: loose, workspace: loose, [layer]: tight })),
        tight,
      );
    });
  }

  it('are loosened by the user alone', () => {
    assert.deepEqual(summary(policyOf({ user: loose })), loose);
    const { sandboxMode, requireApproval } = policyOf({ workspace: loose });
    assert.deepEqual([sandboxMode, requireApproval], ['workspace-write', true]);
    assert.equal(policyOf({ administrator: { role: 'operator' }, user: loose }).sandboxMode, 'workspace-write');
  });

  it('keep the user from turning off what another layer relies on', () => {
    const user = { isolation: 'off', requireApproval: false };
    const effect = (layers) => {
      const { isolation, requireApproval } = policyOf({ user, ...layers });
      return [isolation, requireApproval];
    };
    assert.deepEqual(effect({}), ['off', false]);
    assert.deepEqual(effect({ administrator: { role: 'developer' } }), ['auto', false]);
    assert.deepEqual(effect({ workspace: { sandboxMode: 'workspace-write' } }), ['auto', false]);
    assert.deepEqual(effect({ administrator: { allow: ['npm test'] } }), ['off', true]);
  });

  it('tell once of what they say to no effect', async () => {
    const project = new Project({ 'private/a': '' });
    const hooks = { before: [{ tools: ['Edit', 'Bash'], command: 'true' }] };
    const { session, eventsOf } = await afterRun({ project, security: { hooks, hidden: [project.at('private')] } });
    await session.run('Again.', { mode: 'quick' });
    const [tool, place, ...more] = eventsOf('warning').map(({ warning }) => warning.message);
    assert.match(tool, /No tool is named bash/);
    assert.match(place, /private is in the workspace/);
    assert.deepEqual(more, []);
  });

  it('are read as users save them', () => {
    const text = '// Ours.\r\n{\r\n  "deny": ["rm\u00a0 *",],\r\n}\r\n';
    for (const workspace of [text, `\ufeff${text}`, Buffer.from(`\ufeff${text}`, 'utf16le')])
      assert.deepEqual(policyOf({ workspace }).deny, ['rm *']);
  });

  for (const [workspace, message] of [
    ['{ "deny": "rm *" }', /policy\.json: deny: .*array/],
    ['{ "denny": [] }', /policy\.json: .*"denny"/],
    ['{\n"deny": [', /policy\.json: line 2/],
    ['{ "deny": ["a"], "deny": [] }', /deny is given twice/],
    ['{ "hooks": { "before": [{ "command": 1 }] } }', /hooks\.before\[0\]\.command/],
    ['{ "deny": ["Bash(rm:*)"] }', /deny\[0\]: Expected the command itself/],
    ['{ "writable": ["/"] }', /"writable"/],
  ]) {
    it(`name the file and field in ${workspace.replace('\n', '')}`, () =>
      assert.throws(() => policyOf({ workspace }), message));
  }

  it('stop a run while one has a fault, and lose no task', async () => {
    const { result, model, session, project } = await afterRun({ files: { [POLICY]: '{ "role": "boss" }' } });
    assert.deepEqual([result.status, result.cause, model.requests], ['failed', 'policy', []]);
    assert.match(result.reason, /policy\.json: role/);
    project.write(POLICY, '');
    assert.deepEqual([(await session.goOn()).status, model.heard()], ['done', ['Do the task.']]);
  });

  it("let the user allow only what the administrator's list does too", async () => {
    const project = new Project({ '../admin.json': '{ "allow": ["touch a*"] }' });
    const { pending } = await afterRun({
      project,
      policyFile: project.at('../admin.json'),
      security: { ...asking, allow: ['touch *'] },
      script: [shell('touch a'), shell('touch b')],
    });
    assert.deepEqual(await pending(), ['added a']);
  });
});

describe('a role', () => {
  for (const [role, denied] of [
    ['viewer', ['write', 'shell', 'handoff', 'mcp_find']],
    ['developer', ['handoff', 'mcp_find']],
    ['operator', []],
  ]) {
    it(`${role} is denied ${denied.join(', ') || 'no tool'}`, async () => {
      const { eventsOf } = await afterRun({
        files: { a: '' },
        security: { role },
        approveHandoff: () => true,
        script: [read('a'), write('b', ''), shell('true'), call('handoff', { command: 'true' }), call('mcp_find', {})],
      });
      assert.deepEqual(
        eventsOf('tool-result').flatMap(({ name, status }) => (status === 'denied' ? name : [])),
        denied,
      );
    });
  }

  it('pauses a run at its cost cap', async () => {
    const { result } = await afterRun({
      security: { role: 'viewer' },
      provider: { price: { input: 1e6, output: 1e6 } },
      script: [call('list', {})],
    });
    assert.deepEqual([result.status, result.cause, result.iterations], ['paused', 'cap', 1]);
  });

  it('and a deny rule hold for a check too', async () => {
    for (const security of [{ role: 'viewer' }, { deny: ['true'] }]) {
      const { session, eventsOf } = await openSession({ security });
      assert.deepEqual([(await session.goal('Pass', { command: 'true' })).status, eventsOf('check')], ['failed', []]);
    }
  });
});

describe("the workspace's allow rules", () => {
  const files = { [POLICY]: '{ "allow": ["touch *"], "deny": ["mkdir *"] }' };

  it('count only once trusted, and its denials at once', async () => {
    const trust = answering(false);
    const { pending, model } = await afterRun({
      files,
      trust,
      security: asking,
      script: [shell('touch a'), shell('mkdir b')],
    });
    assert.deepEqual([await pending(), trust.asked.length], [[], 1]);
    assert.match(model.results()[1], /denies/);
  });

  it("stay trusted until they change, and the draft's copy has no effect", async () => {
    const trust = answering(true);
    const options = { trust, security: asking };
    const { project, pending } = await afterRun({
      ...options,
      files,
      script: [write(POLICY, '{ "allow": ["*"] }'), shell('touch a'), shell('echo > b'), shell('mkdir c')],
    });
    assert.deepEqual(await pending(), [`modified ${POLICY}`, 'added a']);
    assert.deepEqual(await (await afterRun({ ...options, project, script: [shell('touch d')] })).pending(), [
      'added d',
    ]);
    project.write(POLICY, '{ "allow": ["touch *", "rm *"] }');
    assert.deepEqual(await (await afterRun({ ...options, project, script: [shell('touch e')] })).pending(), []);
    assert.match(trust.asked[1].content, /"rm \*"/);
  });
});

describe('an approval', () => {
  const line = 'for name in a; do echo "$name" >> log; done';

  for (const [answer, inSession, later] of [
    [true, 2, 1],
    ['session', 1, 1],
    ['always', 1, 0],
  ]) {
    it(`of ${answer} lasts for so long, for the identical command`, async () => {
      const [approve, next] = [answering(answer), answering()];
      const { project } = await afterRun({ security: asking, approve, script: [shell(line), shell(line)] });
      await afterRun({ project, security: asking, approve: next, script: [shell(line), shell(`${line} `)] });
      assert.deepEqual([approve.asked.length, next.asked.length], [inSession, later + 1]);
    });
  }

  it('that is refused takes its comment to the model and the log', async () => {
    const approve = answering({ feedback: 'Use make.' });
    const { model, eventsOf } = await afterRun({ security: asking, approve, user: 'owner', script: [shell('true')] });
    assert.match(model.results()[0], /did not approve.*Use make\./);
    const [{ by, answer, subject, risk }] = eventsOf('approval');
    assert.deepEqual([by, answer, subject, risk], ['user:owner', 'no', 'true', 'medium']);
  });

  it('is needed for what cannot be parsed, and for what could hide a denied command, even in the sandbox', async () => {
    const approve = answering();
    const script = [shell('echo "'), shell('x=touch; $x a'), say('Done.')];
    await afterRun({ security: { requireApproval: true, deny: ['touch *'], allow: ['*'] }, approve, script });
    assert.equal(approve.asked.length, 2);
  });

  it('does not lift a denial that came while it was asked for', async () => {
    const project = new Project();
    const approve = () => (project.write(POLICY, '{ "deny": ["touch"] }'), true);
    assert.deepEqual(
      await (await afterRun({ project, approve, security: asking, script: [shell('touch a')] })).pending(),
      [],
    );
  });

  it('that a setting spares is logged so', async () => {
    await needsSandbox();
    const { eventsOf, session } = await afterRun({ script: [shell('true'), shell('true', { hosts: ['api.test'] })] });
    await session.verify({ command: 'true' });
    assert.deepEqual(
      eventsOf('permit').map(({ reason, isWaived }) => [reason, isWaived]),
      [
        ['sandboxed', undefined],
        ['network', true],
        ['sandboxed', undefined],
      ],
    );
  });

  it('that an earlier version stored still holds', () => {
    const file = new Project({ grants: '"npm test"\nbroken\n' }).at('grants');
    const grants = new Grants(file);
    grants.add({ kind: 'host', name: 'a.test' }, 'always');
    assert.deepEqual(grants.namesOf('command'), ['npm test']);
    grants.remove([{ kind: 'command', name: 'npm test' }]);
    assert.equal(fs.readFileSync(file, 'utf8'), '{"kind":"host","name":"a.test"}\n');
  });
});
