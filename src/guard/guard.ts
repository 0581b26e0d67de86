import { parseCommandLine } from '../exec/shell-syntax.js';
import { Refusal } from '../store/errors.js';
import type { AllowedCommands } from './allowed-commands.js';

export interface SecurityConfig {
  sandboxMode?: 'read-only' | 'workspace-write' | 'container' | 'danger-full-access';
  /** 'off' behaves as on a system without bubblewrap. */
  isolation?: 'auto' | 'off';
  /** False answers yes to every approval, but lifts no denial. */
  requireApproval?: boolean;
  role?: 'viewer' | 'developer' | 'operator' | 'admin';
  /** Command patterns in which `*` stands for any text, such as 'npm run *'. */
  allow?: string[];
  deny?: string[];
}

/** What a tool call would do. */
export type Action = { kind: 'read' } | { kind: 'write' } | { kind: 'command' | 'handoff'; command: string };

export type Permission = { kind: 'allowed' } | { kind: 'ask' } | { kind: 'denied'; reason: string };

/** Low changes nothing, medium changes only the draft, and high can have effects that Reject does not undo. */
export type Risk = 'low' | 'medium' | 'high';

export interface Guard {
  permit(action: Action): Permission;
  assess(action: Action): Risk;
  /** The user allows this action from now on. */
  remember(action: Action): void;
}

const RISKS: Record<Action['kind'], Risk> = { read: 'low', write: 'medium', command: 'high', handoff: 'high' };

export function createGuard(security: SecurityConfig, allowed: AllowedCommands): Guard {
  const { sandboxMode, role, requireApproval = true, allow = [], deny = [] } = security;
  if (sandboxMode === 'container') throw new Refusal("This version of Tiller has no 'container' sandbox mode.");

  function permitCommand(line: string): Permission {
    const { commands, isPlain } = parseCommandLine(line);
    const rule = deny.find((pattern) => [line, ...commands].some((command) => matches(pattern, command)));
    if (rule !== undefined) return { kind: 'denied', reason: `The rule "${rule}" denies this command.` };

    const isCovered = (command: string): boolean => allow.some((pattern) => matches(pattern, command));
    const isAllowedByRules = isPlain && commands.length > 0 && commands.every(isCovered);
    return { kind: !requireApproval || isAllowedByRules || allowed.list().includes(line) ? 'allowed' : 'ask' };
  }

  return {
    permit(action): Permission {
      if (action.kind === 'read') return { kind: 'allowed' };
      if (sandboxMode === 'read-only' || role === 'viewer')
        return { kind: 'denied', reason: 'This session is read-only.' };
      return action.kind === 'write' ? { kind: 'allowed' } : permitCommand(action.command);
    },
    assess: (action) => RISKS[action.kind],
    remember(action): void {
      if (action.kind === 'command') allowed.add(action.command);
    },
  };
}

function matches(pattern: string, command: string): boolean {
  const literals = pattern.split('*').map((literal) => literal.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${literals.join('.*')}$`, 's').test(command);
}
