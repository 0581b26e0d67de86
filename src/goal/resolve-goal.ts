import type { Project } from '../exec/python/environment.js';
import { projectChecks, type CheckKind } from '../verify/project/project-checks.js';

/** The command that a goal's text names, and whether the text is unambiguous. */
export interface ParsedGoal {
  command: string;
  isCertain: boolean;
}

const RUNNER = new RegExp(
  '^(?:\\w+=\\S* )*(?:\\./\\S|\\S+/(?:bin|Scripts)/\\w|(?:npm|npx|pnpm|yarn|bun|deno|node|tsc|eslint|jest|vitest|mocha|python3?|pytest|tox|uv|poetry|mypy|' +
    'ruff|cargo|dotnet|mvn|gradle|ctest|bundle(?= exec)|rake|rspec|composer|phpunit|swift|mix|bash|sh|' +
    'go(?= (?:test|build|vet|run))|make(?= (?:check|test)\\b))(?=\\s|$))',
);
const OUTCOME =
  '(?: (?:(?:should|must|to) )?(?:pass(?:es|ing)?|succeeds?|works?|(?:(?:is|be|goes|go|are) )?(?:green|clean(?<! (?:run|cargo) clean))|exits? (?:with )?0)| ?(?:全部|都|能|要)*通过)';
/** "npm test passes", "make `npm test` pass", "npm test 通过". */
const CLAIM = new RegExp(
  `^(?:(?:[Mm]ake|[Gg]et|[Ee]nsure) (?!check\\b|test\\b)|让|使)? ?(?:\`([^\`]+)\`|([^\`]+?))${OUTCOME}[.!。]?$`,
);
const QUOTED_CLAIM = new RegExp(`\`([^\`]+)\`${OUTCOME}`, 'g');
/** Words that a sentence has and a command line does not. */
const PROSE = /\s(?:the|is|are|and|but|without|while|when|should|must|not|so)\s|[,;] /;
/** The start of prose that follows a command without punctuation. */
const TRAILING_PROSE =
  /\s(?:pass(?:es|ing)?|fail(?:s|ing)?|stops?|ha(?:s|ve)|runs|works|succeeds|goes|no|with|again|now|anymore)(?![\w./:-])|\s?\p{Script=Han}|[.!?]$(?<!\.\.\.|\s\.)/u;
const MENTION =
  /\b(?:npm|npx|pnpm|yarn|pytest|cargo|dotnet|mvn|gradle|go test|jest|vitest|mocha|tsc|eslint) (?!(?:tests|errors?|suite|config)(?:\s|$))/;

const KIND_KEYWORDS: [RegExp, CheckKind][] = [
  [/\btype(s|check| errors?| checks?)\b|类型/i, 'types'],
  [/\blint(er|s|ing)?\b/i, 'lint'],
  [/\btests?\b|测试/i, 'test'],
  [/\b(builds?|compiles?)\b|构建|编译/i, 'build'],
];

/** The command that the goal's text says must pass, or else the project's check of the kind that it asks for. */
export function resolveGoal(text: string, cwd: string): Promise<string | undefined> {
  return Promise.resolve().then(() => parseGoal(text, { cwd })?.command);
}

export function parseGoal(text: string, project: Project): ParsedGoal | undefined {
  const whole = text.trim();
  const clauses = whole.split(new RegExp(`(?<=${OUTCOME}),? and `)).map(commandIn);
  if (clauses.every((command) => command !== undefined)) return { command: allOf(clauses), isCertain: true };

  const quoted = [...whole.matchAll(QUOTED_CLAIM)].map(([, command = '']) => command);
  if (quoted.length > 0) return { command: allOf(quoted), isCertain: false };
  // A command in the middle of a sentence is a guess, both in where it starts and in where it ends.
  const sentence = RUNNER.test(whole) ? whole : whole.slice(MENTION.exec(whole)?.index ?? whole.length);
  const [clause = ''] = sentence.split(new RegExp(`\\n|${PROSE.source}`));
  const guess = commandIn(clause.slice(0, TRAILING_PROSE.exec(masked(clause))?.index));
  if (guess) return { command: guess, isCertain: false };

  const kinds = KIND_KEYWORDS.filter(([pattern]) => pattern.test(whole)).map(([, kind]) => kind);
  const command = projectChecks(project).find(({ kind }) => kind === kinds[0])?.command;
  return command === undefined ? undefined : { command, isCertain: kinds.length === 1 && !whole.includes('`') };
}

/** The command of a clause that is nothing but a command, or a claim that one passes. */
function commandIn(clause: string): string | undefined {
  const [, quoted, plain = clause] = CLAIM.exec(clause) ?? /^`([^`]+)`$/.exec(clause) ?? [];
  const isCommand =
    RUNNER.test(plain) && !PROSE.test(masked(plain)) && !TRAILING_PROSE.test(masked(plain)) && !/[`\n]/.test(plain);
  return quoted ?? (isCommand ? plain.trim() : undefined);
}

/** Blanks out quoted text, and keeps the length. */
function masked(text: string): string {
  return text.replace(/"[^"]*"|'[^']*'/g, (inQuotes) => '_'.repeat(inQuotes.length));
}

function allOf(commands: string[]): string {
  return commands
    .map((command) => (commands.length > 1 && /[;|&#]/.test(command) ? `(${command})` : command))
    .join(' && ');
}
