import { Refusal } from '../../base/errors.js';
import { platform } from '../../platform/platform.js';
import type { SandboxUnavailable, SandboxMode } from '../../protocol/events/permissions.js';
import { canBind } from '../bind.js';
import type { NetworkPolicy } from '../network/network-access.js';
import type { AgentPaths } from './agent-folders.js';
import type { SandboxBackend } from './backend.js';
import { Bubblewrap, probeBubblewrap } from './bubblewrap.js';
import { Container, type ContainerImage } from './container.js';
import { probeSeatbelt, Seatbelt } from './seatbelt.js';

export interface SandboxSettings {
  sandboxMode: SandboxMode;
  isolation: 'auto' | 'off';
  containerImage?: string | undefined;
  containerEngine?: ContainerImage['engine'] | undefined;
  /** Absolute paths. */
  writable: string[];
  hidden: string[];
}

/** The sandbox that commands get on this machine, or why they get none. */
export type Sandbox =
  | { kind: 'bubblewrap' | 'seatbelt' }
  | ({ kind: 'container' } & ContainerImage)
  | { kind: 'none'; reason: SandboxUnavailable };

/** What a command has been allowed beyond the replica. */
export interface Access extends Pick<NetworkPolicy, 'isPublished' | 'watchedPorts'> {
  destinations?: string[] | undefined;
  /** By default a check gets the real secrets, and a command of the model's gets stand-ins. */
  hasSecrets?: boolean | undefined;
  /** The variables that keep their stand-ins even with `hasSecrets`. */
  madeUpVariables?: string[] | undefined;
  /** Whether secret files are left out of git's history, as they always are for the model's commands. */
  screensHistory?: boolean | undefined;
  /** Whether the command gets the user's logins for package registries, even without `hasSecrets`. */
  hasLogins?: boolean | undefined;
  /** Whether the project's Python environment is activated even where there is no sandbox. */
  runsPython?: boolean | undefined;
  /** Set for a container engine, which cannot work inside the sandbox. */
  leavesSandbox?: boolean | undefined;
  /** Set for an external agent. */
  agentPaths?: AgentPaths | undefined;
}

const PROBES = { bubblewrap: probeBubblewrap, seatbelt: probeSeatbelt };

/** Only success is remembered, so that installing bubblewrap takes effect at once. */
let worksOnPath: string | undefined;

export async function sandboxFor(settings: SandboxSettings): Promise<Sandbox> {
  const { sandboxMode, isolation } = settings;
  if (sandboxMode === 'container') return { kind: 'container', ...imageOf(settings) };
  if (sandboxMode === 'danger-full-access' || isolation === 'off') return { kind: 'none', reason: { kind: 'off' } };

  const { PATH = '' } = process.env;
  const kind = platform.sandbox;
  if (!kind) return without({ kind: 'system' });
  const reason = worksOnPath === PATH ? undefined : await PROBES[kind]();
  if (reason) return without(reason);
  worksOnPath = PATH;
  return { kind };
}

async function without(reason: SandboxUnavailable): Promise<Sandbox> {
  const remedy = await platform.sandboxRemedy();
  return { kind: 'none', reason: { ...reason, ...(remedy && { remedy }) } };
}

/** Whether commands see the replica at the workspace's own path. */
export async function bindsReplica({ kind }: Sandbox, { isolation }: SandboxSettings): Promise<boolean> {
  return kind === 'none' ? isolation !== 'off' && canBind() : kind !== 'seatbelt';
}

/** `scratch` is a private folder that lasts as long as the backend. */
export function createBackend(sandbox: Sandbox, scratch: string): SandboxBackend | undefined {
  switch (sandbox.kind) {
    case 'bubblewrap':
      return new Bubblewrap(scratch);
    case 'seatbelt':
      return new Seatbelt(scratch);
    case 'container':
      return new Container(scratch, sandbox);
    case 'none':
      return undefined;
  }
}

function imageOf({ containerImage: image, containerEngine }: SandboxSettings): ContainerImage {
  if (!platform.isPosix) throw new Refusal("On Windows, the sandbox mode 'container' works only in WSL.");
  if (!image) throw new Refusal("The sandbox mode is 'container', but the user has named no containerImage.");
  const engine = containerEngine ?? (['podman', 'docker'] as const).find((name) => platform.findProgram(name));
  if (!engine) throw new Refusal("The sandbox mode is 'container', but neither Podman nor Docker is installed.");
  return { engine, image };
}
