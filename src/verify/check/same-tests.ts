// Whether one check runs all the tests that another does.
import path from 'node:path';
import { ownFilesIn } from '../../draft/project-text.js';
import { isBelow } from '../../draft/paths.js';
import { anatomyOf, isRunner, type Anatomy } from './anatomy.js';

type Invocation = Anatomy['invocations'][number];

/** Options that select no tests. Any other may, so it counts unless the project's own check has it too. */
const HARMLESS_FLAG =
  /^(?:-[qvsx]+|-r[a-zA-Z]+|--?(?:run|quiet|silent|verbose|bail|ci|no-color|colors?|coverage|cov|exit|exitfirst|runInBand|race|cover|nocapture|no-fail-fast|workspace|all|all-features|locked|offline|recursive|no-header|disable-warnings|watch(?:All)?=false))$|^(?:run|--)$/;
const HARMLESS_WITH_VALUE =
  /^(?:-[njR]|--?(?:tb|(?:test-)?reporters?|max-?[wW]orkers|maxfail|(?:test-?)?[tT]imeout|count|cov|cov-report|color|durations))$/;
/** They find all of a project's tests without being told where those are. */
const FINDS_TESTS = /^(?:pytest|jest|vitest|node|tsx)$/;
const TEST_FILE = /(?:^|\/)test_[^/]*\.py$|[._-](?:test|spec)\.\w+$/;

export function runsTestsOf(check: string, other: string, root: string): boolean {
  const { invocations } = anatomyOf(check, root);
  const others = anatomyOf(other, root).invocations;
  const runners = others.filter(({ words }) => isRunner(words));
  return (runners.length > 0 ? runners : others).every((wanted) =>
    invocations.some((invocation) => covers(invocation, wanted)),
  );
}

function covers(invocation: Invocation, wanted: Invocation): boolean {
  const [program, wantedProgram] = [invocation, wanted].map(({ words }) => path.posix.basename(words[0] ?? ''));
  if (program !== wantedProgram || invocation.folder !== wanted.folder) return false;
  if (isRunner(wanted.words) && !isRunner(invocation.words)) return false;
  const [args, wantedArgs] = [selectionOf(invocation), selectionOf(wanted)];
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
