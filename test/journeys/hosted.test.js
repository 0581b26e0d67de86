import assert from 'node:assert/strict';
import { afterTest } from '../support/clean-up.js';
import { startOAuthMcpServer } from '../support/oauth-mcp-server.js';
import { call, say, shell } from '../support/script.js';
import { journey } from './journey.js';

const PATCH = `*** Begin Patch
*** Update File: src/a.js
@@
-const old = 1;
+const fresh = 1;
*** Add File: src/b.js
+export {};
*** End Patch`;

describe('a hosted model', () => {
  it('gets the chosen effort, patches files, runs rg, and is waited for with a countdown that can be stopped', async () => {
    const limit = { status: 429, message: 'Rate limit reached. Please try again in 4m0s.' };
    const { editor, chat, model, shoot } = await journey({
      files: { 'src/a.js': 'const old = 1;\r\n' },
      script: [call('apply_patch', { input: PATCH }), shell('rg -c fresh', { workdir: 'src' }), limit],
      settings: { 'tiller.model.name': 'gpt-5' },
    });
    await editor.button(/Reasoning effort|Pick how much/).click();
    await editor.row('High').waitFor();
    await shoot('effort');
    await editor.pick('High');
    await editor.button(/Reasoning effort: High/).waitFor();
    await editor.say('Rename it.');
    await chat
      .getByRole('timer')
      .getByText(/Asking again in [34] min/)
      .waitFor();
    await shoot('countdown');
    assert.equal(model.requests[0].reasoning_effort, 'high');
    assert.match(model.results()[1], /a\.js:1/);
    await chat.locator('.activity').getByRole('button', { name: 'Stop' }).click();
    await chat.getByRole('timer').waitFor({ state: 'detached' });
    await shoot('countdown-stopped');
  });
});

describe('a remote MCP server', () => {
  it('is signed in to in the browser, until the user forgets the sign-in', async () => {
    // The editor would take a page on 127.0.0.1 for a port to forward.
    const server = await startOAuthMcpServer({ pageHost: 'accounts.localhost' });
    afterTest(server.close);
    const { editor, chat, model, shoot } = await journey({
      files: { '.mcp.json': JSON.stringify({ mcpServers: { web: { url: server.url } } }) },
      script: [call('mcp_call', { server: 'web', tool: 'whoami' }), say('Signed in.')],
    });
    await editor.say('Who am I?');
    await editor.button('Trust').click();
    await editor.pause();
    await editor.button('Allow').click();
    const signIn = editor.page.getByRole('button', { name: 'Sign In', exact: true });
    await signIn.waitFor();
    await shoot('sign-in');
    const browser = editor.page.context();
    const opened = Promise.all([
      browser.waitForEvent('request', (one) => one.url().includes('/authorize')),
      browser.waitForEvent('page'),
    ]);
    await signIn.click();
    const [request, tab] = await opened;
    await tab.close();
    // The test's browser resolves no names and its editor forwards no ports, so the test follows the redirects itself.
    const { headers } = await fetch(request.url().replace('accounts.localhost', '127.0.0.1'), { redirect: 'manual' });
    const [, port, query] = /\/proxy\/(\d+)\/(.*)/.exec(headers.get('location'));
    assert.match(await (await fetch(`http://127.0.0.1:${port}/${query}`)).text(), /go back to Tiller/);
    await chat.getByText('Signed in.').waitFor();
    assert.match(model.results()[0], /^You hold/);

    await editor.run('Tiller: Forget Permissions…');
    await editor.quickInput.getByText('sign-in to an MCP server').waitFor();
  });
});
