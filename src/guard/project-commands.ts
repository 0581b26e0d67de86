// Without a sandbox, one yes can cover the commands that test, build and lint the project.
import type { CommandLine } from './command-line.js';

/** Read from the user's files, so the draft cannot add one. */
export interface ProjectCommands {
  /** As the card lists them. */
  shown: string[];
  /** These and their other spellings, as unquoted words. Each may be followed by arguments. */
  starts: string[];
}

/** These only change the folder within the project, or cut the output down. None names a file to read. */
const HARMLESS =
  /^(?:cd (?:\.\/)?\w[\w-]*(?:[./][\w@-]+)*\/?|exit|(?:head|tail)(?: -n)?(?: -?\d+)?|grep(?: -[EFiv]+| -[ABC] ?\d+)* [^\s-]\S*)$/;
/** Arguments that have a tool run a line of its own, or work on something outside the project. */
const LEAVES_PROJECT =
  /(?:^|[\s=])(?:[/\\~$]|\w:[/\\]|\.\.(?:[/\\\s]|$))|[/\\]\.\.|\s--?(?:exec|eval|script-shell|node-options)\b/;
/** For these programs, a further word is one more task, such as `deploy`. */
const TAKES_TASKS = /^(?:make|\S*mvnw?|\S*gradlew?)(?:\.\w+)? /;

/** Whether a line does nothing but run the project's own commands. */
export function runsOnlyProjectCommands({ written, isPlain }: CommandLine, { starts }: ProjectCommands): boolean {
  const isOwn = (command: string): boolean =>
    starts.some(
      (start) =>
        command === start || (command.startsWith(`${start} `) && mayFollow(start, command.slice(start.length))),
    );
  return isPlain && written.some(isOwn) && written.every((command) => isOwn(command) || HARMLESS.test(command));
}

function mayFollow(start: string, rest: string): boolean {
  return !LEAVES_PROJECT.test(rest) && !(TAKES_TASKS.test(start) && /(?<! --tests) [^-]/.test(rest));
}
