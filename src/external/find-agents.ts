import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import { commandsIn } from '../exec/shell-syntax.js';
import { platform } from '../platform/platform.js';
import { isFile } from '../platform/search-path.js';
import type { ExternalAgent } from '../runtime/config.js';
import { KNOWN_AGENTS, type KnownAgent } from './known-agents.js';

/** It is also recognised as a package that `npx` runs, or as a script of that package. */
export function knownAs({ command, args = [] }: ExternalAgent): KnownAgent | undefined {
  const program = withoutWindowsExtension(path.basename(command));
  const words = args.map((word) => `/${word.replaceAll('\\', '/').replace(/(?<=\w)@[^/]*$/, '')}/`);
  return KNOWN_AGENTS.find(
    (known) => known.command === program || words.some((word) => word.includes(`/${known.package}/`)),
  );
}

export function nameOf(agent: ExternalAgent): string {
  return agent.name ?? knownAs(agent)?.name ?? path.basename(agent.command);
}

/** The agent with this id, or else the one that this command line starts. */
export function agentNamed(text: string): ExternalAgent {
  const known = KNOWN_AGENTS.find(({ id }) => id === text.trim().toLowerCase());
  if (known) return { command: known.command, args: known.args };
  if (isFile(text)) return { command: path.resolve(text) };
  const [[command, ...args] = [], ...others] = commandsIn(text);
  if (command === undefined || others.length > 0)
    throw new Refusal(l10n.t('An agent is one command, or one of {0}.', KNOWN_AGENTS.map(({ id }) => id).join(', ')));
  return { command, args };
}

export function isInstalled({ command }: KnownAgent): boolean {
  return platform.findProgram(command) !== undefined;
}

export function installCommandOf(known: KnownAgent): string {
  return `npm install -g ${known.package}`;
}

export function withoutWindowsExtension(program: string): string {
  return program.replace(/\.(exe|cmd|bat)$/i, '');
}
