import { sandboxFor } from '../exec/sandbox/sandbox.js';
import { platform } from '../platform/platform.js';
import type { Action } from '../protocol/action.js';
import type { Assessment } from '../protocol/events/permissions.js';
import { hostGrant, unsandboxedGrant } from './agent-grants.js';
import { readCommandLine } from './command-line.js';
import type { Grant, Grants } from './grants.js';
import type { Policy, PolicySources } from './policy.js';
import { runsOnly, type ProjectCommand } from './project-commands.js';
import { isAmong, reachOf, type DestinationsOf } from './reach.js';
import { assessCommand, assessed, assessFetch, usesContainerEngine } from './risk.js';
import { ROLES, type Ability } from './roles.js';
import { covers, firstDenial, mayHideDenied, networkRules, type Subject } from './rules.js';

export type Permission = PermissionDecision | { kind: 'denied'; reason: string };

export interface PermissionDecision {
  /** 'waived': the user would have been asked, but approvals are turned off. */
  kind: 'allowed' | 'ask' | 'waived';
  /** Set for a container engine, which cannot work inside the sandbox. */
  leavesSandbox?: boolean | undefined;
}

export interface Guard {
  permit(action: Action): Permission | Promise<Permission>;
  assess(action: Action): Assessment | Promise<Assessment>;
  /** Records that the user has allowed this action. */
  remember(action: Action, scope: 'once' | 'session' | 'always'): void | Promise<void>;
}

export interface GuardDependencies extends Pick<PolicySources, 'scriptsOf'> {
  policy: () => Policy;
  grants: Grants;
  /** Whether the user's own messages hold this URL. */
  isTyped: (url: URL) => boolean;
  destinationsOf: DestinationsOf;
  projectCommands: () => ProjectCommand[];
}

/** What an action needs under the current policy. */
interface Evaluation {
  assessment: Assessment;
  /** What deny rules are matched on. */
  subjects?: Subject[];
  abilities: Ability[];
  /** What the user must have allowed, where no rule does. */
  needs: Grant[];
  /** For a command or a check: whether it stays inside the sandbox. */
  reach?: 'inside' | 'beyond' | 'engine';
}

const PHRASES: Partial<Record<Ability, string>> = {
  write: 'change files',
  handoff: 'use handoff',
  mcp: 'use MCP servers',
  agent: 'use external agents',
  'container engines': 'use container engines',
};

/** Decides by the role, then the sandbox mode, then deny rules, and then what the user has allowed. */
export class PolicyGuard implements Guard {
  constructor(private readonly deps: GuardDependencies) {}

  async permit(action: Action): Promise<Permission> {
    const policy = this.deps.policy();
    const { subjects = [], abilities, needs, reach } = await this.evaluate(action, policy);
    const denied = (reason: string): Permission => ({ kind: 'denied', reason });

    const missing = abilities.find((ability) => !ROLES[policy.role].abilities.includes(ability));
    if (missing) return denied(`The role ${policy.role} may not ${PHRASES[missing] ?? 'run commands'}.`);
    const onlyLooks = action.kind === 'read' || action.kind === 'fetch' || reach === 'inside';
    if (policy.sandboxMode === 'read-only' && !onlyLooks) return denied('This session is read-only.');
    const rule = subjects.map((subject) => firstDenial(policy.deny, subject)).find(Boolean);
    if (rule) return denied(`The rule "${rule}" denies it.`);
    if (action.kind === 'handoff') return { kind: 'ask' };
    const isGranted = needs.every((grant) => this.deps.grants.has(grant));
    return {
      kind: isGranted ? 'allowed' : policy.requireApproval ? 'ask' : 'waived',
      leavesSandbox: reach === 'engine',
    };
  }

  async assess(action: Action): Promise<Assessment> {
    return (await this.evaluate(action, this.deps.policy())).assessment;
  }

  /** A host, a service, a check and an agent are asked about once, and not at each use. */
  async remember(action: Action, scope: 'once' | 'session' | 'always'): Promise<void> {
    const { needs, assessment } = await this.evaluate(action, this.deps.policy());
    if (scope !== 'once')
      for (const name of assessment.projectCommands ?? []) this.deps.grants.add({ kind: 'project', name }, scope);
    for (const grant of needs) {
      const lasts = action.kind === 'check' || ['host', 'port', 'agent'].includes(grant.kind);
      if (scope !== 'once' || lasts) this.deps.grants.add(grant, scope === 'always' ? scope : 'session');
    }
  }

  private async evaluate(action: Action, policy: Policy): Promise<Evaluation> {
    const abilities = [action.kind];
    const unlessAllowed = (subject: Subject, grant: Grant): Grant[] =>
      policy.allow.every((rules) => covers(rules, subject)) ? [] : [grant];
    switch (action.kind) {
      case 'read':
      case 'write':
        return { assessment: assessed(action.kind === 'read' ? 'reads' : 'draft'), abilities, needs: [] };
      case 'handoff': {
        const subject = readCommandLine(action.command, platform.shell().syntax);
        return { assessment: assessed('workspace'), subjects: [subject], abilities, needs: [] };
      }
      case 'fetch': {
        const url = new URL(action.url);
        const subject = `fetch:${url.hostname.replace(/\.$/, '')}` as const;
        const needs = this.deps.isTyped(url) ? [] : unlessAllowed(subject, { kind: 'host', name: url.host });
        return { assessment: assessFetch(url), subjects: [subject], abilities, needs };
      }
      case 'mcp': {
        const name = `${action.server ?? ''}/${action.tool ?? ''}`;
        const subject = `mcp:${name}` as const;
        const onlyLists = action.tool === undefined;
        const needs = onlyLists ? [] : unlessAllowed(subject, { kind: 'mcp', name });
        return { assessment: assessed(onlyLists ? 'reads' : 'mcp'), subjects: [subject], abilities, needs };
      }
      case 'agent':
        return evaluateAgent(action, policy);
      default:
        return this.evaluateCommand(action, policy, unlessAllowed);
    }
  }

  private async evaluateCommand(
    action: Action & { kind: 'command' | 'check' },
    policy: Policy,
    unlessAllowed: (subject: Subject, grant: Grant) => Grant[],
  ): Promise<Evaluation> {
    const { command } = action;
    const { grants, scriptsOf, destinationsOf } = this.deps;
    const line = readCommandLine(command, platform.shell().syntax);
    const sandbox = await sandboxFor(policy);
    const engine = usesContainerEngine([...line.likely, ...scriptsOf(command).map((words) => words.join(' '))]);
    const isUnseen = action.kind === 'command' || action.isUnseen === true;
    const isUnclear = isUnseen && (line.clarity === 'unparsed' || mayHideDenied(policy.deny, line));
    const reach = reachOf(action, { sandbox, allowedByRules: networkRules(policy).allowed, grants, destinationsOf });
    const { usesNetwork: network, hasNewPort: newPort } = reach;
    const secrets = reach.shown.hasSecrets === true;

    // A check's destinations are allowed by name, for all checks. What it writes is thrown away, so it stays inside.
    const reachesOut = sandbox.kind === 'none' || (action.kind === 'command' && network);
    const identical: Grant = { kind: engine ? 'engine' : 'command', name: command };
    const assessment = {
      ...assessCommand(line, sandbox, { engine, isUnclear, network, newPort, secrets }),
      ...reach.shown,
    };
    const project = assessment.reason === 'unsandboxed' && !isUnclear ? this.deps.projectCommands() : [];
    const allowed = project.filter(({ command: name }) => grants.has({ kind: 'project', name }));
    const needsYes = reachesOut && !runsOnly(line, allowed);
    const own = engine || isUnclear ? [identical] : needsYes ? unlessAllowed(line, identical) : [];
    const hosts = reach.asked.flatMap((name) => [name, name.replace(/:\d+$/, '')]);
    return {
      assessment:
        own.length > 0 && runsOnly(line, project)
          ? { ...assessment, projectCommands: [...new Set(project.map((one) => one.command))] }
          : assessment,
      subjects: [line, ...hosts.map((name) => `network:${name}` as const)],
      abilities: engine ? [action.kind, 'container engines'] : [action.kind],
      needs: [...own, ...reach.needs],
      reach: engine ? 'engine' : reachesOut || newPort || secrets ? 'beyond' : 'inside',
    };
  }
}

/** An agent in the sandbox needs a yes only for its hosts. It can run in a read-only session, whose replica it cannot change. */
async function evaluateAgent({ name, hosts }: Action & { kind: 'agent' }, policy: Policy): Promise<Evaluation> {
  const sandbox = await sandboxFor(policy);
  const subject = `agent:${name.toLowerCase()}` as const;
  const common = { abilities: ['agent' as const], subjects: [subject] };
  const isAllowed = policy.allow.every((rules) => covers(rules, subject));
  if (sandbox.kind === 'none') {
    const assessment = { ...assessed('unsandboxed-agent'), lack: sandbox.reason };
    return { ...common, assessment, needs: isAllowed ? [] : [unsandboxedGrant(name)], reach: 'beyond' };
  }
  const { allowed } = networkRules(policy);
  const needs = hosts.filter((host) => !isAmong(allowed, host)).map((host) => hostGrant(name, host));
  return { ...common, assessment: { ...assessed('agent'), destinations: hosts }, needs, reach: 'inside' };
}
