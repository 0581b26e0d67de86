// How much a call could do that Reject would not undo. Patterns here only raise a risk, and never let anything through.
import net from 'node:net';
import type { Sandbox } from '../exec/sandbox/sandbox.js';
import type { Assessment, Reason, Risk } from '../protocol/events/permissions.js';
import type { CommandLine } from './command-line.js';

const RISKS: Record<Reason, Risk> = {
  reads: 'low',
  draft: 'low',
  sandboxed: 'low',
  unclear: 'medium',
  network: 'medium',
  service: 'medium',
  secrets: 'high',
  unsandboxed: 'medium',
  web: 'medium',
  privileged: 'high',
  destructive: 'high',
  publishes: 'high',
  'runs-download': 'high',
  containers: 'high',
  workspace: 'high',
  'local-address': 'high',
  mcp: 'high',
  agent: 'medium',
  'unsandboxed-agent': 'high',
};

const CONTAINER_ENGINE = /^(docker|podman)(-compose)?( |$)|^nerdctl( |$)/;
const PRIVILEGED = /^(sudo|doas|su|runas)( |$)/;
const DESTRUCTIVE =
  /^(rm|rmdir|shred|chmod|chown|mv|Remove-Item) (.* )?(\/|~|\$|\.\.|\w:)|^(dd|mkfs\S*|pkill|killall) /i;
const PUBLISHES =
  /^(git push|(npm|pnpm|yarn|cargo|poetry|uv) publish|twine upload|gem push|gh|ssh|scp|kubectl|terraform (apply|destroy))( |$)/;
const DOWNLOAD = /^(curl|wget|iwr|irm|Invoke-WebRequest) /i;
const RUNS_INPUT = /^((ba|da|z)?sh|eval|iex|Invoke-Expression)( |$)|^(python[\d.]*|node|perl|ruby)( -)?$/i;

export function assessed(reason: Reason): Assessment {
  return { risk: RISKS[reason], reason };
}

/** An engine's daemon can mount the user's real files, whatever sandbox its client is in. */
export function usesContainerEngine(commands: string[]): boolean {
  return commands.some((command) => CONTAINER_ENGINE.test(command));
}

export function assessCommand(
  line: CommandLine,
  sandbox: Sandbox,
  asks: { engine: boolean; network: boolean; newPort: boolean; secrets: boolean; isUnclear: boolean },
): Assessment {
  const runs = (pattern: RegExp): boolean => line.likely.some((command) => pattern.test(command));
  const isUnsandboxed = sandbox.kind === 'none';
  const reachesOut = isUnsandboxed || asks.network;
  const reasons: [Reason, boolean][] = [
    ['containers', asks.engine],
    ['privileged', isUnsandboxed && runs(PRIVILEGED)],
    ['destructive', isUnsandboxed && runs(DESTRUCTIVE)],
    ['publishes', reachesOut && runs(PUBLISHES)],
    ['runs-download', reachesOut && runs(DOWNLOAD) && runs(RUNS_INPUT)],
    ['secrets', asks.secrets],
    ['unsandboxed', isUnsandboxed],
    ['network', asks.network],
    ['service', asks.newPort],
    ['unclear', asks.isUnclear],
  ];
  const reason = reasons.find(([, holds]) => holds)?.[0] ?? 'sandboxed';
  return { ...assessed(reason), ...(isUnsandboxed && { lack: sandbox.reason }) };
}

/** A number, or a name that only this machine or its network knows, is seldom where documentation lives. */
export function assessFetch({ hostname }: URL): Assessment {
  const isLocal = net.isIP(hostname) !== 0 || /^[^.]*$|\.(localhost|local|internal|lan)$/.test(hostname);
  return assessed(isLocal ? 'local-address' : 'web');
}
