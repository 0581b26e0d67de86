import { forEachChild, parse, type Command, type Redirect, type SyntaxNode } from 'unbash';

export interface ParsedCommandLine {
  /** Each simple command, also inside chains and substitutions, as its unquoted words. */
  commands: string[];
  /** Whether running those commands is all that the line does: no assignment, control flow or write to a file. */
  isPlain: boolean;
}

const PLAIN_SYNTAX = new Set<string>([
  ...['Script', 'Statement', 'AndOr', 'Pipeline', 'Command', 'CommandExpansion', 'FileDescriptor'],
  ...['Word', 'Literal', 'Glob', 'SingleQuoted', 'DoubleQuoted', 'SimpleExpansion'],
]);

export function parseCommandLine(line: string): ParsedCommandLine {
  const nodes = descendants(parse(line));
  return {
    commands: nodes.filter((node) => node.type === 'Command').map(wordsOf),
    isPlain: nodes.every((node) => {
      if (node.type === 'Script') return !node.errors?.length;
      return node.type === 'Redirect' ? isHarmless(node) : PLAIN_SYNTAX.has(node.type);
    }),
  };
}

/**
 * Rewrites a bash command line so that a failing stage fails its pipeline, as with `pipefail`, unless the stage
 * died of SIGPIPE: `false | tail -1` fails and `yes | head -1` does not.
 */
export function withStrictPipes(line: string): string {
  const insertions = descendants(parse(line))
    .flatMap((node) => (node.type === 'Pipeline' ? node.commands.slice(0, -1) : []))
    .flatMap((stage) => [
      { at: stage.pos, text: '{ ' },
      { at: stage.end, text: ' || { stage=$?; [ $stage = 141 ] || exit $stage; }; }' },
    ])
    .sort((a, b) => b.at - a.at);
  const rewritten = insertions.reduce(
    (text, insert) => text.slice(0, insert.at) + insert.text + text.slice(insert.at),
    line,
  );
  return `set -o pipefail; ${rewritten}`;
}

function descendants(node: SyntaxNode): SyntaxNode[] {
  const found = [node];
  forEachChild(node, (child) => void found.push(...descendants(child)));
  return found;
}

function wordsOf({ name, suffix }: Command): string {
  return [name, ...suffix].flatMap((part) => (part?.type === 'Word' ? [part.value] : [])).join(' ');
}

function isHarmless(redirect: Redirect): boolean {
  const target = redirect.target?.text ?? '';
  return target === '/dev/null' || (redirect.operator === '>&' && /^\d$/.test(target));
}
