import template from '../../../prompts/system.md';
import { platform } from '../../platform/platform.js';
import { fill } from '../../text/template.js';

let prompt: string | undefined;

/** The same for every request of a session, so that a server's prompt cache hits. */
export function systemPrompt(): string {
  return (prompt ??= fill(template, { system: platform.name, shell: platform.shell().name }));
}
