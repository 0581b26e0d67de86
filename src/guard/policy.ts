import path from 'node:path';
import type * as z from 'zod';
import { pathLikeWordsIn } from '../exec/reachable-code.js';
import type { SandboxSettings } from '../exec/sandbox/sandbox.js';
import { SANDBOX_MODES, type HookMoment } from '../protocol/events/permissions.js';
import { parseConfig, readConfig } from './config-file.js';
import type { Grants } from './grants.js';
import {
  machineLayer,
  WORKSPACE_POLICY,
  workspaceLayer,
  type Hook,
  type PolicyLayer,
  type SecurityConfig,
} from './policy-file.js';
import { ROLE_NAMES, ROLES, type RoleName } from './roles.js';
import { matches } from './rules.js';
import { grantFor, trustRequest, type Trustable } from './trust.js';

/** The result of merging all policy layers. */
export interface Policy extends SandboxSettings {
  role: RoleName;
  requireApproval: boolean;
  maxCostUsd: number;
  /** A call is allowed if each of these lists covers it. */
  allow: string[][];
  deny: string[];
  hooks: Record<HookMoment, Hook[]>;
}

export interface PolicySources {
  root: string;
  administratorsFiles: string[];
  usersFile: string;
  /** The host's settings, which count as the user's. */
  settings: () => SecurityConfig | undefined;
  grants: Grants;
  /** The commands that a line runs through the project's scripts, as their words. */
  scriptsOf: (line: string) => string[][];
}

/** Reads the layers afresh each time, from the user's own disk and never the draft. Throws if a layer is invalid. */
export class Policies {
  /** Parsed layers by file. A turn asks for the policy several times, and the files rarely change. */
  private readonly parsed = new Map<string, { json: string; schema: z.ZodType; layer: PolicyLayer }>();
  private last: { layers: PolicyLayer[]; policy: Policy } | undefined;

  constructor(private readonly sources: PolicySources) {}

  current(): Policy {
    const { administratorsFiles, usersFile, settings, grants } = this.sources;
    const read = (file: string): PolicyLayer => this.layerOf(file, machineLayer, readConfig(file));
    const users = [read(usersFile), this.layerOf('The security settings', machineLayer, settings() ?? {})];
    const { layer, request } = this.ofWorkspace();
    const isTrusted = !request || grants.has(grantFor(request));
    const workspace = isTrusted ? layer : { ...layer, allow: undefined, hooks: undefined };
    const administrators = administratorsFiles.map(read);
    const layers = [...administrators, ...users, workspace];
    if (!this.last?.layers.every((known, index) => known === layers[index]))
      this.last = { layers, policy: merged(administrators, users, workspace) };
    return this.last.policy;
  }

  /** The part of the workspace's file that counts only once the user trusts it, if it has one. */
  get needsTrust(): Trustable | undefined {
    return this.ofWorkspace().request;
  }

  private layerOf(file: string, schema: z.ZodType<PolicyLayer>, value: unknown): PolicyLayer {
    const json = JSON.stringify(value);
    const last = this.parsed.get(file);
    if (last?.json === json && last.schema === schema) return last.layer;
    const layer = parseConfig(file, schema, value);
    this.parsed.set(file, { json, schema, layer });
    return layer;
  }

  private ofWorkspace(): { layer: PolicyLayer; request: Trustable | undefined } {
    const { root, scriptsOf } = this.sources;
    const file = path.join(root, WORKSPACE_POLICY);
    const layer = this.layerOf(file, workspaceLayer, readConfig(file));
    const { allow, hooks } = layer;
    const commands = Object.values(hooks ?? {}).flatMap((list) => list.map(({ command }) => command));
    const bringsAny = commands.length > 0 || Boolean(allow?.length);
    if (!bringsAny) return { layer, request: undefined };
    const words = commands.map((command) => [command, ...scriptsOf(command).flat()].flatMap(pathLikeWordsIn));
    return { layer, request: trustRequest(root, { file: WORKSPACE_POLICY }, { allow, hooks }, words) };
  }
}

/** Describes the settings of a policy that have no effect, so that its author does not rely on them. */
export function ineffectiveSettings({ hooks, hidden }: Policy, root: string, tools: string[]): string[] {
  const patterns = [...hooks.before, ...hooks.after].flatMap((hook) => hook.tools ?? []);
  const unmatched = patterns.filter((pattern) => !tools.some((tool) => matches(pattern, tool.toLowerCase())));
  const inWorkspace = hidden.filter((place) => `${place}${path.sep}`.startsWith(`${root}${path.sep}`));
  const advice = 'Close it to the file tools in .tillerignore.';
  return [
    ...unmatched.map((pattern) => `hooks: No tool is named ${pattern}. The tools are ${tools.join(', ')}.`),
    ...inWorkspace.map((place) => `hidden: ${place} is in the workspace, which commands see. ${advice}`),
  ];
}

/** Only the user can loosen a default, and only as far as the layers above and below let them. */
function merged(administrators: PolicyLayer[], users: PolicyLayer[], workspace: PolicyLayer): Policy {
  const all = [...administrators, ...users, workspace];
  const valuesOf = <Field extends keyof PolicyLayer>(field: Field, layers = all): NonNullable<PolicyLayer[Field]>[] =>
    layers.map((layer) => layer[field]).filter((value) => value !== undefined);

  const role = strictest(ROLE_NAMES, valuesOf('role')) ?? 'admin';
  const mayDisableSandbox = ROLES[role].abilities.includes('no sandbox');
  const hasChosenMode = mayDisableSandbox && valuesOf('sandboxMode', users).length > 0;
  const modes = [...valuesOf('sandboxMode'), ...(hasChosenMode ? [] : (['workspace-write'] as const))];
  const others = [...administrators, workspace];
  const mayTurnOff =
    mayDisableSandbox &&
    valuesOf('sandboxMode', others).every((mode) => mode === 'danger-full-access') &&
    !valuesOf('isolation').includes('auto');
  // An administrator's allow list would mean nothing if the user could turn approvals off.
  const mustAsk = administrators.some(({ allow, requireApproval }) => allow && requireApproval !== false);
  const ceilings = valuesOf('writable', administrators);
  const hooksFor = (moment: HookMoment): Hook[] => valuesOf('hooks').flatMap((hooks) => hooks[moment] ?? []);
  return {
    role,
    sandboxMode: strictest(SANDBOX_MODES, modes) ?? 'workspace-write',
    isolation: valuesOf('isolation', users).includes('off') && mayTurnOff ? 'off' : 'auto',
    requireApproval:
      mustAsk || !valuesOf('requireApproval', users).includes(false) || valuesOf('requireApproval').includes(true),
    maxCostUsd: Math.min(ROLES[role].maxCostUsd, ...valuesOf('maxCostUsd')),
    allow: [valuesOf('allow').flat(), ...valuesOf('allow', administrators)],
    deny: valuesOf('deny').flat(),
    hidden: valuesOf('hidden').flat(),
    writable: valuesOf('writable')
      .flat()
      .filter((folder) => ceilings.every((list) => list.includes(folder))),
    containerImage: valuesOf('containerImage')[0],
    containerEngine: valuesOf('containerEngine')[0],
    hooks: { before: hooksFor('before'), after: hooksFor('after'), end: hooksFor('end') },
  };
}

function strictest<T>(order: readonly T[], values: T[]): T | undefined {
  return order.find((value) => values.includes(value));
}
