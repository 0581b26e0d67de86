import path from 'node:path';
import type { SandboxUnavailable } from '../../protocol/events/permissions.js';
import type { Mount } from '../bind.js';
import type { Loopback } from '../network/loopback.js';
import type { NetworkAccess } from '../network/network-access.js';
import type { ProcessOptions, ProcessResult } from '../run-process.js';
import { runProgram } from '../run-program.js';

/** A command line, and all that it may access. */
export interface SandboxedCommand {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Mounted in this order. Only writable mounts and a temporary folder keep writes. */
  mounts: Mount[];
  /** Files and folders that the command cannot read, unless they are mounted. */
  hidden: string[];
  /** Copies with stand-ins that are shown in place of the user's files with logins. */
  loginCopies: Pick<Mount, 'source' | 'target'>[];
  network: NetworkAccess;
}

/** Where the commands of one replica run. They share a temporary folder, package caches and a loopback. */
export interface SandboxBackend {
  run(request: SandboxedCommand, options: ProcessOptions): Promise<ProcessResult>;
  /** The way to the servers that the commands run. Undefined while they run none. Throws if there is no way. */
  loopback(): Loopback | undefined;
  close(): Promise<void>;
}

/** Without these, package managers retry a missing network for a minute or more. */
export const NO_RETRIES = {
  npm_config_fetch_retries: '0',
  npm_config_audit: 'false',
  // With no retries, pip does not say why it found nothing.
  PIP_RETRIES: '1',
  CARGO_NET_RETRY: '0',
};

/** Telemetry would cost the user a question about a host that the work does not need. */
const NO_CALLS_HOME = {
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  DO_NOT_TRACK: '1',
  CHECKPOINT_DISABLE: '1',
  NG_CLI_ANALYTICS: 'false',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  STORYBOOK_DISABLE_TELEMETRY: '1',
  ...Object.fromEntries(
    ['NEXT', 'NUXT', 'ASTRO', 'GATSBY', 'TURBO'].map((tool) => [`${tool}_TELEMETRY_DISABLED`, '1']),
  ),
};

export function temporaryFolderIn(scratch: string): string {
  return path.join(scratch, 't');
}

export function networkEnv({ policy }: NetworkAccess): NodeJS.ProcessEnv {
  return { ...NO_CALLS_HOME, ...(policy.allowed.length === 0 && NO_RETRIES) };
}

/** Runs an empty command in a sandbox, and returns the reason if that fails. */
export async function probe(
  [program, ...args]: [string, ...string[]],
  cwd?: string,
): Promise<SandboxUnavailable | undefined> {
  const { failed, stderr, shortMessage } = await runProgram(program, args, { cwd, reject: false });
  return failed ? { kind: 'blocked', detail: stderr || shortMessage } : undefined;
}
