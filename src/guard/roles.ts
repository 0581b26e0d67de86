import type { Action } from '../protocol/action.js';

/** From the least that a session may do to the most. */
export const ROLE_NAMES = ['viewer', 'developer', 'operator', 'admin'] as const;
export type RoleName = (typeof ROLE_NAMES)[number];

/** A role may use a tool whose calls need only the role's abilities. This also covers tools that a host adds. */
export type Ability = Action['kind'] | 'container engines' | 'no sandbox';

const VIEWING: Ability[] = ['read', 'fetch'];
const DEVELOPING: Ability[] = [...VIEWING, 'write', 'command', 'check', 'agent'];
const OPERATING: Ability[] = [...DEVELOPING, 'handoff', 'mcp', 'container engines'];

export const ROLES: Record<RoleName, { abilities: Ability[]; maxCostUsd: number }> = {
  viewer: { abilities: VIEWING, maxCostUsd: 1 },
  developer: { abilities: DEVELOPING, maxCostUsd: 5 },
  operator: { abilities: OPERATING, maxCostUsd: 20 },
  admin: { abilities: [...OPERATING, 'no sandbox'], maxCostUsd: Infinity },
};
