import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import { localPort, localPortsOf } from '../../exec/network/destinations.js';
import type { HostPorts } from '../../exec/network/host-traffic.js';
import { hostSocketTable, listeningPorts } from '../../exec/network/tcp-table.js';
import type { Approvals } from '../../tools/approvals.js';
import { isNamedByTests, ownerOfPort } from './running-app.js';

export interface CheckNetworkParts {
  root: string;
  approvals: Approvals;
  /** What the user has allowed for checks: by a rule that they wrote, and on a card. */
  allowed: () => { byRule: string[]; byAnswer: string[] };
}

const PORT_IN_USE = /EADDRINUSE|address already in use|is already (?:used|in use)|one usage of each socket/i;

/** What a session's checks may reach. A check starts with nothing, and the user is asked for what it is seen to need. */
export class CheckNetwork {
  private readonly answers = new Map<string, boolean>();
  /** The ports on which a check has run a server of its own. */
  private readonly ownPorts = new Set<number>();
  /** What a run with watched ports has found, by command. */
  private readonly missed = new Map<string, string[]>();

  constructor(private readonly parts: CheckNetworkParts) {}

  /** All that is allowed, less the ports of the user's running app. */
  async destinations(): Promise<string[]> {
    const { byRule, byAnswer } = this.parts.allowed();
    const approved = [...this.answers].flatMap(([destination, isAllowed]) => (isAllowed ? destination : []));
    const allowed = [...new Set([...byRule, ...byAnswer, ...approved])].sort();
    const withheld = (await this.appPortsAmong(localPortsOf(allowed))).map(localPort);
    return allowed.filter((destination) => !withheld.includes(destination));
  }

  /** For a check that the user starts themselves: they may have changed their mind, or started a service. */
  forgetRefusals(): void {
    for (const [destination, isAllowed] of this.answers) if (!isAllowed) this.answers.delete(destination);
    this.missed.clear();
  }

  noteOwnPorts(ports: number[]): void {
    for (const port of ports) this.ownPorts.add(port);
  }

  /** Those of the ports on which the user's app runs, or may. A rule that names a port says that it is a service. */
  async appPortsAmong(ports: number[]): Promise<number[]> {
    if (ports.length === 0) return [];
    const served = listeningPorts(await hostSocketTable());
    const ruled = localPortsOf(this.parts.allowed().byRule);
    const apps: number[] = [];
    for (const port of ports.filter((asked) => served.includes(asked))) {
      const owner = await ownerOfPort(port, this.parts.root);
      if (owner === 'app' || (!ruled.includes(port) && (owner === 'unknown' || this.ownPorts.has(port))))
        apps.push(port);
    }
    return apps;
  }

  /** The ports of the user's app that a check without a sandbox has met. Others use that app too, so tests must name it. */
  async appPortsMet(host: HostPorts, command: string, output: string): Promise<number[]> {
    const isIn = (text: string, port: number): boolean => new RegExp(`\\b${port}\\b`).test(text);
    const busy = PORT_IN_USE.test(output) ? host.served.filter((port) => isIn(output, port)) : [];
    const met: number[] = [];
    for (const port of await this.appPortsAmong([...new Set([...host.contacted, ...busy])]))
      if (isIn(command, port) || isIn(output, port) || (await isNamedByTests(port, this.parts.root))) met.push(port);
    return met;
  }

  /** For a check that did not say which port it missed. `run` runs it with all of the machine's ports watched, once. */
  async missedBy(command: string, run: (watchedPorts: number[]) => Promise<string[]>): Promise<string[]> {
    const known = this.missed.get(command);
    if (known) return known;
    const ports = listeningPorts(await hostSocketTable()).filter((port) => !this.ownPorts.has(port));
    const missed = ports.length > 0 ? await run(ports) : [];
    this.missed.set(command, missed);
    return missed;
  }

  /** One question for all of these that have no answer yet. True if the check now has more than it had. */
  async ask(command: string, wanted: string[], signal: AbortSignal): Promise<boolean> {
    const apps = (await this.appPortsAmong(localPortsOf(wanted))).map(localPort);
    const hosts = wanted.filter((destination) => !apps.includes(destination) && !this.answers.has(destination));
    if (hosts.length === 0) return false;
    const why = l10n.t('It could not reach {0}. With your yes it runs again.', hosts.join(', '));
    const action = { kind: 'check', command, hosts } as const;
    const request = { callId: randomUUID(), tool: 'check', subject: command, action, why };
    const isAllowed = await this.parts.approvals.isAllowed(request, signal);
    // What the guard has remembered is not kept here too, so that Forget Permissions takes it back.
    const { byAnswer } = this.parts.allowed();
    for (const destination of hosts) if (!byAnswer.includes(destination)) this.answers.set(destination, isAllowed);
    return isAllowed;
  }
}
