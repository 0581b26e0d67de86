// The servers that an external agent leaves running. As a background process, the user sees them, previews them and stops them.
import { setTimeout as sleep } from 'node:timers/promises';
import type { DraftCommands } from '../draft/commands/draft-commands.js';
import { localPort } from '../exec/network/destinations.js';
import type { ProcessOptions, ProcessResult } from '../exec/run-process.js';
import type { AgentConnection } from './connection.js';

const POLL_MS = 1000;

export class AgentServers {
  /** The ports that are the agent's own, as opencode has one, or that are another process's. */
  private others: number[] = [];
  private readonly listed = new Set<number>();

  constructor(
    private readonly connection: AgentConnection,
    private readonly commands: DraftCommands,
  ) {}

  /** Call this before a turn. */
  async noteOthers(): Promise<void> {
    this.others = (await this.listening()).filter((port) => !this.listed.has(port));
  }

  async ports(): Promise<number[]> {
    return (await this.listening()).filter((port) => !this.others.includes(port));
  }

  /** Call this after a turn. */
  async list(): Promise<void> {
    const ports = (await this.ports()).filter((port) => !this.listed.has(port));
    if (ports.length === 0 || !this.connection.isOpen || this.commands.background.isFull) return;
    for (const port of ports) this.listed.add(port);
    const label = `${this.connection.launch.name}: ${ports.map(localPort).join(', ')}`;
    this.commands.background.start(label, (options) => this.untilEnded(ports, options));
  }

  /** Only the agent knows which process has a port, so to stop the server is to end the agent. */
  private async untilEnded(ports: number[], { signal, onOutput }: ProcessOptions): Promise<ProcessResult> {
    const output = ports.map((port) => `http://${localPort(port)}/`).join('\n');
    const isServing = async (): Promise<boolean> =>
      this.connection.isOpen && (await this.listening()).some((port) => ports.includes(port));
    while ((await isServing()) && !signal.aborted) {
      onOutput?.(output);
      await sleep(POLL_MS, undefined, { signal, ref: false }).catch(() => undefined);
    }
    if (signal.aborted) await this.connection.close();
    for (const port of ports) this.listed.delete(port);
    return { end: { kind: 'stopped' }, output };
  }

  /** Without a sandbox, the servers are the user's to open. */
  private async listening(): Promise<number[]> {
    return (await this.commands.workReplica?.loopback()?.ports()) ?? [];
  }
}
