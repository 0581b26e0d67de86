// What the user has allowed an external agent.
import type { Grant, Grants } from './grants.js';

const WITHOUT_SANDBOX = 'no sandbox';

export function hostGrant(agent: string, host: string): Grant {
  return { kind: 'agent', name: `${agent}: ${host}` };
}

export function unsandboxedGrant(agent: string): Grant {
  return hostGrant(agent, WITHOUT_SANDBOX);
}

export function hostsGrantedTo(agent: string, grants: Grants): string[] {
  const start = hostGrant(agent, '').name;
  const granted = grants.namesOf('agent').filter((name) => name.startsWith(start));
  return granted.map((name) => name.slice(start.length)).filter((host) => !host.includes(' '));
}
