import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ask, startServer } from '../support/machine.js';
import { call, edit, eventually, read, say, shell, together, write } from '../support/script.js';
import { journey } from './journey.js';
import { changeWorkspaceSettings } from './shared-window.js';

const POLICY = '.tiller/policy.json';
const EVERYTHING = path.resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js');

async function answer(editor, about, button) {
  await editor.chat.locator('.approval', { hasText: about }).waitFor();
  await editor.pause();
  await editor.button(button).click();
}

describe('the guard, in the editor', () => {
  it('runs a command unasked, and asks for the network, a service and a host', async () => {
    const server = await startServer((_, response) =>
      response.setHeader('content-type', 'text/html').end('<h1>Served</h1>'),
    );
    const online = shell(ask(server), { network: true });
    const { editor, chat, model, project, shoot } = await journey({
      files: { '.env': 'TOKEN=made-up-4f9a81c2' },
      script: [
        together(shell('cat .env'), read('.env')),
        ...[online, online, online],
        shell(ask(server), { port: server.port }),
        call('fetch', { url: server.url }),
      ],
    });
    // A workspace's settings have no say.
    await changeWorkspaceSettings(editor, project, { 'tiller.security.requireApproval': false });
    await editor.say('Look around.');
    await chat
      .locator('.approval', { hasText: /with the network\?.*A yes opens only localhost.*Medium risk/ })
      .waitFor();
    await chat.getByRole('button', { name: /Run cat \.env/ }).click();
    await chat.locator('.step', { hasText: /Low risk.*TOKEN=(?!made-up-4f9a81c2)/ }).waitFor();
    await shoot('network');
    await editor.button('Deny with a Comment…').click();
    await chat.getByLabel('What should Tiller do instead?').fill('Ask nicely.');
    await answer(editor, 'instead', 'Deny');
    await answer(editor, 'This Session', 'This Session');
    await chat.getByText(`localhost:${server.port}. Reject does not undo`).waitFor();
    await shoot('service');
    await answer(editor, 'your service', 'Always Allow');
    await answer(editor, `Fetch pages from 127.0.0.1:${server.port}?`, 'Allow');
    await chat.getByText('Done.').waitFor();
    assert.match(model.results()[2], /They say: Ask nicely\./);
    assert.deepEqual([server.asked.length, model.results().at(-1)], [4, '# Served']);
  });

  it('asks once for the service that a check needs, and then gives the verdict', async () => {
    const server = await startServer();
    const { editor, chat, shoot } = await journey({
      files: {
        'package.json': JSON.stringify({ scripts: { test: 'node check.js' } }),
        'check.js': `require('http').get('${server.url}', (answer) => answer.resume());\n`,
      },
      script: [],
    });
    await editor.say('/goal npm test passes');
    const card = new RegExp(`Let the check use the network\\?.*kept from localhost:${server.port}.*real secrets`);
    await chat.locator('.approval', { hasText: card }).waitFor();
    assert.deepEqual(server.asked, []);
    await shoot('check-network');
    await editor.button('Deny').click();
    await chat.locator('.verdict', { hasText: 'npm test needs the network' }).waitFor();
    await editor.expand('verdict');
    await editor.button('Check Again').click();
    await editor.button('Always Allow').click();
    await chat.getByText('Goal achieved').waitFor();
    assert.equal(server.asked.length, 1);
  });

  it("names a fault in the policy, and asks for trust in the workspace's hooks and MCP servers", async () => {
    const hooks = { before: [{ tools: ['write'], command: `echo '{ "block": "No new files." }'` }] };
    const servers = { all: { command: 'node', args: [EVERYTHING], env: { WORD: '${input:word}' } } };
    const { editor, chat, model, project, shoot } = await journey({
      files: { [POLICY]: '{ "denny": [] }', '.vscode/mcp.json': JSON.stringify({ inputs: [{ id: 'word' }], servers }) },
      script: [
        write('a', ''),
        call('mcp_find', { query: 'env' }),
        call('mcp_call', { server: 'all', tool: 'get-env' }),
      ],
    });
    await editor.say('Begin.');
    await chat.locator('.notice.error', { hasText: /policy\.json.*denny/ }).waitFor();
    await editor.button('Open Policy…').click();
    await editor.pick('a project');
    await editor.page.locator('.squiggly-warning').waitFor();
    await shoot('policy');
    project.write(POLICY, JSON.stringify({ hooks }));
    await editor.button('Try Again').click();

    await chat.locator('.approval', { hasText: 'No new files.' }).waitFor();
    await shoot('trust');
    await answer(editor, 'hooks and allow rules', 'Trust');
    await answer(editor, 'Trust the MCP server "all"?', 'Trust');
    await editor.quickInput.getByText('Input for the MCP server all').waitFor();
    await editor.quickInput.locator('input[type="text"]').fill('typed');
    await editor.page.keyboard.press('Enter');
    await chat.locator('.approval', { hasText: /High risk.*outside the draft/ }).waitFor();
    await shoot('mcp');
    await answer(editor, 'all/get-env', 'Allow');
    await chat.getByText('Done.').waitFor();
    assert.match(model.results()[0], /blocked it\. No new files\./);
    assert.match(model.results()[2], /"WORD": "typed"/);

    await editor.run('Tiller: Forget Permissions…');
    await editor.quickInput.getByText('all: word').waitFor();
    await shoot('forget');
  });

  it('leaves a change to the policy out of Auto Try, exports a receipt, and verifies the log', async () => {
    const { editor, chat, project, shoot } = await journey({
      files: { state: 'no\n' },
      script: [together(edit('state', 'no', 'yes'), write('.tillerignore', '')), say('Agreed.')],
    });
    await chat.getByRole('switch', { name: 'Auto Try' }).click();
    await editor.say('/goal `grep yes state` passes');
    await chat.locator('.verdict.passed').waitFor();
    await editor.pause();
    assert.equal(project.read('state'), 'no\n');
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read('state'), 'yes\n'));

    await editor.run('Tiller: Export Receipt');
    await editor.page.locator('.view-lines', { hasText: /passes`,\son\sexactly/ }).waitFor();
    await shoot('receipt');
    await editor.run('View: Revert and Close Editor');
    await editor.run('Tiller: Verify Audit Log');
    await editor.notification('The audit log is intact.').waitFor();
    const log = editor.logFile();
    fs.writeFileSync(log, fs.readFileSync(log, 'utf8').replace('grep yes', 'grep sir'));
    await editor.run('Tiller: Verify Audit Log');
    await editor.notification('broken at line 3').waitFor();
  });
});
