import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ConfigError } from '../../guard/config-file.js';
import { secretsInText } from '../../store/secret-values.js';
import type { Secrets } from '../../guard/secrets.js';
import { trustRequest, type TrustRequest } from '../../guard/trust.js';
import { Refusal } from '../../store/errors.js';
import type { Approvals } from '../approvals.js';
import { serversIn, WORKSPACE_MCP_FILES, type McpInput, type ServerEntry } from './config.js';
import { Connection, type McpTool } from './connection.js';
import { resolved, withWorkspace } from './variables.js';

export interface McpSettings {
  /** The user's own files of servers. These need no trust, and come before the workspace's. */
  mcpFiles?: string[];
  /**
   * Gives the value of an input. `key` differs for each server and content, so that a value that is stored under it goes
   * nowhere else. Absent, the input's default is used.
   */
  mcpInput?: (input: McpInput & { server: string; key: string }) => string | undefined | Promise<string | undefined>;
}

export interface ServerParts {
  root: string;
  host: McpSettings;
  approvals: Approvals;
  secrets: Secrets;
}

/** A session's MCP servers, as the user's own disk lists them now. Each starts on first need. */
export class McpServers {
  private readonly running = new Map<string, { entry: ServerEntry; connection: Connection }>();

  constructor(private readonly parts: ServerParts) {}

  /** Of two with one name, the first counts. */
  read(): { entries: ServerEntry[]; faults: string[] } {
    const { root, host } = this.parts;
    const [entries, faults]: [ServerEntry[], string[]] = [[], []];
    const files = [...(host.mcpFiles ?? []), ...WORKSPACE_MCP_FILES.map((name) => path.join(root, name))];
    for (const entry of files.flatMap(serversIn)) {
      if (entry instanceof ConfigError) faults.push(entry.message);
      else if (!entries.some(({ name }) => name === entry.name)) entries.push(entry);
    }
    return { entries, faults };
  }

  names(): string[] {
    return this.read().entries.map(({ name }) => name);
  }

  /** Learns the secrets that the files spell out, since the model can read those files. Gives their faults. */
  survey(): string[] {
    const { entries, faults } = this.read();
    for (const { launch } of entries) this.learnSecrets(('url' in launch ? launch.headers : launch.env) ?? {});
    return faults;
  }

  /** Throws if there is none of that name. */
  entryOf(server: string): ServerEntry {
    const { entries, faults } = this.read();
    const entry = entries.find(({ name }) => name === server);
    if (entry) return entry;
    const known = entries.map(({ name }) => name).join(', ') || 'none';
    throw new Refusal([`There is no MCP server ${server}. The servers are: ${known}.`, ...faults].join('\n'), {
      fault: 'call',
    });
  }

  /** What a server has said of a tool, if it is running and has been asked. */
  listed(server: string, tool: string): McpTool | undefined {
    return this.running.get(server)?.connection.tools.find(({ name }) => name === tool);
  }

  /** A server that has died, or whose entry has changed, is started afresh. */
  async connect(server: string, signal: AbortSignal): Promise<Connection> {
    const { root, host, approvals, secrets } = this.parts;
    const entry = this.entryOf(server);
    const earlier = this.running.get(server);
    if (earlier && !earlier.connection.isClosed && isDeepStrictEqual(earlier.entry, entry)) return earlier.connection;
    await earlier?.connection.close();

    const request = this.trustRequestFor(entry);
    if (!host.mcpFiles?.includes(entry.file) && !(await approvals.isTrusted(request, signal)))
      throw new Refusal(`The user does not trust the MCP server ${server}.`, { fault: 'denied' });
    const launch = await resolved(entry, root, (input) => this.valueOf(input, request, signal));
    const onSettings = this.learnSecrets.bind(this);
    const connection = await Connection.open(entry, launch, { root, env: secrets.environment(), onSettings }, signal);
    this.running.set(server, { entry, connection });
    return connection;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.running.values()].map(({ connection }) => connection.close()));
  }

  private learnSecrets(settings: Record<string, unknown>): void {
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${String(value)}`);
    this.parts.secrets.add(lines.flatMap((line) => secretsInText(line)));
  }

  private trustRequestFor({ name, file, launch, inputs }: ServerEntry): TrustRequest {
    const { root } = this.parts;
    const words = 'url' in launch ? [] : [launch.command, ...(launch.args ?? [])];
    const from = path.resolve(root, withWorkspace(('cwd' in launch && launch.cwd) || '', root));
    const named = words.map((word) => path.resolve(from, withWorkspace(word, root)));
    const shown = path.relative(root, file).replaceAll(path.sep, '/');
    return trustRequest(root, { file: shown, server: name }, inputs.length > 0 ? { ...launch, inputs } : launch, [
      named,
    ]);
  }

  private async valueOf(input: McpInput, { server = '', digest }: TrustRequest, signal: AbortSignal): Promise<string> {
    const { host, approvals, secrets } = this.parts;
    const asked = { ...input, server, key: `${digest} ${input.id}` };
    const value = host.mcpInput ? await approvals.put(() => host.mcpInput?.(asked), signal) : input.default;
    if (value === undefined) throw new Refusal(`The MCP server ${server} needs ${input.id}, and the user gave none.`);
    secrets.add(input.password ? [value] : secretsInText(`${input.id}=${value}`));
    return value;
  }
}
