import { projectChecks, type CheckKind } from './project-checks.js';

const RUNNERS =
  'npm|npx|pnpm|yarn|bun|deno|node|tsc|eslint|jest|vitest|mocha|python3?|pytest|tox|uv|poetry|mypy|ruff|cargo|dotnet|mvn|gradle|' +
  'ctest|bundle|rake|rspec|composer|phpunit|swift|mix|bash|sh|go(?= (?:test|build|vet|run))|make(?= (?:check|test|all)\\b)';
const COMMAND = `(?:(?:${RUNNERS})(?=\\s|$)|\\./\\S)`;

const QUOTED = /`([^`]+)`/g;
const LOOKS_LIKE_COMMAND = new RegExp(`^(?:\\w+=\\S* )*${COMMAND}`);
const OUTCOME =
  '(?:(?:should|must|to) )?(?:pass(?:es|ing)?|succeeds?|works?|(?:is|be|goes|go|are) (?:green|clean)|green|exits? (?:with )?0)';
/** "npm test passes", "make npm test pass", "npm test 通过", or the command alone. */
const SENTENCE = new RegExp(
  `^(?:(?:[Mm]ake|[Gg]et|[Ee]nsure|让|使) ?)?(${COMMAND}.*?)(?: ${OUTCOME}(?:[.,;:!]?(?: .*)?)| ?通过.*)?$`,
);
const QUOTED_WITH_OUTCOME = new RegExp(`^(?:(?:[Mm]ake|[Gg]et|[Ee]nsure) )?\`([^\`]+)\`(?: ${OUTCOME}\\b| ?通过|$)`);

const WISHES: [RegExp, CheckKind][] = [
  [/\btype(s|check| errors?| checks?)\b|类型/i, 'types'],
  [/\blint(er|s|ing)?\b/i, 'lint'],
  [/\btests?\b|测试/i, 'test'],
  [/\b(builds?|compiles?)\b|构建|编译/i, 'build'],
];

/** The command that decides a goal: one named in its text, else the project's own for what the text asks. */
export async function resolveGoal(text: string, cwd: string): Promise<string | undefined> {
  const firstLine = text.trim().split('\n')[0]?.trim() ?? '';
  const quoted = [...text.matchAll(QUOTED)].map((match) => match[1] ?? '');
  const named =
    quoted.find((span) => LOOKS_LIKE_COMMAND.test(span)) ??
    QUOTED_WITH_OUTCOME.exec(firstLine)?.[1] ??
    SENTENCE.exec(firstLine)?.[1];
  if (named) return named.trim();

  const kind = WISHES.find(([pattern]) => pattern.test(text))?.[1];
  return (await projectChecks(cwd)).find((check) => check.kind === kind)?.command;
}
