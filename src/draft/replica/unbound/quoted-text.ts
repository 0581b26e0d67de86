// Tells where a POSIX shell passes ~ and $HOME on as text, such as the words of a README or of a sed expression.

const HERE_DOCUMENT = String.raw`<<-? *(?<quote>['"\\]?)(?<word>\w+)['"]?(?<rest>.*\n)(?<body>[^]*?)^\t*\k<word>$`;
const QUOTED = new RegExp(String.raw`${HERE_DOCUMENT}|'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|(?<!\S)#.*`, 'gm');
const RUNS_COMMAND = /\$\(|`/;
/** None of these programs hands its text to a shell, or expands a path itself. */
const TEXT_TOOL =
  /^\s*($|\d+\s*$|(cat|tee|echo|printf|sed|grep|rg|head|tail|diff|ls|cd|mkdir|chmod|git (diff|status))(\s|$))/;

/** Whether the ~ or $HOME at `index` stays as it is written, and the command line runs nothing that could expand it later. */
export function isMereText(command: string, index: number): boolean {
  // In $'…' a backslash can escape the quote.
  if (command.includes("$'")) return false;
  let isText = false;
  for (const { 0: text, index: start, groups = {} } of command.matchAll(QUOTED)) {
    const { quote, body } = groups;
    const expands = body === undefined ? text.startsWith('"') : quote === '';
    if (expands && RUNS_COMMAND.test(text)) return false;
    const from = body === undefined ? start : start + text.indexOf('\n');
    if (index >= from && index < start + text.length) isText = !expands || command[index] === '~';
  }
  const code = command.replace(QUOTED, '$<rest>');
  return isText && code.split(/[;&|()`\n]/).every((part) => TEXT_TOOL.test(part));
}
