import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/shell.md';
import { Refusal } from '../../base/errors.js';
import type { CommandResult } from '../../draft/commands/draft-commands.js';
import { parseDestination } from '../../exec/network/destinations.js';
import { describeEnd, hasSucceeded } from '../../exec/run-process.js';
import type { Access } from '../../exec/sandbox/sandbox.js';
import { shellQuote } from '../../exec/shell.js';
import { platform } from '../../platform/platform.js';
import type { Action } from '../../protocol/action.js';
import type { LeftOut } from '../../protocol/events/events.js';
import type { Clearance } from '../approvals.js';
import { findPatchCommand } from '../patch/patch-command.js';
import { defineTool, type NamedInput, type ToolContext } from '../tool.js';
import { hintFor, sandboxHints } from './command-hints.js';
import { displayOf, harvestNotes, lossNote, reportOn } from './process.js';

const DEFAULT_SECONDS = 120;
/** A longer time limit is taken for milliseconds, in which other agents give theirs. */
const MAX_SECONDS = 3600;
/** Long enough for a server to say where it listens, or why it cannot. */
const START_UP_SECONDS = 2;
const MAX_HOSTS = 12;
const WAITS = /^\s*(Start-)?sleep\s+[0.]*[1-9]/i;

const destination = z
  .string()
  .refine((text) => parseDestination(text) !== undefined, 'Expected a host, or host:port')
  .overwrite((text) => parseDestination(text) ?? text);

export const hostsSchema = z.array(destination).max(MAX_HOSTS);

const schema = z.object({
  command: z.string().min(1),
  workdir: z.string().optional(),
  timeout: z.number().positive().optional(),
  network: z.boolean().optional(),
  hosts: hostsSchema.optional(),
  port: z
    .number()
    .refine((port) => Number.isInteger(port) && port > 0 && port < 2 ** 16, 'Expected a port')
    .optional(),
  secrets: z.boolean().optional(),
  background: z.boolean().optional(),
});
type Input = z.infer<typeof schema>;

export const shellTool = defineTool({
  name: 'shell',
  aliases: ['bash', 'execute', 'exec_command', 'shell_command', 'run_shell_command', 'run_in_terminal'],
  label: () => ({ icon: 'terminal', verb: l10n.t('Run'), followsOutput: true }),
  description,
  schema,
  translate,
  harmlessArguments: ['login', 'prefix_rule'],
  split: splitAtPatch,
  subject: (input) => (isAtRoot(input) ? input.command : `cd ${shellQuote(input.workdir ?? '')} && ${input.command}`),
  action: actionOf,
  precondition: ({ secrets }, { commands }) => commands.requireFitFor({ hasSecrets: secrets }),
  runsBeforePlan: true,

  async execute(input, context) {
    const { commands, signal, clearance } = context;
    if (input.background) {
      const id = await commands.start(lineOf(input), signal, accessOf(input, clearance));
      return reportOn(id, START_UP_SECONDS, context);
    }
    const { end, output, hasMovedRefs, appPorts, leftOut, notes, ...result } = await run(input, clearance, context);
    const loss = lossNote(context);
    const lines = [
      output.trimEnd(),
      `[${describeEnd(end)}]`,
      ...(hasSucceeded(end) && !result.refusals?.isInOutput ? [] : sandboxHints(result)),
      hintFor(end),
      ...new Set([...notes, ...harvestNotes(result)]),
      ...appPorts.map(
        (port) => `[localhost:${port} is the user's running app. It serves their files, and not the draft.]`,
      ),
      hasMovedRefs &&
        "[That commit or ref exists only in the draft's copy of the repository. Use handoff for the user's.]",
      ...leftOut.map(explain),
      loss,
    ];
    const content = lines.filter(Boolean).join('\n');
    return {
      content,
      display: displayOf(end, output, content, result, loss),
      isWait: WAITS.test(input.command) || undefined,
    };
  },
});

function translate(given: Record<string, unknown>): Record<string, unknown> {
  const { command, cmd, timeout, shell, ...rest } = given;
  const asLine = (value: unknown): unknown => (Array.isArray(value) ? lineFrom(value.map(String)) : value);
  const isOwnShell = typeof shell === 'string' && shell.split('/').at(-1) === platform.shell().syntax;
  return {
    ...rest,
    ...(command !== undefined && { command: asLine(command) }),
    ...(cmd !== undefined && { cmd: asLine(cmd) }),
    ...(timeout !== undefined && { timeout: Number(timeout) > MAX_SECONDS ? Number(timeout) / 1000 : timeout }),
    ...(shell !== undefined && !isOwnShell && { shell }),
  };
}

/** Codex gives a command as a list of words, usually `bash -lc LINE`. */
function lineFrom(words: string[]): string {
  const [program = '', flag = '', line = ''] = words;
  const isWrapped = words.length === 3 && /(^|\/)(ba)?sh$/.test(program) && /^-l?c$/.test(flag);
  return isWrapped ? line : words.length === 1 ? program : words.map(shellQuote).join(' ');
}

function splitAtPatch(input: Input): [NamedInput, NamedInput?] | undefined {
  const found = findPatchCommand(input.command, input.workdir);
  if (!found) return undefined;
  const { before, fromPatch, patch, after, workdir } = found;
  const rest = (command: string): NamedInput => ({ name: 'shell', input: { ...input, command, workdir } });
  if (before) return [{ name: 'shell', input: { ...input, command: before, background: false } }, rest(fromPatch)];
  const patching = { name: 'apply_patch', input: { input: patch, workdir } };
  return after ? [patching, rest(after)] : [patching];
}

function isAtRoot({ workdir = '' }: Input): boolean {
  return /^(\.[\\/]?)?$/.test(workdir.trim());
}

/** The folder becomes part of the line, so that rules and the log see where it runs. */
function lineOf(input: Input): string {
  const { command, workdir = '' } = input;
  if (isAtRoot(input)) return command;
  const folder = shellQuote(/^([\\/]|\w:)/.test(workdir) ? workdir : `./${workdir}`);
  return platform.shell().syntax === 'powershell'
    ? `Set-Location -ErrorAction Stop -LiteralPath ${folder}\n${command}`
    : `cd ${folder} || exit\n${command}`;
}

function actionOf(input: Input): Action {
  const { network, hosts, port, secrets, background: isBackground } = input;
  return { kind: 'command', command: lineOf(input), network, hosts, port, secrets, isBackground };
}

function accessOf({ hosts, secrets, network, background }: Input, clearance: Clearance): Access {
  const { destinations = hosts, hasLogins, leavesSandbox } = clearance;
  return { destinations, hasLogins, leavesSandbox, hasSecrets: secrets, isPublished: network && background };
}

/** If a command with network access fails on a blocked host, this asks for that host and runs it again. */
async function run(
  input: Input,
  clearance: Clearance,
  context: ToolContext,
): Promise<CommandResult & { notes: string[] }> {
  const { hosts = [], timeout = DEFAULT_SECONDS, network } = input;
  const options = { timeoutMs: timeout * 1000, signal: context.signal };
  const result = await context.commands.run(lineOf(input), options, accessOf(input, clearance));
  const refused = (result.refusals?.destinations ?? []).filter((name) => !hosts.includes(name));
  const again = { ...input, hosts: [...hosts, ...refused] };
  const asksAgain = network && result.end.kind === 'exited' && result.end.code !== 0 && refused.length > 0;
  if (!asksAgain || again.hosts.length > MAX_HOSTS) return { ...result, notes: [] };
  let next: Clearance;
  try {
    next = await context.require(actionOf(again), lineOf(input));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...result, refusals: undefined, notes: [`[It could not reach ${refused.join(', ')}. ${error.message}]`] };
  }
  const second = await run(again, next, context);
  const notes = [`[It could not reach ${refused.join(', ')}, and ran again once the user allowed that.]`];
  return {
    ...second,
    leftOut: [...result.leftOut, ...second.leftOut],
    notes: [...notes, ...harvestNotes(result), ...second.notes],
  };
}

function explain({ path, kind }: LeftOut): string {
  return `[${path} is too large to copy, so for commands it ${kind === 'build' ? 'started empty' : 'is read-only or missing'}.]`;
}
