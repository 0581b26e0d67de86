import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal, unlessMissing } from '../base/errors.js';
import { ConfigError } from '../guard/config-file.js';
import type { Grant, Grants } from '../guard/grants.js';
import type { Secrets } from '../guard/secrets.js';
import { grantFor, trustRequest, type CommandStart, type Trustable } from '../guard/trust.js';
import type { Events } from '../protocol/events/events.js';
import type { TrustRequest } from '../protocol/questions.js';
import { secretsInText } from '../secrets/secret-values.js';
import { WORKSPACE_MCP_FILES } from '../store/home.js';
import type { Approvals } from '../tools/approvals.js';
import { Account, type McpSignIn } from './account.js';
import { serversIn, variablesIn, type Launch, type McpInput, type ServerEntry } from './config.js';
import { Connection, ServerFailure, SignInNeeded, type McpTool } from './connection.js';
import { resolveVariables, withKnownValues, withWorkspace } from './variables.js';

export interface McpSettings {
  /** The user's own files of servers. These need no trust, and come before the workspace's. */
  mcpFiles?: string[];
  /**
   * Gives the value of an input. `key` differs for each server and content, so that a value that is stored under it goes
   * nowhere else. Absent, the input's default is used.
   */
  mcpInput?: (input: McpInput & { server: string; key: string }) => string | undefined | Promise<string | undefined>;
  /** Absent, a remote server that needs OAuth works only with a token in its headers. */
  mcpSignIn?: McpSignIn;
}

interface Dependencies {
  root: string;
  host: McpSettings;
  events: Events;
  secrets: Secrets;
  grants: Pick<Grants, 'has'>;
}

/** The agent that needs a server. Any question is put in its name. */
export interface Caller {
  approvals: Approvals;
  signal: AbortSignal;
}

export class NotTrusted extends Refusal {
  constructor(server: string) {
    const advice = 'Go on without it. If they later tell you to use it, name it in a call, which asks them again.';
    super(`The user does not trust the MCP server ${server}. ${advice}`, { fault: 'denied' });
  }
}

interface Running {
  entry: ServerEntry;
  connection: Connection;
  /** The digest of the server's code after its start, since a server may build itself first. */
  digest: string;
  /** The grant that lets the server run. The user's own servers need none. */
  grant: Grant | undefined;
}

/** How often the grants are read while a server runs. Any window or process can revoke a grant. */
const WATCH_MS = 500;
const LOADS_CODE = /^(\w*PATH|\w+_?OPT(S|IONS)?|PYTHONSTARTUP|(BASH_)?ENV|LD_\w+|DYLD_\w+|npm_config_script_shell)$/i;

/** A session's MCP servers, as the user's own disk lists them now. Each starts on first need. */
export class McpServers {
  private readonly running = new Map<string, Running>();
  /** The remote servers that the user can sign in to, by name, as they were last started. */
  private readonly accounts = new Map<string, { account: Account; url: string }>();
  /** The servers that the user has been asked about since their latest message. */
  private readonly asked = new Set<string>();
  /** The failures to start that the user has been told of since their latest message, by server. */
  private readonly failures = new Map<string, string>();
  private watch: NodeJS.Timeout | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Of two servers with one name, the first wins. */
  read(): { entries: ServerEntry[]; errors: string[] } {
    const { root, host } = this.deps;
    const entries: ServerEntry[] = [];
    const errors: string[] = [];
    const files = [...(host.mcpFiles ?? []), ...WORKSPACE_MCP_FILES.map((name) => path.join(root, name))];
    for (const entry of files.flatMap(serversIn)) {
      if (entry instanceof ConfigError) errors.push(entry.message);
      else if (!entries.some(({ name }) => name === entry.name)) entries.push(entry);
    }
    return { entries, errors };
  }

  names(): string[] {
    return this.read().entries.map(({ name }) => name);
  }

  /** Registers the secrets in the MCP files, since the model can read those files. Returns the files' errors. */
  registerSecrets(): string[] {
    const { entries, errors } = this.read();
    for (const { launch } of entries) this.learnSecrets(('url' in launch ? launch.headers : launch.env) ?? {});
    return errors;
  }

  /** Throws if no server has this name. */
  entryOf(server: string): ServerEntry {
    const { entries, errors } = this.read();
    const entry = entries.find(({ name }) => name === server);
    if (entry) return entry;
    const known = entries.map(({ name }) => name).join(', ') || 'none';
    throw new Refusal([`There is no MCP server ${server}. The servers are: ${known}.`, ...errors].join('\n'), {
      fault: 'call',
    });
  }

  /** A tool's definition, if its server is running and has listed its tools. */
  listed(server: string, tool: string): McpTool | undefined {
    return this.running.get(server)?.connection.tools.find(({ name }) => name === tool);
  }

  /** What a server of the workspace's needs the user's trust in. Undefined for the user's own, and for an unknown name. */
  trustableOf(server: string): Trustable | undefined {
    const entry = this.read().entries.find(({ name }) => name === server);
    return entry && this.needsTrust(entry) ? this.trustRequestFor(entry) : undefined;
  }

  /** After a message of the user's, a server that they declined may ask again, and a failure is told again. */
  beginAfresh(): void {
    this.asked.clear();
    this.failures.clear();
  }

  /** Whether the user has declined the server as it is now. */
  isDeclined(server: string, approvals: Approvals): boolean {
    const request = this.trustableOf(server);
    return request !== undefined && approvals.trustAnswerTo(request) === false;
  }

  /** Throws unless the server may run. A server that is not running as it is now may ask for trust first. */
  async requireTrust(server: string, caller: Caller): Promise<void> {
    const entry = this.entryOf(server);
    if (!this.needsTrust(entry)) return;
    const request = this.trustRequestFor(entry);
    if (await this.currentConnection(entry, request)) return;
    const isAskedAgain = !this.asked.has(server);
    this.asked.add(server);
    if (!(await caller.approvals.isTrusted(request, caller.signal, { isAskedAgain }))) throw new NotTrusted(server);
  }

  /** Makes requests to a server. If it refuses them for want of a sign-in, they are made again after one. */
  async use<T>(server: string, caller: Caller, send: (connection: Connection) => Promise<T>): Promise<T> {
    const { host } = this.deps;
    const { approvals, signal } = caller;
    try {
      return await send(await this.connect(server, caller));
    } catch (error) {
      const remote = this.accounts.get(server);
      if (!(error instanceof SignInNeeded) || !remote) throw error;
      if (!(await approvals.put(() => host.mcpSignIn?.confirm({ name: server, url: remote.url }), signal)))
        throw new Refusal(`The user did not sign in to the MCP server ${server}.`, { fault: 'denied' });
      await remote.account.signIn(server, error.challenge, signal);
      return send(await this.connect(server, caller));
    }
  }

  private async connect(server: string, caller: Caller): Promise<Connection> {
    const { root, secrets } = this.deps;
    const entry = this.entryOf(server);
    const request = this.trustRequestFor(entry);
    const needsTrust = this.needsTrust(entry);
    const current = await this.currentConnection(entry, request);
    if (current) return current;

    await this.requireTrust(server, caller);
    const failed = (error: unknown): never => this.failToStart(server, error);
    const launch = await resolveVariables(entry, root, (input) => this.valueOf(input, request, caller)).catch(failed);
    // The server's files may have changed while a question was open.
    if (needsTrust && (this.trustableOf(server)?.digest !== request.digest || !this.deps.grants.has(grantFor(request))))
      return this.connect(server, caller);
    const onSettings = this.learnSecrets.bind(this);
    const authProvider = await this.accountFor(server, launch)?.storedProvider();
    const context = { root, env: secrets.environment(), onSettings, authProvider };
    const connection = await Connection.open(entry, launch, context, caller.signal).catch(failed);
    this.failures.delete(server);
    // Another agent may have started the same server meanwhile.
    if (this.running.get(server)?.connection.isClosed === false) {
      await connection.close();
      return this.connect(server, caller);
    }
    const { digest } = this.trustRequestFor(entry);
    this.running.set(server, { entry, connection, digest, grant: needsTrust ? grantFor(request) : undefined });
    if (needsTrust)
      this.watch ??= setInterval(() => void this.closeDistrusted().catch(() => undefined), WATCH_MS).unref();
    return connection;
  }

  /** A server is ended if its entry or its code has changed, or if its trust is forgotten. */
  private async currentConnection(entry: ServerEntry, { digest }: TrustRequest): Promise<Connection | undefined> {
    await this.closeDistrusted();
    const earlier = this.running.get(entry.name);
    const isCurrent =
      isDeepStrictEqual(earlier?.entry, entry) && (!this.needsTrust(entry) || earlier?.digest === digest);
    if (earlier && !earlier.connection.isClosed && isCurrent) return earlier.connection;
    await earlier?.connection.close();
    return undefined;
  }

  /** Tells the user of a failure. A stop, an input that they did not give and a sign-in that is yet to come are none. */
  private failToStart(server: string, error: unknown): never {
    const isLockedOut = error instanceof SignInNeeded && !this.accounts.has(server);
    if (!(error instanceof ServerFailure || error instanceof ConfigError || isLockedOut)) throw error;
    const message = error instanceof ServerFailure ? error.reason : error.message;
    if (this.failures.get(server) !== message)
      this.deps.events.record({ type: 'warning', warning: { kind: 'mcp-start', server, message } });
    this.failures.set(server, message);
    throw new Refusal(`The MCP server ${server} failed to start. ${message}`);
  }

  private needsTrust({ file }: ServerEntry): boolean {
    return !this.deps.host.mcpFiles?.includes(file);
  }

  async dispose(): Promise<void> {
    clearInterval(this.watch);
    await Promise.all([...this.running.values()].map(({ connection }) => connection.close()));
  }

  /** A server whose headers hold a token needs no account. */
  private accountFor(server: string, launch: Launch): Account | undefined {
    const { host, secrets } = this.deps;
    this.accounts.delete(server);
    if (!('url' in launch) || !host.mcpSignIn) return undefined;
    if (Object.keys(launch.headers ?? {}).some((name) => name.toLowerCase() === 'authorization')) return undefined;
    const account = new Account(launch, host.mcpSignIn, (tokens) => secrets.add(tokens));
    this.accounts.set(server, { account, url: launch.url });
    return account;
  }

  private async closeDistrusted(): Promise<void> {
    const distrusted = [...this.running.values()].filter(
      ({ connection, grant }) => grant && !connection.isClosed && !this.deps.grants.has(grant),
    );
    await Promise.all(distrusted.map(({ connection }) => connection.close()));
  }

  private learnSecrets(settings: Record<string, unknown>): void {
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${String(value)}`);
    this.deps.secrets.add(lines.flatMap((line) => secretsInText(line)));
  }

  private trustRequestFor({ name, file, launch, inputs }: ServerEntry): Trustable {
    const { root } = this.deps;
    const words = 'url' in launch ? [] : [launch.command, ...(launch.args ?? [])];
    const from = path.resolve(root, withWorkspace(('cwd' in launch && launch.cwd) || '', root));
    const named = words.map((word) => path.resolve(from, withWorkspace(word, root)));
    const shown = path.relative(root, file).replaceAll(path.sep, '/');
    const content = inputs.length > 0 ? { ...launch, inputs } : launch;
    return trustRequest(root, { file: shown, server: name }, content, [named], startsOf(launch, root));
  }

  private async valueOf(
    input: McpInput,
    { server = '', digest }: TrustRequest,
    { approvals, signal }: Caller,
  ): Promise<string> {
    const { host, secrets } = this.deps;
    const asked = { ...input, server, key: `${digest} ${input.id}` };
    const value = host.mcpInput ? await approvals.put(() => host.mcpInput?.(asked), signal) : input.default;
    if (value === undefined) throw new Refusal(`The MCP server ${server} needs ${input.id}, and the user gave none.`);
    secrets.add(input.password ? [value] : secretsInText(`${input.id}=${value}`));
    return value;
  }
}

function startsOf(launch: Launch, root: string): CommandStart[] {
  if ('url' in launch) return [];
  const { command, args = [], cwd = '', env, envFile } = launch;
  const filled = (word: string): string => withKnownValues(word, root);
  const fromEnvFile =
    envFile === undefined ? {} : unlessMissing(() => variablesIn(path.resolve(root, filled(envFile))));
  const settings = Object.entries({ ...fromEnvFile, ...env })
    .filter(([name]) => LOADS_CODE.test(name))
    .map(([name, value]) => `${name}=${withWorkspace(String(value), root)}`);
  return [{ words: [command, ...args].map(filled), folder: path.resolve(root, filled(cwd)), settings }];
}
