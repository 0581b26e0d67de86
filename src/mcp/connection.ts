import { once } from 'node:events';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type {
  CallToolResult,
  Client,
  OAuthClientProvider,
  Tool as McpTool,
  Transport,
} from '@modelcontextprotocol/client';
import { messageOf, Refusal } from '../base/errors.js';
import { OutputBuffer } from '../exec/output-buffer.js';
import { fetchOverHttp } from '../net/fetch.js';
import type { Challenge } from './account.js';
import { variablesIn, type Launch, type ServerEntry } from './config.js';

export type { McpTool };

interface LaunchContext {
  root: string;
  env: NodeJS.ProcessEnv;
  /** Called with the variables and headers that the server gets. */
  onSettings: (settings: Record<string, string>) => void;
  authProvider?: OAuthClientProvider | undefined;
}

/** A remote server wants the user to sign in. */
export class SignInNeeded extends Refusal {
  constructor(
    message: string,
    readonly challenge: Challenge,
  ) {
    super(message);
  }
}

/** A request to a server failed. */
export class ServerFailure extends Refusal {
  constructor(
    server: string,
    readonly reason: string,
  ) {
    super(`The MCP server ${server} failed. ${reason}`);
  }
}

const CLIENT = { name: 'tiller', version: '1' };
const MAX_STDERR_CHARACTERS = 1000;

/** A connection to one MCP server. If the server dies or hangs, the connection is closed for good. */
export class Connection {
  isClosed = false;
  /** The result of the latest `listTools`. */
  tools: McpTool[] = [];
  private readonly stderr = new OutputBuffer();
  /** Set while the server's latest answer asks for a sign-in. */
  private challenge: Challenge | undefined;
  /** The server is there, and has refused a request. */
  private hasRefused = false;

  /** Most servers speak an earlier version of the protocol, and finding that out first would start each of them twice. */
  static async open(
    entry: ServerEntry,
    launch: Launch,
    context: LaunchContext,
    signal: AbortSignal,
    mode: 'legacy' | 'auto' = 'legacy',
  ): Promise<Connection> {
    const library = await import('@modelcontextprotocol/client');
    const isReply = (error: unknown): boolean => error instanceof library.ProtocolError;
    const client = new library.Client(CLIENT, { capabilities: { roots: {} }, versionNegotiation: { mode } });
    const roots = [{ uri: pathToFileURL(context.root).href, name: path.basename(context.root) }];
    client.setRequestHandler('roots/list', () => ({ roots }));
    const connection = new Connection(entry, client, isReply);
    try {
      await connection.request(signal, async (_, options) =>
        client.connect(await connection.transportFor(launch, context), options),
      );
      return connection;
    } catch (error) {
      await connection.close();
      if (mode === 'auto' || !connection.hasRefused || error instanceof SignInNeeded) throw error;
      return Connection.open(entry, launch, context, signal, 'auto');
    }
  }

  private constructor(
    private readonly entry: ServerEntry,
    private readonly client: Client,
    /** Whether an error is the server's own reply, which shows that the server is alive. */
    private readonly isReply: (error: unknown) => boolean,
  ) {
    client.onclose = () => (this.isClosed = true);
  }

  async listTools(signal: AbortSignal): Promise<McpTool[]> {
    ({ tools: this.tools } = await this.request(signal, (client, options) => client.listTools(undefined, options)));
    return this.tools;
  }

  call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    return this.request(signal, (client, options) => client.callTool({ name, arguments: args }, options));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.client.close();
  }

  /** The time limit covers the whole request, however many pages or progress reports it has. */
  private async request<T>(
    stopped: AbortSignal,
    send: (client: Client, options: { signal: AbortSignal; timeout: number }) => Promise<T>,
  ): Promise<T> {
    const { name, timeoutMs } = this.entry;
    const timedOut = AbortSignal.timeout(timeoutMs);
    const signal = AbortSignal.any([stopped, timedOut]);
    const finished = new AbortController();
    try {
      const ended = once(signal, 'abort', finished).then(() => Promise.reject(signal.reason as Error));
      return await Promise.race([send(this.client, { signal, timeout: 2 * timeoutMs }), ended]);
    } catch (error) {
      if (stopped.aborted) throw error;
      this.hasRefused ||= this.isReply(error);
      const { challenge } = this;
      if (!this.isReply(error)) await this.close();
      if (challenge)
        throw new SignInNeeded(`The MCP server ${name} needs a sign-in, or a valid token in its headers.`, challenge);
      const cause = timedOut.aborted ? `It did not answer in ${timeoutMs / 1000} s.` : messageOf(error);
      const lastOutput = this.isClosed ? this.stderr.toString().trim().slice(-MAX_STDERR_CHARACTERS) : '';
      throw new ServerFailure(name, `${cause}${lastOutput && `\nIts last output: ${lastOutput}`}`);
    } finally {
      finished.abort();
    }
  }

  private async transportFor(launch: Launch, context: LaunchContext): Promise<Transport> {
    const { root, env: inherited, onSettings, authProvider } = context;
    if ('url' in launch) {
      // oxlint-disable-next-line typescript/no-deprecated -- some servers still speak only SSE
      const { SSEClientTransport, StreamableHTTPClientTransport, extractWWWAuthenticateParams } =
        await import('@modelcontextprotocol/client');
      const { type, url, headers = {} } = launch;
      onSettings(headers);
      const Remote = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
      const watched = async (address: string | URL, init?: RequestInit): Promise<Response> => {
        // The SDK would send the server's headers to its authorization server too.
        const sent = new Headers(init?.headers);
        if (new URL(address).origin === new URL(url).origin)
          for (const [name, value] of Object.entries(headers)) sent.set(name, value);
        const response = await fetchOverHttp(address, { ...init, headers: sent });
        // The SDK also fetches the authorization server's pages, and a stream that a server need not offer.
        if (String(address) !== new URL(url).href || (type !== 'sse' && init?.method !== 'POST')) return response;
        const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(response);
        const wantsSignIn = response.status === 401 || error === 'insufficient_scope';
        this.challenge = wantsSignIn ? { resourceMetadataUrl, scope } : undefined;
        this.hasRefused ||= response.status === 400;
        return response;
      };
      return new Remote(new URL(url), { authProvider, fetch: watched });
    }
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
    const { command, args, envFile, cwd = '' } = launch;
    const fromEnvFile = envFile === undefined ? {} : variablesIn(path.resolve(root, envFile));
    const own = textsOf({ ...fromEnvFile, ...launch.env });
    onSettings(own);
    const env = textsOf({ ...inherited, ...launch.env, ...own });
    const transport = new StdioClientTransport({ command, args, env, cwd: path.resolve(root, cwd), stderr: 'pipe' });
    transport.stderr?.on('data', (bytes: Buffer) => this.stderr.append(bytes.toString()));
    return transport;
  }
}

/** Converts values to strings. A null value removes its variable. */
function textsOf(values: Record<string, string | number | boolean | null | undefined>): Record<string, string> {
  const given = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
}
