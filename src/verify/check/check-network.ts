import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import { isNamedByTests, namesPort, ownerOfPort } from '../../draft/commands/running-app.js';
import { endpointsOf, localPort, localPortsOf } from '../../exec/network/destinations.js';
import type { HostPorts } from '../../exec/network/host-traffic.js';
import { hostSocketTable, listeningPorts } from '../../exec/network/tcp-table.js';
import { leadsToThisMachine } from '../../exec/network/this-machine.js';
import { platform } from '../../platform/platform.js';
import type { Approvals } from '../../tools/approvals.js';

export interface CheckNetworkDependencies {
  root: string;
  approvals: Approvals;
  /** The destinations that the user has allowed for checks: by a policy rule, and by answering a question. */
  allowed: () => { byRule: string[]; byAnswer: string[] };
}

const PORT_IN_USE = /EADDRINUSE|address already in use|is already (?:used|in use)|one usage of each socket/i;

/** What checks may reach: nothing at first. The user is asked for each destination that a check needs. */
export class CheckNetwork {
  private readonly answers = new Map<string, boolean>();
  /** The ports on which a check has run a server of its own. */
  private readonly ownPorts = new Set<number>();
  /** By command, the ports that a run with watched ports tried to reach. */
  private readonly missed = new Map<string, string[]>();

  constructor(private readonly deps: CheckNetworkDependencies) {}

  /** All allowed destinations except the user's running app. */
  async destinations(): Promise<string[]> {
    const allowed = this.allowed();
    const apps = await this.appsAmong(allowed);
    return allowed.filter((destination) => !apps.includes(destination));
  }

  /** Called when the user starts a check: they may have changed their mind, or started a service. */
  forgetRefusals(): void {
    for (const [destination, isAllowed] of this.answers) if (!isAllowed) this.answers.delete(destination);
    this.missed.clear();
  }

  noteOwnPorts(ports: number[]): void {
    for (const port of ports) this.ownPorts.add(port);
  }

  /** The destinations at which the user's app runs, or may. In doubt, a port that a rule names is not the app. */
  async appsAmong(destinations: string[]): Promise<string[]> {
    if (destinations.length === 0) return [];
    const apps: string[] = [];
    const served = listeningPorts(await hostSocketTable());
    const { byRule } = this.deps.allowed();
    const allowed = this.allowed();
    for (const destination of destinations) {
      const isRuled = byRule.includes(destination);
      for (const { host, port } of endpointsOf(destination).filter((endpoint) => served.includes(endpoint.port))) {
        // A host name is resolved only once it is allowed, since a DNS query can carry data.
        if (!(await leadsToThisMachine(host, { mayLookUp: allowed.includes(destination) }))) continue;
        const owner = await ownerOfPort(port, this.deps.root);
        if (owner === 'app' || (!isRuled && (owner === 'likely' || this.ownPorts.has(port)))) apps.push(destination);
      }
    }
    return [...new Set(apps)];
  }

  /** Where an unsandboxed check reached the user's app. Other clients connect too, so the tests must name the port. */
  async appsMet({ served, contacted }: HostPorts, command: string, output: string): Promise<string[]> {
    const isNamed = (port: number): boolean => namesPort(`${command}\n${output}`, port);
    const busy = PORT_IN_USE.test(output) ? served.filter(isNamed) : [];
    const met: string[] = [];
    for (const port of localPortsOf(await this.appsAmong([...new Set([...contacted, ...busy])].map(localPort))))
      if (isNamed(port) || (await isNamedByTests(port, this.deps.root))) met.push(localPort(port));
    return met;
  }

  /** Finds the ports that a check missed without naming them. `run` runs it once, with all listening ports watched. */
  async missedBy(command: string, run: (watchedPorts: number[]) => Promise<string[]>): Promise<string[]> {
    const known = this.missed.get(command);
    if (known) return known;
    const ports = listeningPorts(await hostSocketTable()).filter((port) => !this.ownPorts.has(port));
    const missed = ports.length > 0 || platform.sandbox === 'seatbelt' ? await run(ports) : [];
    this.missed.set(command, missed);
    return missed;
  }

  /** Asks one question for all wanted destinations that have no answer yet. True if the check may now reach more. */
  async ask(command: string, wanted: string[], signal: AbortSignal): Promise<boolean> {
    const apps = await this.appsAmong(wanted);
    const settled = new Set([...apps, ...this.answers.keys(), ...this.allowed()]);
    const hosts = wanted.filter((destination) => !settled.has(destination));
    if (hosts.length === 0) return false;
    const why = l10n.t('It was kept from {0}, and runs again if you allow that.', hosts.join(', '));
    const action = { kind: 'check', command, hosts } as const;
    const request = { callId: randomUUID(), tool: 'check', subject: command, action, why };
    const isAllowed = await this.deps.approvals.isAllowed(request, signal);
    // An answer that the guard remembers is not kept here too, so that Forget Permissions revokes it.
    const { byAnswer } = this.deps.allowed();
    for (const destination of hosts) if (!byAnswer.includes(destination)) this.answers.set(destination, isAllowed);
    return isAllowed;
  }

  private allowed(): string[] {
    const { byRule, byAnswer } = this.deps.allowed();
    const approved = [...this.answers].flatMap(([destination, isAllowed]) => (isAllowed ? destination : []));
    return [...new Set([...byRule, ...byAnswer, ...approved])].sort();
  }
}
