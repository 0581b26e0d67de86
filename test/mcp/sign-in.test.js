import assert from 'node:assert/strict';
import { REDACTED } from '../../src/guard/secrets.js';
import { afterTest } from '../support/clean-up.js';
import { startOAuthMcpServer } from '../support/oauth-mcp-server.js';
import { call } from '../support/script.js';
import { afterRun } from '../support/session.js';

async function setUp(options) {
  const server = await startOAuthMcpServer(options);
  afterTest(server.close);
  const stored = new Map();
  const host = {
    confirm: () => true,
    open: async (url) => void (await fetch(url)),
    load: (url) => stored.get(url),
    save: (url, signIn) => void stored.set(url, signIn),
  };
  async function whoami(mcpSignIn = host) {
    const files = {
      '.mcp.json': JSON.stringify({
        mcpServers: { web: { url: server.url, headers: { 'X-Api-Key': 'for the server' } } },
      }),
    };
    const script = [call('mcp_call', { server: 'web', tool: 'whoami' })];
    return (await afterRun({ files, script, trust: () => true, mcpSignIn: mcpSignIn || undefined })).model.results()[0];
  }
  return { state: server.state, host, stored, whoami };
}

describe('a remote MCP server with OAuth', () => {
  it('is signed in to once, refreshed in later chats, and signed in to again when that fails', async () => {
    const { state, whoami } = await setUp();
    const results = [await whoami(), await whoami()];
    state.access = 'expired';
    results.push(await whoami());
    state.access = state.refresh = 'revoked';
    results.push(await whoami());
    assert.deepEqual(results, Array(4).fill(`You hold ${REDACTED}`));
    assert.deepEqual(state.grants, ['authorization_code', 'refresh_token', 'authorization_code']);
    assert.deepEqual(
      [...state.keys].filter((path) => path !== '/resource'),
      ['/mcp'],
    );
  });

  it('is signed in to when only a call needs it', async () => {
    const { whoami } = await setUp({ open: ['initialize', 'notifications/initialized'] });
    assert.match(await whoami(), /^You hold/);
  });

  it('takes no answer that is not for this sign-in', async () => {
    const { host, whoami } = await setUp();
    let status;
    async function open(url) {
      ({ status } = await fetch(`${new URL(url).searchParams.get('redirect_uri')}?code=other&state=other`));
      await fetch(url);
    }
    assert.match(await whoami({ ...host, open }), /^You hold/);
    assert.equal(status, 404);
  });

  it('says what is missing if the user declines, or the host cannot sign in', async () => {
    const { host, stored, whoami } = await setUp();
    assert.match(await whoami({ ...host, confirm: () => false }), /did not sign in to the MCP server web/);
    assert.match(await whoami(null), /web needs a sign-in, or a valid token in its headers/);
    assert.equal(stored.size, 0);
  });
});
