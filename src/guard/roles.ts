import type { Action } from '../protocol/action.js';

/** From the least that a session may do to the most. */
export const ROLE_NAMES = ['viewer', 'developer', 'operator', 'admin'] as const;
export type RoleName = (typeof ROLE_NAMES)[number];

/** A role's tools are those whose calls do only these things. That covers tools that a host adds, too. */
export type Ability = Action['kind'] | 'container engines' | 'no sandbox';

const VIEWING: Ability[] = ['read', 'fetch'];
const DEVELOPING: Ability[] = [...VIEWING, 'write', 'command', 'check'];
const OPERATING: Ability[] = [...DEVELOPING, 'handoff', 'mcp', 'container engines'];

export const ROLES: Record<RoleName, { abilities: Ability[]; maxCostUsd: number }> = {
  viewer: { abilities: VIEWING, maxCostUsd: 1 },
  developer: { abilities: DEVELOPING, maxCostUsd: 5 },
  operator: { abilities: OPERATING, maxCostUsd: 20 },
  admin: { abilities: [...OPERATING, 'no sandbox'], maxCostUsd: Infinity },
};
