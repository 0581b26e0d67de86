// What a check is made of, as far as its command line and the user's own scripts show.
import path from 'node:path';
import { pathWithin } from '../../draft/files/paths.js';
import { textAt } from '../../draft/files/project-text.js';
import { commandsIn } from '../../exec/shell-syntax.js';
import { lineGivenToNpm, PACKAGE_MANAGER, passedOnBy, scriptsRunBy } from './scripts.js';

export interface ParsedCheck {
  /** The commands that do the work, once recipes, package scripts and shell scripts are opened. Each starts with its program. */
  commands: string[][];
  /** Each command with its folder, and with the arguments passed on to its script, as by `npm test -- a.js`. */
  invocations: { words: string[]; folder: string }[];
  /** The project's files that run or configure the check. The product under test is not among them. */
  files: string[];
  /** The programs, modules, scripts and targets without which the check cannot start. */
  needs: string[];
}

const MAX_COMMANDS = 200;
const WRAPPER =
  /^(?:npx|bunx|env|cross-env|time|exec|c8|nyc|xvfb-run|(?:uv|poetry|pipenv|pdm|hatch) run|(?:npm|pnpm|bundle) exec)(?: |$)/;
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|pwsh|(?:ba|z|da)?sh|source|\.)$/;
const CONFIG_FLAG = /^(?:-[rcp]|--(?:require|import|loader|config(?:-file)?|project|rcfile|env-file|test-reporter))$/;
const EXCLUDING_FLAG = /^--.*(?:ignore|exclude|deselect|skip)/i;
const PRODUCT = /^(?:src|lib|app|bin|cmd|pkg|dist)\/|^(?:app|main|index|cli|server|manage|__main__)\.\w+$/;
const CHECKER = /test|check|verify|validate|lint|spec|assert|smoke|\bci\b/i;
const STATIC_TOOL =
  /^(?:eslint|xo|standard|oxlint|tsc|vue-tsc|prettier|biome|stylelint|ruff|mypy|pyright|flake8|pylint|black|cargo (?:check|clippy|build|fmt)|go (?:vet|build)|dotnet build|cd|echo)(?: |$)/;
const TEST_RUNNER =
  /^(?:_?mocha|jest|vitest|tape?|pytest|unittest|rspec|phpunit|ctest|(?:react-scripts|playwright|cargo|go|bun|deno|dotnet) test)(?: |$)/;

export function parseCheck(line: string, root: string): ParsedCheck {
  const parsedCheck: ParsedCheck = { commands: [], invocations: [], files: [], needs: [] };
  const opened = new Set<string>();
  const open = (text: string, start: string, passedOn: string[] = []): void => {
    // A script that calls itself passes on the same words each time.
    const key = [start, text, ...new Set(passedOn)].join('\0');
    if (opened.has(key) || parsedCheck.commands.length > MAX_COMMANDS) return;
    opened.add(key);
    let folder = start;
    for (const written of commandsIn(text)) {
      const words = unwrapped(written);
      const [program = '', ...args] = words;
      if (program === 'cd') folder = path.resolve(folder, args[0] ?? '');
      const scripts = scriptsRunBy(words, folder);
      if (written[0] !== undefined && written[0] !== program) parsedCheck.needs.push(path.posix.basename(written[0]));
      for (const script of scripts) open(script.text, script.folder, [...passedOn, ...passedOnBy(words)]);
      if (scripts.length === 0 && program) {
        parsedCheck.commands.push(words);
        parsedCheck.invocations.push({ words: [...words, ...passedOn], folder });
      }

      const inProject = (word: string): string[] => [pathWithin(root, path.resolve(folder, word)) ?? []].flat();
      const script = scriptOf(words);
      // `node src/app.js` runs the product itself, which the task may change or create.
      const own = inProject(script ?? '').filter(
        (file) => file && (CHECKER.test(path.posix.basename(file)) || !isProductPath(file)),
      );
      parsedCheck.files.push(...own, ...configsOf(args).flatMap(inProject));
      parsedCheck.needs.push(...own.map((file) => path.posix.basename(file)), ...(script === program ? [] : [program]));
      if (PACKAGE_MANAGER.test(program) || program === 'make') parsedCheck.needs.push(...args);
      for (const file of own.filter((name) => /\.(ba)?sh$/.test(name))) open(textAt(root, file), folder);
    }
  };
  open(line, root);
  return parsedCheck;
}

export function isProductPath(file: string): boolean {
  return PRODUCT.test(file);
}

/** Whether the check only reads code, as a linter or a compiler does. To such a check, tests are ordinary code. */
export function isStatic({ commands }: Pick<ParsedCheck, 'commands'>): boolean {
  return commands.length > 0 && commands.every((words) => STATIC_TOOL.test(words.join(' ')));
}

/** The commands that start a test runner whose report Tiller can read. */
export function runnersIn({ commands }: ParsedCheck): string[][] {
  return commands.filter(isRunner);
}

export function isRunner([program = '', ...args]: string[]): boolean {
  return (
    TEST_RUNNER.test([path.posix.basename(program), ...args].join(' ')) ||
    (/^(node|tsx)$/.test(program) && args.includes('--test'))
  );
}

/** The project's paths that the check gives to a test runner or an interpreter, other than to leave them out. */
export function filesRunByName({ invocations }: ParsedCheck, root: string): Set<string> {
  const named = invocations
    .filter(({ words }) => isRunner(words) || INTERPRETER.test(path.basename(words[0] ?? '')))
    .flatMap(({ words, folder }) => {
      // Such a flag can take several paths.
      const end = words.findIndex((word) => EXCLUDING_FLAG.test(word));
      return words
        .slice(1, end < 0 ? undefined : end)
        .flatMap((word) => pathWithin(root, path.resolve(folder, word)) ?? []);
    });
  return new Set(named);
}

/** Strips wrappers such as `npx` and `uv run`. A Python module counts as a program. */
function unwrapped(words: string[]): string[] {
  if (lineGivenToNpm(words) !== undefined) return words;
  const wrapper = WRAPPER.exec(words.join(' '))?.[0].trim();
  if (!wrapper) {
    const module = /^\S*python[\d.]*(?: -[A-Za-z]\S*| (?<=-[WX] )\S+)*? -m /.exec(words.join(' '))?.[0].trim();
    return module ? words.slice(module.split(' ').length) : words;
  }
  const rest = words.slice(wrapper.split(' ').length);
  const start = rest.findIndex((word) => !/^-|^\w+=/.test(word));
  return start < 0 ? [] : unwrapped(rest.slice(start));
}

function scriptOf([program = '', ...args]: string[]): string | undefined {
  if (!INTERPRETER.test(path.basename(program))) return program.includes('/') ? program : undefined;
  if (args.some((word) => /^(-[ecp]|--eval)$/.test(word))) return undefined;
  return args.find((word, index) => /^[^-].*[./]/.test(word) && !CONFIG_FLAG.test(args[index - 1] ?? ''));
}

function configsOf(args: string[]): string[] {
  const words = args.flatMap((word) => (word.startsWith('--') ? word.split('=', 2) : word));
  return words.filter((_, index) => CONFIG_FLAG.test(words[index - 1] ?? ''));
}
