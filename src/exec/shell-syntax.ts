import type { Command, Redirect, SyntaxNode } from 'unbash';
import { loadUnbash } from '../base/large-packages.js';

export interface ParsedCommand {
  /** The words, without their quotes. */
  words: string[];
  /** Which of the first two words is the first to come from an expansion, if any. */
  computed?: 'program' | 'first argument' | undefined;
}

export interface ParsedCommandLine {
  /** Each simple command, also inside chains and substitutions. */
  commands: ParsedCommand[];
  /** Whether the line only runs its commands: no assignment, control flow or write to a file. */
  isPlain: boolean;
  hasErrors: boolean;
}

const LITERAL_SYNTAX = new Set<string>(['Word', 'Literal', 'SingleQuoted', 'DoubleQuoted', 'AnsiCQuoted']);
/** Builtins such as `test -v` and `printf -v` run a substitution inside an index, even a quoted one. */
const INDEXED_SUBSTITUTION = /\[[^]*(\$\(|`)/;
const PLAIN_SYNTAX = new Set<string>([
  ...['Script', 'Statement', 'AndOr', 'Pipeline', 'Command', 'CommandExpansion', 'FileDescriptor'],
  ...['Word', 'Literal', 'Glob', 'SingleQuoted', 'DoubleQuoted', 'SimpleExpansion'],
]);

export function parseCommandLine(line: string): ParsedCommandLine {
  const nodes = descendants(loadUnbash().parse(line));
  const commands = nodes.flatMap((node) =>
    node.type === 'Command' ? [{ words: wordsOf(node), computed: computedIn(node) }] : [],
  );
  const hasErrors = nodes.some((node) => node.type === 'Script' && node.errors?.length);
  const hasPlainSyntax = nodes.every((node) =>
    node.type === 'Redirect' ? isHarmless(node) : PLAIN_SYNTAX.has(node.type),
  );
  // Once its words are joined, a program named "git status" would pass for git.
  const hasPlainWords = commands.every(
    ({ words }) => /^\S+$/.test(words[0] ?? '') && !words.some((word) => INDEXED_SUBSTITUTION.test(word)),
  );
  return { commands, isPlain: !hasErrors && hasPlainSyntax && hasPlainWords, hasErrors };
}

/** The unquoted words of each simple command. */
export function commandsIn(line: string): string[][] {
  return descendants(loadUnbash().parse(line)).flatMap((node) => (node.type === 'Command' ? [wordsOf(node)] : []));
}

/**
 * Rewrites a bash command line so that a failing stage fails its pipeline, as with `pipefail`, unless the stage
 * died of SIGPIPE: `false | tail -1` fails and `yes | head -1` does not.
 */
export function withStrictPipes(line: string): string {
  const insertions = descendants(loadUnbash().parse(line))
    .flatMap((node) => (node.type === 'Pipeline' ? node.commands.slice(0, -1) : []))
    .flatMap((stage) => [
      { at: stage.pos, text: '{ ' },
      { at: stage.end, text: ' || { stage=$?; [ $stage = 141 ] || exit $stage; }; }' },
    ])
    .sort((a, b) => b.at - a.at);
  let rewritten = line;
  for (const { at, text } of insertions) rewritten = rewritten.slice(0, at) + text + rewritten.slice(at);
  return `set -o pipefail; ${rewritten}`;
}

/** The parts of a line that `&&` joins, each of which runs only if those before it succeed. Any other line is one part. */
export function chainOf(line: string): string[] {
  const [statement, ...others] = loadUnbash().parse(line).commands;
  const chain = statement?.command;
  if (chain?.type !== 'AndOr' || others.length > 0 || statement?.background || line.includes('<<'))
    return [line.trim()];
  return chain.operators.includes('||') ? [line.trim()] : chain.commands.map(({ pos, end }) => line.slice(pos, end));
}

function descendants(node: SyntaxNode): SyntaxNode[] {
  const found = [node];
  loadUnbash().forEachChild(node, (child) => void found.push(...descendants(child)));
  return found;
}

function wordsOf({ name, suffix }: Command): string[] {
  return [name, ...suffix].flatMap((part) => (part?.type === 'Word' ? [part.value] : []));
}

function computedIn({ name, args }: Command): ParsedCommand['computed'] {
  const isLiteral = (word: SyntaxNode | undefined, also = ''): boolean =>
    !word || descendants(word).every(({ type }) => LITERAL_SYNTAX.has(type) || type === also);
  if (!isLiteral(name)) return 'program';
  return isLiteral(args[0], 'Glob') ? undefined : 'first argument';
}

function isHarmless(redirect: Redirect): boolean {
  const target = redirect.target?.text ?? '';
  return target === '/dev/null' || (redirect.operator === '>&' && /^\d$/.test(target));
}
