// The types with which permissions are logged and shown.

/** From the tightest to the loosest. */
export const SANDBOX_MODES = ['read-only', 'container', 'workspace-write', 'danger-full-access'] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

/** Why commands have no sandbox. */
export interface SandboxUnavailable {
  /** The user turned it off, bubblewrap is not installed, it fails, or there is none for this operating system. */
  kind: 'off' | 'missing' | 'blocked' | 'system';
  detail?: string | undefined;
  remedy?: SandboxRemedy | undefined;
}

export type SandboxRemedy =
  /** For the user's own terminal. It installs bubblewrap, adds an AppArmor profile for it, or does both. */
  | { kind: 'command'; command: string; addsProfile: boolean }
  /** This Windows has a distribution of Linux, in which the folder can be opened. */
  | { kind: 'wsl' };

/** Low stays within the draft. Medium reaches beyond it. High is likely to do what Reject does not undo. */
export type Risk = 'low' | 'medium' | 'high';

export type Reason =
  | 'reads'
  | 'draft'
  | 'sandboxed'
  /** The command's text does not show what it would run. */
  | 'unclear'
  | 'network'
  | 'service'
  | 'secrets'
  | 'unsandboxed'
  | 'privileged'
  | 'destructive'
  | 'publishes'
  | 'runs-download'
  | 'containers'
  | 'workspace'
  | 'web'
  | 'local-address'
  | 'mcp'
  | 'agent'
  | 'unsandboxed-agent';

export interface Assessment {
  risk: Risk;
  reason: Reason;
  /** Why the command has no sandbox, if it has none. */
  lack?: SandboxUnavailable | undefined;
  /** The command is one of these, the project's own, and has no sandbox. A lasting yes covers them all. */
  projectCommands?: string[] | undefined;
  /** The hosts and ports that a yes opens. `*` is the whole network. */
  destinations?: string[] | undefined;
  /** The command gets the real secrets. */
  hasSecrets?: boolean | undefined;
  /** The command gets the user's logins for package registries. */
  hasLogins?: boolean | undefined;
  /** The command's servers can be opened from the user's machine. */
  isPublished?: boolean | undefined;
}

/** What the sandbox kept a command from reaching. */
export interface Refusals {
  /** The hosts and ports that an approval could open to the command. */
  destinations: string[];
  /** Whether the command's output mentions a failed connection. */
  isInOutput: boolean;
  /** The command missed a loopback port, or on macOS any destination, which its output does not name. */
  hasUnknownPort: boolean;
}

export type ApprovalAnswer = 'once' | 'session' | 'always' | 'no';

export type HookMoment = 'before' | 'after' | 'end';

export type GuardEvent =
  /** A call that reaches beyond the draft ran without a question. `isWaived`: only a setting allowed that. */
  | ({ type: 'permit'; callId: string; isWaived?: true | undefined } & Assessment)
  /** `feedback` is the comment that came with a no. */
  | ({
      type: 'approval';
      callId: string;
      subject?: string;
      answer: ApprovalAnswer;
      feedback?: string;
    } & Partial<Assessment>)
  /** `digest` is of the content that was shown. */
  | { type: 'trust'; file: string; server?: string; digest: string; isTrusted: boolean }
  | { type: 'hook'; moment: HookMoment; command: string; outcome: 'passed' | 'blocked' | 'failed'; message?: string };
