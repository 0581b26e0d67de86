import path from 'node:path';
import { commandsIn } from '../../exec/shell-syntax.js';
import type { Counts } from './tokens.js';

const RESTORING = new Set([
  ...['stash', 'checkout', 'checkout-index', 'restore', 'reset', 'clean', 'switch', 'read-tree'],
  ...['show', 'cat-file', 'apply', 'archive', '--abort'],
]);
const REMOVERS = /^(rm|unlink|del|erase|remove-item)$/i;
const EDITORS = /^(g?sed|perl|g?awk|python[\d.]*|node|ruby)$/;
/** Programs that write only what their own words say. So does `cat` without a file. */
const LITERAL = /^(g?sed|chmod|echo|printf|tee|touch|cd|ls|grep|true)$/;
const SHORTEST_WORD = 3;

/**
 * What the words of commands add to their result. A file that is the same after `sed` as after `git checkout` was
 * edited on purpose in the one case, and lost its changes as a side effect in the other.
 */
export class CommandIntent {
  /** One of them asks git for stored files. */
  readonly restores: boolean;
  /** They do nothing but edit. */
  readonly onlyEdits: boolean;
  private readonly commands: { program: string; args: string[] }[];

  constructor(lines: string[]) {
    this.commands = lines.flatMap(commandsIn).map(([name = '', ...args]) => ({ program: path.basename(name), args }));
    this.restores = this.commands.some(
      ({ program, args }) => program === 'git' && args.some((word) => RESTORING.has(word)),
    );
    this.onlyEdits =
      this.commands.length > 0 &&
      this.commands.every(({ program, args }) => LITERAL.test(program) || (program === 'cat' && args.length === 0));
  }

  /** Whether `rm` or its like names this file or folder of the workspace, from whichever folder it runs in. */
  deletes(file: string): boolean {
    return this.commands
      .filter(({ program, args }) => REMOVERS.test(program) || (program === 'git' && args[0] === 'rm'))
      .flatMap(({ args }) => args.map((word) => word.replaceAll('\\', '/').replace(/^(\.\.?\/)+|\/+$/g, '')))
      .some((named) => `/${file}`.endsWith(`/${named}`) || named.endsWith(`/${file}`));
  }

  /** Whether an inline script names this file and some of the text that is to go. */
  aimsAt(file: string, tokens: Counts): boolean {
    const all = [...tokens.keys()];
    const words = all.filter((token) => token.length >= SHORTEST_WORD);
    const holdsText = (script: string): boolean =>
      words.length > 0 ? words.some((word) => script.includes(word)) : all.every((token) => script.includes(token));
    const name = path.posix.basename(file);
    return this.commands
      .filter(({ program }) => EDITORS.test(program))
      .map(({ args }) => args.filter((word) => !word.startsWith('-')).join(' '))
      .some((script) => script.includes(name) && holdsText(script.replaceAll(name, '')));
  }
}
