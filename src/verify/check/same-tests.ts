// Whether one check does all that another does.
import path from 'node:path';
import { isBelow } from '../../draft/files/paths.js';
import { ownFilesIn } from '../../draft/files/project-text.js';
import { anyOf } from '../honesty/paths.js';
import { parseCheck, isRunner, type ParsedCheck } from './parse-check.js';

type Invocation = ParsedCheck['invocations'][number];

/** Options that select no tests. Any other option may, so it is accepted only if the project's own check has it too. */
const HARMLESS_FLAG = anyOf(
  /^(?:run|--|-[qvsxiB]+|-r[a-zA-Z]+|--no-(?!run$)[\w-]+|--(?:watch|watchAll|coverage)=false)$/,
  /^--?(?:run|quiet|silent|verbose|nologo|colors?|nocapture|disable-warnings|batch-mode|ci|locked|offline|release)$/,
  /^--?(?:coverage|cover|cov|race|bail|exitfirst|exit|forceExit|detectOpenHandles|runInBand|passWithNoTests)$/,
  /^--(?:workspace|all|all-features|all-targets|recursive)$/,
);
const HARMLESS_WITH_VALUE = anyOf(
  /^(?:-R|--(?:tb|(?:test-)?reporters?|color|console|verbosity|durations|cov|cov-report))$/,
  /^(?:-[nj]|--?(?:max-?[wW]orkers|test-threads|maxfail|(?:test-?)?[tT]imeout|count))$/,
);
/** These runners find all of a project's tests without being given a path. */
const FINDS_TESTS = /^(?:pytest|jest|vitest|node|tsx)$/;
const TEST_FILE = /(?:^|\/)test_[^/]*\.py$|[._-](?:test|spec)\.\w+$/;

export function runsTestsOf(check: string, other: string, root: string): boolean {
  const others = parseCheck(other, root).invocations;
  const runners = others.filter(({ words }) => isRunner(words));
  return runsEach(runners.length > 0 ? runners : others, parseCheck(check, root));
}

/** Whether `check` runs every command of `other`, including its linters and builds. */
export function runsAllOf(check: string, other: string, root: string): boolean {
  const others = parseCheck(other, root).invocations;
  return others.length > 0 && runsEach(others, parseCheck(check, root));
}

function runsEach(wanted: Invocation[], { invocations }: ParsedCheck): boolean {
  return wanted.every((one) => invocations.some((invocation) => covers(invocation, one)));
}

function covers(invocation: Invocation, wanted: Invocation): boolean {
  const [program, wantedProgram] = [invocation, wanted].map(({ words }) => path.posix.basename(words[0] ?? ''));
  if (program !== wantedProgram || invocation.folder !== wanted.folder) return false;
  if (isRunner(wanted.words) && !isRunner(invocation.words)) return false;
  const args = selectionOf(invocation);
  const wantedArgs = selectionOf(wanted);
  const isNeeded = (word: string): boolean =>
    isRunner(wanted.words)
      ? !FINDS_TESTS.test(program ?? '') && /^[^-]*(?:\*|\.\.\.)/.test(word)
      : !word.startsWith('-');
  return (
    args.every((word) => wantedArgs.includes(word) || holdsAllTests(word, invocation.folder)) &&
    wantedArgs.filter(isNeeded).every((word) => args.includes(word))
  );
}

/** The arguments that may select tests. */
function selectionOf({ words }: Invocation): string[] {
  const isValue = (at: number): boolean => HARMLESS_WITH_VALUE.test(words[at - 1] ?? '') && words[at - 1] !== '--cov';
  return words
    .filter((word, at) => at > 0 && !isValue(at))
    .filter((word) => !HARMLESS_FLAG.test(word) && !HARMLESS_WITH_VALUE.test(word.replace(/=.*/, '')))
    .map((word) => word.replace(/(?<=.)\/$/, ''));
}

function holdsAllTests(word: string, root: string): boolean {
  if (!/^(?:tests?|specs?)$/.test(word)) return word === '.';
  return [...ownFilesIn(root)].every((file) => !TEST_FILE.test(file) || isBelow(word, file));
}
