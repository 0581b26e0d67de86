// Runs command lines in PowerShell. Versions 5.1 and 7 get the same script, so that running it in one tests it for both.
import type { Shell } from '../types.js';
import { statementsOf, type Statement } from './powershell-syntax.js';

const FLAGS = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command'];

/**
 * Left to itself, PowerShell writes in the console's code page, draws progress bars, and turns every exit code into 0
 * or 1. In 5.1, a program's redirected stderr also becomes an error, which makes `$?` false though the program passed.
 */
const OPENING = `$ProgressPreference = 'SilentlyContinue'
$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new()
function Reset-TillerStatus { $global:LASTEXITCODE = 0; $Error.Clear() }
function Get-TillerStatus($isOk) {
  if ($global:LASTEXITCODE) { return $global:LASTEXITCODE }
  $ids = @($Error | ForEach-Object { $_.FullyQualifiedErrorId } | Where-Object { $_ -notlike 'NativeCommandError*' })
  if ($ids -contains 'CommandNotFoundException') { 127 } elseif ($isOk -or $ids.Count -eq 0) { 0 } else { 1 }
}`;
/** `exit` would drop a table that PowerShell is still laying out. */
const CLOSING = '$Host.SetShouldExit($tillerStatus)';
const READ_STATUS = '$tillerStatus = Get-TillerStatus $?';
/** To PowerShell, a quoted program with arguments is a string with a syntax error. */
const QUOTED_PROGRAM = /^(?:'(?:[^']|'')*'|"[^"]*")[ \t]+(?:-m |--|[\w'"./\\])/;

export function powerShell(program: string, name: string): Shell {
  return {
    name,
    syntax: 'powershell',
    quote,
    print: (text) => `Write-Output '' ${quote(text)}`,
    launch: (line, { env }) => ({
      argv: [program, ...FLAGS, `${OPENING}\n${scriptOf(line)}\n${CLOSING}`],
      env,
    }),
  };
}

/** PowerShell drops a bare `--`, and splits an option at a dot or a colon. It takes curly quotes for straight ones. */
function quote(word: string): string {
  return /^(?:--?\w[\w=/-]*|[\w./][\w./:=-]*)$/.test(word) ? word : `'${word.replace(/['‘-‛]/g, '$&$&')}'`;
}

/** A script without `&&` and `||`, which 5.1 cannot parse. It leaves its exit code in `$tillerStatus`. */
function scriptOf(line: string): string {
  const statements = statementsOf(line);
  const isChain = ({ parts }: Statement): boolean => parts.length > 1 || groupIn(parts[0]?.text ?? '') !== undefined;
  const script = statements.map((statement) => {
    const text = isChain(statement) ? chainOf(statement) : called(statement.parts[0]?.text ?? '');
    return text + statement.end;
  });
  const last = statements.findLast(({ parts }) => !/^\s*(#.*)?$/.test(parts[0]?.text ?? ''));
  return `${script.join('')}\n${last && isChain(last) ? '' : READ_STATUS}`;
}

function chainOf({ parts }: Statement): string {
  const steps = parts.map(({ operator, text }) => {
    const group = groupIn(text);
    const step =
      group === undefined
        ? `Reset-TillerStatus\n${called(text)}\n${READ_STATUS}`
        : `Reset-TillerStatus; Push-Location\n${scriptOf(group)}\nPop-Location`;
    return operator ? `if ($tillerStatus ${operator === '&&' ? '-eq' : '-ne'} 0) {\n${step}\n}` : step;
  });
  return steps.join('\n');
}

/** What stands in the parentheses of a text such as `(cd app && npm test)`, which PowerShell would read as a value. */
function groupIn(text: string): string | undefined {
  const inner = /^\s*\(([^]*)\)\s*$/.exec(text)?.[1];
  const statements = inner === undefined ? [] : statementsOf(inner);
  const isBalanced = statements.every(({ isClosed }) => isClosed);
  return isBalanced && statements.flatMap(({ parts }) => parts).length > 1 ? inner : undefined;
}

function called(text: string): string {
  return QUOTED_PROGRAM.test(text.trimStart()) ? `& ${text.trimStart()}` : text;
}
