// Models also call `apply_patch` as a command. There is no such program, so the command line is split around it.
import path from 'node:path';
import type { Command, SyntaxNode } from 'unbash';
import { Refusal } from '../../base/errors.js';
import { loadUnbash } from '../../base/large-packages.js';
import { commandsIn, parseCommandLine } from '../../exec/shell-syntax.js';

export interface PatchCommand {
  /** The commands before the patch, unless they only change the folder. */
  before: string;
  /** The patch's own command, and all that follows it. */
  fromPatch: string;
  patch: string;
  after: string;
  /** The folder that the line has reached at the patch. */
  workdir: string;
}

const PROGRAM = /^apply_?patch$/;
/** What these do would be lost between the parts of a line. */
const CHANGES_SHELL = /^(export|source|\.|set|unset|alias|pushd|popd|trap|umask|exec|exit|read|declare)$/;
/** Such as `set -euo pipefail` at the start of a line. */
const SHELL_OPTIONS = /^\s*set( -[eux]*o pipefail| -[eux]+)+ *(;|&&|\n)\s*/;
const ALONE =
  'apply_patch cannot run at that place in a command line. Give it a call of its own, with the patch in a heredoc.';

/** Splits a bash line at its first `apply_patch`. Undefined if it has none. */
export function findPatchCommand(line: string, workdir = ''): PatchCommand | undefined {
  if (!/apply_?patch/.test(line) || !commandsIn(line).some(([program = '']) => PROGRAM.test(program))) return undefined;
  const [options] = SHELL_OPTIONS.exec(line) ?? [];
  return options ? withOptions(options, split(line.slice(options.length), workdir)) : split(line, workdir);
}

/** Each part of the line runs in a shell of its own. */
function withOptions(options: string, found: PatchCommand): PatchCommand {
  const { before, fromPatch, after } = found;
  return {
    ...found,
    before: before && options + before,
    fromPatch: options + fromPatch,
    after: after && options + after,
  };
}

function split(line: string, workdir: string): PatchCommand {
  const steps = loadUnbash()
    .parse(line)
    .commands.flatMap(({ command }) =>
      command.type === 'AndOr' && !command.operators.includes('||') ? command.commands : command,
    );
  const index = steps.findIndex((step) => patchIn(step));
  const step = steps[index];
  const found = step && patchIn(step);
  if (!step || !found) throw new Refusal(ALONE, { fault: 'call' });

  const before = line.slice(0, steps[index - 1]?.end ?? 0);
  const earlier = parseCommandLine(before);
  const moves = steps.slice(0, index).flatMap((one) => (one.type === 'Command' && one.name?.value === 'cd' ? one : []));
  const programs = earlier.commands.map(({ words }) => words[0] ?? '');
  const folders = moves.map(({ args }) => (args.length === 1 && args[0]?.type === 'Word' ? args[0].value : '~'));
  const canSplit =
    earlier.isPlain &&
    !programs.some((program) => CHANGES_SHELL.test(program)) &&
    programs.filter((program) => program === 'cd').length === moves.length &&
    !folders.some((folder) => /^[~-]|[$`*]/.test(folder));
  if (!canSplit) throw new Refusal(ALONE, { fault: 'call' });

  // A heredoc's text comes after the rest of its line.
  const { patch, heredoc = { pos: line.length, end: line.length } } = found;
  const rest = line.slice(Math.min(step.end, heredoc.pos), heredoc.pos) + line.slice(heredoc.end);
  return {
    before: moves.length === index ? '' : before,
    fromPatch: line.slice(step.pos),
    patch,
    after: rest.replace(/^\s*(&&|;)?/, '').trim(),
    workdir: folders.reduce((at, folder) => (path.isAbsolute(folder) ? folder : path.posix.join(at, folder)), workdir),
  };
}

/** The patch is the command's heredoc, its argument, or the heredoc of a `cat` that is piped into it. */
function patchIn(step: SyntaxNode): { patch: string; heredoc?: { pos: number; end: number } } | undefined {
  const stages = step.type === 'Pipeline' ? step.commands : [step];
  const commands = stages.filter((stage): stage is Command => stage.type === 'Command');
  const names = commands.map(({ name }) => name?.value ?? '');
  const isPiped = names.length === 2 && names[0] === 'cat';
  if (commands.length < stages.length || !PROGRAM.test(names.at(-1) ?? '') || (names.length > 1 && !isPiped))
    return undefined;
  for (const part of commands[0]?.suffix ?? []) {
    if (part.type === 'Word' && !isPiped) return { patch: part.value };
    if (part.type !== 'HereDoc') continue;
    const { body, closing = body, operator } = part;
    const patch = operator === '<<-' ? body.text.replace(/^\t+/gm, '') : body.text;
    return { patch, heredoc: { pos: body.pos, end: closing.end } };
  }
  return undefined;
}
