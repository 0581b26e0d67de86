import { parseCommandLine, type ParsedCommand } from '../exec/shell-syntax.js';
import type { Shell } from '../platform/types.js';

/** What a command line would run, as far as its text shows. */
export interface CommandLine {
  text: string;
  /** Each simple command, also inside chains and substitutions, without its quotes. */
  written: string[];
  /** The written commands with bare program names, and all that they may run in turn, as `sudo`, `xargs` and `sh -c` do. */
  possible: string[];
  /** `possible` without the words that are far more likely to be arguments, as in `xargs grep docker`. */
  likely: string[];
  /** The programs whose first argument is computed while the line runs. */
  openEnded: string[];
  /** Whether the line does nothing but run the written commands. */
  isPlain: boolean;
  /** 'opaque' if a program's name is computed while the line runs. */
  clarity: 'clear' | 'opaque' | 'unparsed';
}

interface Candidate extends ParsedCommand {
  isLikely: boolean;
}

const WRAPPER =
  /^(sudo|doas|su|env|cross-env|command|builtin|exec|time|timeout|nice|ionice|nohup|setsid|stdbuf|flock|xargs|find|parallel|npx|bunx|busybox)$/;
/** Programs that take a command line as one word. */
const EVALUATOR = /^((ba|da|z|k)?sh|eval|trap|alias|su|watch|pwsh|powershell|cmd)$/;
/** Options that come between a program and the subcommand that a rule names, as in `git -C app push`. */
const TAKES_VALUE = /^(-[Ccw]|--(prefix|cwd|dir|filter|workspace|context|git-dir|work-tree))$/;
/** What comes between a wrapper and its program: options, assignments, numbers and the values of the usual options. */
const PRELUDE = /^-|^\w+=|^[\d.]+[smhd]?$/;
const WRAPPERS_OPTION = /^(-[ugIdsp]|--(user|group|package|signal))$/;
const FIND_RUNS = /^-(exec|ok)(dir)?$/;
const LINE_FOLLOWS = /^(-\w*c|-Command|\/[ck])$/i;
const MAX_DEPTH = 3;
const MAX_PASSED_ON = 24;
const MAX_CHARACTERS = 100_000;
/** Other shells read a line as bash does only if it has just plain words, also in quotes, and these operators. */
const WORDS_ONLY = /^(?:(?<= )(?:&&|\||2>&1)(?= |$)|[\w ./:=+;\n-]|(?<= )(["'])[\w ./:=+*-]+\1(?=[ ;\n]|$))+$/;

export function readCommandLine(text: string, shell: Shell['syntax']): CommandLine {
  if (text.length > MAX_CHARACTERS)
    return { text, written: [], possible: [], likely: [], openEnded: [], isPlain: false, clarity: 'unparsed' };
  // To PowerShell a backslash is no escape, but a slash.
  const asBash = shell === 'powershell' ? text.replaceAll('\\', '/') : text;
  const { commands, isPlain, hasErrors } = parseCommandLine(asBash);
  const isUnderstood = shell === 'bash' || WORDS_ONLY.test(asBash);
  const pieces = isUnderstood ? [] : text.split(/[;&|(){}\n\r]/).map(roughlySplit);
  const found = [...commands, ...pieces].flatMap((command) => passedOn({ ...command, isLikely: true }, 0));
  const isOpaque = !isUnderstood || found.some(({ computed }) => computed === 'program');
  const forms = ({ words }: Candidate): string[] => [words, withoutLeadingOptions(words)].map((form) => form.join(' '));
  return {
    text,
    written: commands.map(({ words }) => words.join(' ')),
    possible: found.flatMap(forms),
    likely: found.filter(({ isLikely }) => isLikely).flatMap(forms),
    openEnded: found.flatMap(({ words, computed }) => (computed ? words.slice(0, 1) : [])),
    isPlain: isPlain && isUnderstood,
    clarity: hasErrors && shell === 'bash' ? 'unparsed' : isOpaque ? 'opaque' : 'clear',
  };
}

function passedOn(command: Candidate, depth: number): Candidate[] {
  const [name = '', ...args] = command.words;
  const program = name.replace(/^.*[\\/]|\.(exe|cmd|bat)$/gi, '');
  const itself = { ...command, words: [program, ...args] };
  const wraps = WRAPPER.test(program);
  const evaluates = EVALUATOR.test(program);
  if (!wraps && !evaluates) return [itself];
  if (depth === MAX_DEPTH) return [{ ...itself, computed: 'program' }];

  const inner = [...(evaluates ? evaluatedBy(program, args) : []), ...(wraps ? wrappedBy(program, args) : [])];
  const readsInput = evaluates && args.every((word) => word.startsWith('-'));
  const isTooLong = wraps && program !== 'find' && args.length > MAX_PASSED_ON;
  return [
    readsInput || isTooLong ? { ...itself, computed: 'program' } : itself,
    ...inner
      // An unlikely wrapper is skipped, since the words that it would run are candidates already.
      .filter(({ words, isLikely }) => isLikely || !(wraps && WRAPPER.test(words[0] ?? '')))
      .flatMap((next) => passedOn({ ...next, isLikely: next.isLikely && command.isLikely }, depth + 1)),
  ];
}

function evaluatedBy(program: string, args: string[]): Candidate[] {
  const lines = [
    ...args.map((line, at) => ({ line, isLikely: LINE_FOLLOWS.test(args[at - 1] ?? '') })),
    { line: args.join(' '), isLikely: program === 'eval' || program === 'watch' },
  ];
  return lines
    .slice(-MAX_PASSED_ON)
    .flatMap(({ line, isLikely }) => parseCommandLine(line).commands.map((command) => ({ ...command, isLikely })));
}

/** Each later word may be the program, which saves knowing every wrapper's options. */
function wrappedBy(program: string, args: string[]): Candidate[] {
  const from = (at: number, isLikely: boolean): Candidate => {
    const words = args.slice(at);
    const expanded = words.slice(0, 2).findIndex((word) => /^[^=]*[$`]/.test(word));
    return { words, isLikely, computed: isLikely ? (['program', 'first argument'] as const)[expanded] : undefined };
  };
  if (program === 'find') return args.flatMap((word, at) => (FIND_RUNS.test(word) ? from(at + 1, true) : []));
  if (program === 'command' && args[0] === '-v') return [];
  const first = args.findIndex((word, at) => !PRELUDE.test(word) && !WRAPPERS_OPTION.test(args[at - 1] ?? ''));
  return args.slice(0, MAX_PASSED_ON).map((_, at) => from(at, at === first));
}

function withoutLeadingOptions([program = '', ...args]: string[]): string[] {
  const start = args.findIndex((word, at) => !word.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''));
  return [program, ...args.slice(Math.max(0, start))];
}

function roughlySplit(piece: string): ParsedCommand {
  return { words: piece.replace(/["'`]/g, '').trim().split(/\s+/) };
}
