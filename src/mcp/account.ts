// OAuth for remote servers. The SDK runs the protocol, and this keeps its state and brings the user's browser in.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type * as Mcp from '@modelcontextprotocol/client';
import * as l10n from '@vscode/l10n';
import { withTimeLimit } from '../base/abort.js';
import { messageOf, Refusal } from '../base/errors.js';
import { fetchOverHttp } from '../net/fetch.js';
import type { RemoteLaunch } from './config.js';

/** What a host needs to provide for signing in to a remote server. */
export interface McpSignIn {
  /** Asks the user whether to sign in to this server. */
  confirm(server: { name: string; url: string }): boolean | Promise<boolean>;
  /** Opens a page in the user's browser. */
  open(url: string): void | Promise<void>;
  /** The address at which that browser reaches a port of this machine. Default: the same address. */
  forward?(url: string): Promise<string>;
  /** A sign-in holds tokens, so keep it as a secret. */
  load(url: string): string | undefined | Promise<string | undefined>;
  save(url: string, signIn: string): void | Promise<void>;
}

/** What a server's refusal says about how to sign in. */
export type Challenge = Pick<Mcp.AuthOptions, 'resourceMetadataUrl' | 'scope'>;

interface SignInState {
  redirectUrl: string;
  client?: Mcp.StoredOAuthClientInformation | undefined;
  tokens?: Mcp.StoredOAuthTokens | undefined;
}

const SIGN_IN_MS = 300_000;

/** The user's account at one remote server. */
export class Account {
  constructor(
    private readonly launch: RemoteLaunch,
    private readonly host: McpSignIn,
    private readonly onSecrets: (secrets: string[]) => void,
  ) {}

  /** Sends and refreshes the stored tokens, and never opens a browser. Undefined until the user has signed in. */
  async storedProvider(): Promise<Mcp.OAuthClientProvider | undefined> {
    const state = await this.load();
    return state?.tokens && this.providerFor(state, randomUUID(), () => undefined);
  }

  /** Registers Tiller afresh, since a registration holds for one port. */
  async signIn(server: string, challenge: Challenge, stopped: AbortSignal): Promise<void> {
    const { auth } = await import('@modelcontextprotocol/client');
    const { url: serverUrl, oauth } = this.launch;
    const signal = withTimeLimit(stopped, SIGN_IN_MS);
    const nonce = randomUUID();
    const listener = callbackListener(nonce);
    try {
      await once(listener.listen(oauth?.callbackPort ?? 0, '127.0.0.1'), 'listening');
      const local = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
      const state = { redirectUrl: (await this.host.forward?.(local)) ?? local };
      const provider = this.providerFor(state, nonce, async (page) => {
        if (!/^https?:$/.test(page.protocol)) throw new Error('Its sign-in page is not a web page.');
        await this.host.open(page.href);
      });
      const fetchFn: Mcp.FetchLike = (url, init) => fetchOverHttp(url, { ...init, signal });
      const options = { serverUrl, ...challenge, fetchFn };
      const [[answer]] = (await Promise.all([once(listener, 'answer', { signal }), auth(provider, options)])) as [
        [URLSearchParams],
        unknown,
      ];
      const authorizationCode = answer.get('code');
      if (!authorizationCode) throw new Error('The sign-in was refused.');
      await auth(provider, { ...options, authorizationCode, iss: answer.get('iss') ?? undefined });
    } catch (error) {
      stopped.throwIfAborted();
      const cause = signal.aborted ? 'The user did not finish it in time.' : messageOf(error);
      throw new Refusal(`The sign-in to the MCP server ${server} failed. ${cause}`);
    } finally {
      listener.close();
    }
  }

  private async load(): Promise<SignInState | undefined> {
    const stored = await this.host.load(this.launch.url);
    const state = stored === undefined ? undefined : (JSON.parse(stored) as SignInState);
    this.noteSecrets(state?.tokens);
    return state;
  }

  private providerFor(
    state: SignInState,
    nonce: string,
    redirectToAuthorization: Mcp.OAuthClientProvider['redirectToAuthorization'],
  ): Mcp.OAuthClientProvider {
    const { url, oauth } = this.launch;
    let verifier = '';
    let discovery: Mcp.OAuthDiscoveryState | undefined;
    return {
      redirectUrl: state.redirectUrl,
      clientMetadata: {
        client_name: 'Tiller',
        redirect_uris: [state.redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      },
      state: () => nonce,
      redirectToAuthorization,
      clientInformation: () => state.client ?? (oauth?.clientId ? { client_id: oauth.clientId } : undefined),
      saveClientInformation: (client) => void (state.client = client),
      // Another chat may have used the refresh token, which is then replaced.
      tokens: async () => state.tokens && (await this.load())?.tokens,
      saveTokens: async (tokens) => {
        state.tokens = tokens;
        this.noteSecrets(tokens);
        await this.host.save(url, JSON.stringify(state));
      },
      saveCodeVerifier: (made) => void (verifier = made),
      codeVerifier: () => verifier,
      saveDiscoveryState: (found) => void (discovery = found),
      discoveryState: () => discovery,
      invalidateCredentials: () => void (state.tokens = undefined),
    };
  }

  private noteSecrets(tokens: SignInState['tokens']): void {
    this.onSecrets([tokens?.access_token, tokens?.refresh_token].filter((token) => token !== undefined));
  }
}

/** Emits 'answer' with the parameters of the redirect that carries `nonce`. Any page can reach the port, so others are refused. */
function callbackListener(nonce: string): http.Server {
  const listener = http.createServer(({ url = '' }, response) => {
    const answer = new URLSearchParams(url.slice(url.indexOf('?') + 1));
    if (answer.get('state') !== nonce) return void response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
    response.end(l10n.t('You can close this page and go back to Tiller.'));
    listener.emit('answer', answer);
  });
  return listener;
}
