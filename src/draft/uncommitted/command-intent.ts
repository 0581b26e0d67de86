import path from 'node:path';
import { commandsIn } from '../../exec/shell-syntax.js';
import type { Counts } from './tokens.js';

/** The subcommands of git that can put stored files in the place of the user's. */
const RESTORING = /^(stash|checkout|checkout-index|restore|reset|clean|switch|read-tree|show|cat-file|apply|archive)$/;
const GIT_OPTION_WITH_VALUE = /^(-c|-C|--git-dir|--work-tree)$/;
const REMOVERS = /^(rm|unlink|del|erase|remove-item)$/i;
const EDITORS = /^(g?sed|perl|g?awk|python[\d.]*|node|ruby)$/;
/** Programs that write only what their own words say. So does `cat` without a file. */
const LITERAL = /^(g?sed|chmod|echo|printf|tee|touch|cd|ls|grep|true)$/;
const SHORTEST_WORD = 3;

/** Stands for an edit by an external agent's own tool, which says what it writes as plainly as this command does. */
export const DELIBERATE_EDIT = 'sed';

/**
 * What commands intended, judging by their words. `sed` and `git checkout` may leave the same file, but `sed`
 * edited it on purpose, while `git checkout` lost the user's changes as a side effect.
 */
export class CommandIntent {
  /** Whether a command asks git for stored files. */
  readonly restores: boolean;
  /** Whether a command tells git to throw edits away. */
  readonly discards: boolean;
  /** Whether a command tells git to delete untracked files. */
  readonly cleans: boolean;
  /** Whether the commands do nothing but edit. */
  readonly onlyEdits: boolean;
  private readonly commands: { program: string; args: string[] }[];

  constructor(readonly lines: string[]) {
    this.commands = lines.flatMap(commandsIn).map(([name = '', ...args]) => {
      const program = path.basename(name);
      return { program, args: program === 'git' ? fromSubcommand(args) : args };
    });
    const gitCalls = this.commands.filter(({ program }) => program === 'git').map(({ args }) => args);
    this.discards = gitCalls.some(discardsEdits);
    this.cleans = gitCalls.some(([subcommand]) => subcommand === 'clean');
    this.restores = this.discards || gitCalls.some(([subcommand = '']) => RESTORING.test(subcommand));
    this.onlyEdits =
      this.commands.length > 0 &&
      this.commands.every(({ program, args }) => LITERAL.test(program) || (program === 'cat' && args.length === 0));
  }

  /**
   * Whether `rm` or its like names this file or folder of the workspace, from whichever folder it runs in. Where git
   * may have deleted it instead, only its whole path counts.
   */
  deletes(file: string): boolean {
    return this.commands
      .filter(
        ({ program, args }) =>
          REMOVERS.test(program) || (program === 'git' && args[0] === 'rm' && !args.includes('--cached')),
      )
      .flatMap(({ args }) => args.map((word) => word.replaceAll('\\', '/').replace(/^(\.\.?\/)+|\/+$/g, '')))
      .some(
        (named) => named === file || (!this.restores && (file.endsWith(`/${named}`) || named.endsWith(`/${file}`))),
      );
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

function fromSubcommand(args: string[]): string[] {
  const start = args.findIndex((word, at) => !word.startsWith('-') && !GIT_OPTION_WITH_VALUE.test(args[at - 1] ?? ''));
  return start < 0 ? [] : args.slice(start);
}

function discardsEdits([subcommand, ...args]: string[]): boolean {
  const has = (option: RegExp): boolean => args.some((word) => option.test(word));
  const isForced = has(/^(-[a-z]*f[a-z]*|--force|--discard-changes)$/);
  switch (subcommand) {
    case 'stash':
      return !/^(list|show|pop|apply|drop|clear|create)$/.test(args[0] ?? '');
    case 'checkout':
      return isForced || !has(/^-q?[bB]$/);
    case 'switch':
    case 'checkout-index':
      return isForced;
    case 'restore':
      return !has(/^(-S|--staged)$/) || has(/^(-W|--worktree)$/);
    default:
      return has(/^--(hard|abort|autostash)$/);
  }
}
