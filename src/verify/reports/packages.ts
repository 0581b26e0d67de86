// Takes the output of a monorepo's task runner apart, into what each package printed.
import { groupBy } from '../../base/group-by.js';

export interface PackageOutput {
  text: string;
  package?: string | undefined;
  /** Whether the task runner named the package. npm's echo of a script is there for a single project too. */
  isLabelled?: boolean | undefined;
}

/** What a task runner puts before each line, with the package as its group. */
const PREFIXES = [
  // concurrently, and yarn workspaces foreach
  /^\[([^\]]{1,100}?) *\]:?(?: |$)/,
  // docker compose
  /^([\w.-]{1,100}) +\|(?: |$)/,
  // pnpm -r, and bun --filter
  /^([\w@./\\…-]{1,200} [\w:.-]{1,100}):(?: |$)/,
  // turbo, and nx or lerna when they stream. A file and its line are no package.
  /^([\w@./#:-]{1,200})(?<!:\d+):(?: |$)/,
];
/** What nx prints above a package's whole output, and what turbo does in GitHub Actions. */
const HEADING = /^(?:::group::\S* ?)?> nx run (\S+).*$|^(?:::group::)?(\S+:\S+)(?=\ncache (?:hit|miss|bypass))/gm;
const AFTER_PACKAGES = /^(?: NX {2}|::endgroup::| Tasks: )/m;
const NPM_ECHO = /^> (@?[^\s@]+)@\S+ \S.*$/gm;
const MAX_NESTING = 3;

/** Much ordinary output looks like a prefix, so it counts as one only if `hasTests` finds a report behind it. */
export function byPackage(text: string, hasTests: (text: string) => boolean, depth = 1): PackageOutput[] {
  const lines = text.split('\n').map((line) => ({ line, ...prefixOf(line) }));
  const packages = new Map<string | undefined, PackageOutput[]>();
  for (const [label, labelled] of groupBy(lines, (line) => line.label)) {
    const own = labelled.map(({ rest }) => rest);
    if (own.length < 2) continue;
    const inner = depth < MAX_NESTING ? byPackage(`${own.join('\n')}\n`, hasTests, depth + 1) : [];
    const outputs = inner
      .filter((output) => hasTests(output.text))
      .map((output) => ({
        text: output.text,
        package: output.isLabelled ? `${label} › ${output.package ?? ''}` : label,
        isLabelled: true,
      }));
    if (outputs.length > 0) packages.set(label, outputs);
  }
  const unprefixed = lines.filter(({ label }) => !packages.has(label)).map(({ line }) => line);
  return [...byHeading(unprefixed.join('\n')), ...[...packages.values()].flat()];
}

/**
 * If turbo kept the output of some test tasks back, the tasks whose output it showed. A project can tell it to show
 * only new or only failing runs, and no variable overrides that.
 */
export function tasksShownByTurbo(text: string): string[] | undefined {
  const total = /^ Tasks: +\d+ successful, (\d+) total$/m.exec(text)?.[1];
  if (total === undefined || !/• Running .*(?:test|spec|e2e).* in \d+ packages?$/m.test(text)) return undefined;
  const shown = [...text.matchAll(/^(?:(?:::group::)?(\S+?)(?:: |\n))?cache (?:miss|bypass|hit, replaying)/gm)]
    .map(([, task = '']) => task)
    .filter((task) => !isTerseGo(task));
  return shown.length < Number(total) ? shown : undefined;

  /** turbo does not pass GOFLAGS on, and without -v Go says nothing of the tests that pass. */
  function isTerseGo(task: string): boolean {
    return text.includes(`\n${task}: ok  \t`) && !text.includes(`\n${task}: === RUN`);
  }
}

/** The line itself, and what remains after each possible task runner prefix is removed. */
export function behindPrefixes(line: string, depth = 1): string[] {
  const { label, rest } = prefixOf(line);
  return label === undefined || depth > MAX_NESTING ? [line] : [line, ...behindPrefixes(rest, depth + 1)];
}

function prefixOf(line: string): { label?: string | undefined; rest: string } {
  for (const pattern of PREFIXES) {
    const match = pattern.exec(line);
    if (match) return { label: match[1], rest: line.slice(match[0].length) };
  }
  return { rest: line };
}

function byHeading(text: string): PackageOutput[] {
  const headings = [...text.matchAll(HEADING)];
  if (headings.length === 0) return byNpmEcho(text);
  let outside = text.slice(0, headings[0]?.index);
  const outputs = headings.map((heading, index) => {
    const section = text.slice(heading.index, headings[index + 1]?.index);
    const own = section.split(AFTER_PACKAGES, 1)[0] ?? '';
    outside += section.slice(own.length);
    return { text: own, package: heading[1] ?? heading[2], isLabelled: true };
  });
  return [{ text: outside }, ...outputs];
}

/** npm runs its workspaces one after another. */
function byNpmEcho(text: string): PackageOutput[] {
  const echoes = [...text.matchAll(NPM_ECHO)];
  if (new Set(echoes.map(([, name]) => name)).size < 2) return [{ text }];
  return [
    { text: text.slice(0, echoes[0]?.index) },
    ...echoes.map((echo, index) => ({ text: text.slice(echo.index, echoes[index + 1]?.index), package: echo[1] })),
  ];
}
