import { Confinement } from '../draft/commands/confinement.js';
import { destinationsIn } from '../exec/network/destinations.js';
import { registriesFor } from '../exec/network/tool-settings.js';
import { commandsIn } from '../exec/shell-syntax.js';
import { Grants } from '../guard/grants.js';
import { PolicyGuard, type Guard } from '../guard/guard.js';
import { administratorsPolicy } from '../guard/policy-file.js';
import { Policies, type Policy } from '../guard/policy.js';
import type { DestinationsOf } from '../guard/reach.js';
import { networkRules } from '../guard/rules.js';
import type { Secrets } from '../guard/secrets.js';
import { TypedUrls } from '../guard/typed-urls.js';
import { McpServers } from '../mcp/servers.js';
import type { Events } from '../protocol/events/events.js';
import type { Timeline } from '../protocol/timeline.js';
import { usersPolicy, type Home } from '../store/home.js';
import { Approvals } from '../tools/approvals.js';
import { parseCheck } from '../verify/check/parse-check.js';
import { SecretScan } from './secret-scan.js';
import type { SessionConfig } from './types.js';

export interface Guarding {
  guard: Guard;
  grants: Grants;
  policy: () => Policy;
  approvals: Approvals;
  confinement: Confinement;
  scan: SecretScan;
  servers: McpServers;
}

/** The parts that decide what a session may do. */
export function wireGuard(
  config: SessionConfig,
  { home, secrets, timeline, events }: { home: Home; secrets: Secrets; timeline: Timeline; events: Events },
): Guarding {
  const root = home.workspace;
  const grants = new Grants(home.grants);
  const scriptsOf = (line: string): string[][] => parseCheck(line, root).commands;
  const policies = new Policies({
    root,
    administratorsFiles: [administratorsPolicy(), ...(config.policyFile === undefined ? [] : [config.policyFile])],
    usersFile: usersPolicy(home.top),
    settings: () => config.security,
    grants,
    scriptsOf,
  });
  const policy = (): Policy => policies.current();
  const typed = timeline.add(new TypedUrls());
  const destinationsOf: DestinationsOf = (line) => {
    const commands = [...commandsIn(line), ...scriptsOf(line)].map((words) => words.join(' '));
    return { named: destinationsIn([line, ...commands].join('\n')), registries: registriesFor(commands, root) };
  };
  const isTyped = (url: URL): boolean => typed.has(url);
  const guard = config.guard ?? new PolicyGuard({ policy, grants, isTyped, scriptsOf, destinationsOf });
  const approvals = new Approvals({ guard, grants, brought: () => policies.needsTrust, host: config, events });
  const confinement = new Confinement({
    settings: policy,
    secrets,
    ports: () => grants.namesOf('port').map(Number),
    rules: () => networkRules(policy()),
    home: home.top,
  });
  const scan = new SecretScan(home, secrets, config.router);
  const servers = new McpServers({ root, host: config, approvals, secrets, grants });
  return { guard, grants, policy, approvals, confinement, scan, servers };
}
