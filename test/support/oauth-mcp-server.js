// A remote MCP server with its authorization server on another port. That one registers clients, checks PKCE and rotates refresh tokens.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';

/** `open` lists the methods that need no token. `state.keys` has the paths that were sent an `x-api-key`. */
export async function startOAuthMcpServer({ open = [], pageHost = '127.0.0.1' } = {}) {
  const state = { access: undefined, refresh: undefined, grants: [], keys: new Set() };
  const codes = new Map();
  async function answer(request, response) {
    const { pathname, searchParams } = new URL(request.url, origin);
    const body = await text(request);
    if (request.headers['x-api-key']) state.keys.add(pathname);
    const json = (status, value, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
    switch (pathname) {
      case '/resource':
        return json(200, { resource: `${origin}/mcp`, authorization_servers: [issuer] });
      case '/.well-known/oauth-authorization-server':
        return json(200, {
          issuer,
          authorization_endpoint: `${issuer.replace('127.0.0.1', pageHost)}/authorize`,
          token_endpoint: `${issuer}/token`,
          registration_endpoint: `${issuer}/register`,
          response_types_supported: ['code'],
          code_challenge_methods_supported: ['S256'],
        });
      case '/register':
        return json(201, { ...JSON.parse(body), client_id: randomUUID() });
      case '/authorize': {
        const code = randomUUID();
        codes.set(code, searchParams.get('code_challenge'));
        const back = new URL(searchParams.get('redirect_uri'));
        back.searchParams.set('code', code);
        back.searchParams.set('state', searchParams.get('state'));
        return json(302, {}, { location: back.href });
      }
      case '/token':
        return json(...tokensFor(new URLSearchParams(body)));
      case '/mcp': {
        if (request.method !== 'POST') return json(405, {});
        const { id, method, params } = JSON.parse(body);
        if (request.headers.authorization !== `Bearer ${state.access}` && !open.includes(method))
          return json(401, {}, { 'www-authenticate': `Bearer resource_metadata="${origin}/resource"` });
        return id === undefined
          ? response.writeHead(202).end()
          : json(200, { jsonrpc: '2.0', id, result: resultOf(method, params) });
      }
      default:
        return json(404, {});
    }
  }

  function tokensFor(form) {
    const proof = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    const isValid = form.has('code')
      ? codes.get(form.get('code')) === proof
      : form.get('refresh_token') === state.refresh;
    if (!isValid) return [400, { error: 'invalid_grant' }];
    state.grants.push(form.get('grant_type'));
    Object.assign(state, { access: randomUUID(), refresh: randomUUID() });
    return [200, { access_token: state.access, refresh_token: state.refresh, token_type: 'Bearer' }];
  }

  function resultOf(method, params) {
    if (method === 'initialize')
      return {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'locked', version: '1' },
      };
    if (method === 'tools/list') return { tools: [{ name: 'whoami', inputSchema: { type: 'object' } }] };
    return { content: [{ type: 'text', text: `You hold ${state.access}` }] };
  }

  const servers = [1, 2].map(() => http.createServer(answer).listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const [origin, issuer] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
  function close() {
    for (const server of servers) server.close().closeAllConnections();
  }
  return { url: `${origin}/mcp`, state, close };
}
