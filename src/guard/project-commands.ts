// Without a sandbox, one yes can cover the commands that test, build and lint the project.
import type { CommandLine } from './command-line.js';

/** Read from the user's files, so the draft cannot add one. */
export interface ProjectCommand {
  /** As the card lists it. */
  command: string;
  /** It and its other spellings, as unquoted words. Options may follow each. */
  starts: string[];
  /** Whether other words may follow too. To a program such as make, a further word is one more task. */
  takesOperands: boolean;
}

/** These only change the folder, print a word, or cut the output down. */
const HARMLESS = [
  /^(?:cd|Set-Location -ErrorAction Stop -LiteralPath) [^\s-]\S*$|^exit$/,
  /^(?:true|echo(?: [\w =:.-]*)?)$/,
  /^(?:head|tail)(?: -n)?(?: -?\d+)?$|^Select-Object -(?:First|Last) \d+$/,
  /^(?:grep(?: -[EFiv]+| -[ABC] ?\d+)*|Select-String) [^\s-]\S*$/,
];
/** Arguments that have a tool run a line of its own, or work on something outside the project. */
const LEAVES_PROJECT =
  /(?:\s(?:-\w)?|=)(?:[/\\~$]|\w:[/\\]|\.\.(?:[/\\\s]|$))|[/\\]\.\.|\s--?(?:exec|eval|script-shell|node-options)\b/;

/** Whether a line does nothing but run these commands. */
export function runsOnly({ written, isPlain }: CommandLine, commands: ProjectCommand[]): boolean {
  const isOwn = (text: string): boolean =>
    commands.some((command) => isSpellingOf(command, text.replace(/^timeout \d+[sm]? /, '')));
  const isHarmless = (text: string): boolean => HARMLESS.some((form) => form.test(text)) && !LEAVES_PROJECT.test(text);
  return isPlain && written.some(isOwn) && written.every((text) => isOwn(text) || isHarmless(text));
}

function isSpellingOf({ starts, takesOperands }: ProjectCommand, text: string): boolean {
  return starts.some((start) => {
    if (!`${text} `.startsWith(`${start} `)) return false;
    const rest = text.slice(start.length);
    return !LEAVES_PROJECT.test(rest) && (takesOperands || !/(?<! --tests) [^-]/.test(rest));
  });
}
