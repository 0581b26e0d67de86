import template from '../../../prompts/system.md';
import { systemShell } from '../../exec/shell.js';
import { fill } from '../../text/template.js';

const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { linux: 'Linux', darwin: 'macOS', win32: 'Windows' };

let prompt: string | undefined;

/** The same for every request of a session, so that a server's prompt cache hits. */
export function systemPrompt(): string {
  const system = SYSTEM_NAMES[process.platform] ?? process.platform;
  return (prompt ??= fill(template, { system, shell: systemShell().name }));
}
