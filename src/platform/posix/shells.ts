import { findOnPath } from '../search-path.js';
import type { Shell } from '../types.js';

/** Quotes text for a POSIX shell, and for git, which reads the same quotes on every system. */
export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export const bash: Shell = {
  name: 'bash',
  syntax: 'bash',
  quote: (word) => (/^[\w./:=-]+$/.test(word) ? word : singleQuoted(word)),
  print: (text) => `printf '\\n%s\\n' ${singleQuoted(text)}`,
  launch: (line, { env }) => ({ argv: ['bash', '-c', line], env }),
};

const sh: Shell = {
  ...bash,
  name: 'sh',
  syntax: 'sh',
  launch: (line, { env }) => ({ argv: ['/bin/sh', '-c', line], env }),
};

/** Never a login shell: commands get the environment that the host was started with. */
export function posixShell(): Shell {
  return findOnPath(['bash']) ? bash : sh;
}
