import { countRun } from '../reports/report.js';
import type { CheckRun } from './check-history.js';
import type { ParsedCheck } from './parse-check.js';

/** How shells, interpreters and task runners say that they cannot find or run something. */
const MISSING =
  /not found|not recognized|No such file|Permission denied|Missing script|No module named|Cannot find module|Could not find|can(?:no|')t open|No rule to make target|Failed to spawn/i;
const NO_PROJECT =
  /no test specified|could not find `Cargo\.toml`|go\.mod file not found|does not contain main module|no makefile found|Could not read package\.json|no POM in this directory|MSB1003/;
/** How npm, Cargo and Go refuse a mistyped subcommand. */
const UNKNOWN_COMMAND = /^Unknown command: "|^error: no such (?:sub)?command|^go \S+: unknown command/;
const LAST_LINES = 40;

/** The line in which a check says that it could not start, if it could not. */
export function startErrorOf(
  { end, output, report }: Pick<CheckRun, 'end' | 'output' | 'report'>,
  { needs }: ParsedCheck,
): string | undefined {
  if (end.kind !== 'exited' || end.code === 0 || countRun(report) > 0) return undefined;
  const isAboutNeed = (line: string): boolean => {
    // A line starts with the name of the reporting program, and a script adds a line number.
    const words = line.replace(/^[^\s:]*[a-z]: (?:(?:line )?\d+: )?/, '').split(/[\s'"`]+/);
    return words.some((word) => needs.some((need) => `/${word.replace(/[:.,]$/, '')}`.endsWith(`/${need}`)));
  };
  const lines = output
    .split('\n')
    .slice(-LAST_LINES)
    .map((line) => line.trim());
  return lines.findLast(
    (line) =>
      !line.startsWith('>') &&
      (NO_PROJECT.test(line) || UNKNOWN_COMMAND.test(line) || (MISSING.test(line) && isAboutNeed(line))),
  );
}
