// Finds the workspace's own code that a command may run. Finding too much only costs a question. Finding too little
// would let changed code run outside the sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { commandsIn } from './shell-syntax.js';
import { importsOf, moduleAt, pythonModule, SCRIPT } from './code-imports.js';
import { fieldsOf, textsIn, type CodeReader } from './code-reader.js';

const EXECUTABLE = 0o100;
const SHELL_SCRIPT = /\.((ba|z)?sh|ps1|cmd|bat)$/i;
const FOLDER_FLAG = /^(cd|pushd|-C|--prefix|--cwd|--dir|--directory|--project|--from|--package|PYTHONPATH)$/;
const INTERPRETER = /^(node|tsx|ts-node|deno|bun|npx|python[\d.]*|ruby|perl|php|pwsh|(ba|z|da)?sh|source|\.)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|deno|npx|bunx|pnpx|turbo|nx|lerna|--run|run-[sp]|npm-run-all)$/;
const FOR_PACKAGES = /^(turbo|nx|lerna|workspaces?|-ws?|-r|-F|--workspaces?|--recursive|--filter)$/;
/** Data, binaries and installed packages count if they are named. What they load does not. */
const NOT_FOLLOWED = /\.(json|jar|wasm)$|[\\/](node_modules|\.?venv)[\\/]/;
const NOT_SOURCE = /^(\..*|node_modules|vendor|target|build|obj|venv|__pycache__)$/;
/** Programs that run recipes, and the files that hold those. */
const RECIPE_FILES = new Map([
  ['make', ['GNUmakefile', 'makefile', 'Makefile']],
  ['just', ['justfile', 'Justfile', '.justfile']],
  ['task', ['Taskfile.yml', 'Taskfile.yaml']],
  ['rake', ['Rakefile']],
]);
/** Programs that build what they run, and the files that they build it from. */
const SOURCES = new Map([
  ['go', /(?<!_test)\.go$|^go\.(mod|work)$/],
  ['cargo', /\.rs$|^Cargo\.toml$/],
  ['dotnet', /\.([cf]s|[cf]sproj|props|targets)$/],
  ...['mvn', 'mvnw', 'gradle', 'gradlew'].map((name): [string, RegExp] => [name, /\.(java|kts?|gradle)$|^pom\.xml$/]),
  ['tsc', /\.[cm]?tsx?$/],
  ['compose', /^((docker-)?compose.*\.ya?ml|Dockerfile.*)$/],
  ['docker-compose', /^((docker-)?compose.*\.ya?ml|Dockerfile.*)$/],
]);

/** Follows commands through shells, package scripts, recipes, modules and imports, within one workspace. */
export class ReachableCode {
  /** Absolute paths. */
  readonly files = new Set<string>();
  /** The package scripts and entry points that the commands use. The rest of their manifests may change freely. */
  readonly definitions = new Set<string>();
  private readonly followed = new Set<string>();

  constructor(private readonly reader: CodeReader) {}

  /** `starts` are the folders that the command may start in. */
  follow(words: string[], starts: string[]): void {
    const moved = words.filter((_, at) => FOLDER_FLAG.test(words[at - 1] ?? ''));
    const folders = [...starts];
    for (const place of moved.flatMap((word) => word.split(path.delimiter))) {
      const reached = folders.map((folder) => path.resolve(folder, place));
      folders.push(...reached.filter((folder) => !folders.includes(folder) && this.reader.isFolder(folder)));
    }

    for (const [at, word] of words.entries()) {
      const program = programIn(word);
      const rest = words.slice(at + 1);
      for (const file of this.filesNamedBy(word, words.slice(0, at), folders)) this.open(file, folders);
      if (PACKAGE_MANAGER.test(program)) this.followPackageScripts(words, rest, folders);
      for (const folder of folders) {
        this.followRecipes(program, rest, folder);
        const sources = SOURCES.get(program);
        if (sources) for (const file of this.filesBelow(folder, sources)) this.add(file);
      }
    }
  }

  private filesNamedBy(word: string, before: string[], folders: string[]): string[] {
    const places = folders.map((folder) => path.resolve(folder, word));
    const isRun = INTERPRETER.test(programIn(before.findLast((other) => !/^-|^run$/.test(other)) ?? ''));
    const roots = folders.flatMap((folder) => [folder, path.join(folder, 'src')]);
    const module = before.at(-1) === '-m' ? word : /^([\w.]+):\w+$/.exec(word)?.[1];
    const entryPointsOf = (place: string): string[] => [
      ...moduleAt(this.reader, place),
      path.join(place, '__main__.py'),
    ];
    return [
      ...places.flatMap((place) => [place, `${place}.js`]).filter((file) => this.isScript(file)),
      ...(isRun ? places.flatMap(entryPointsOf).filter(this.reader.isFile) : []),
      ...(module === undefined ? [] : pythonModule(this.reader, module, roots, ['__init__.py', '__main__.py'])),
      ...(/^[\w-]+$/.test(word) ? folders.flatMap((folder) => this.ownPrograms(word, folder)) : []),
    ];
  }

  /** A program that the project itself defines, as in `npx our-server` or `uv run our-server`. */
  private ownPrograms(name: string, folder: string): string[] {
    const { name: own, bin } = this.reader.json(path.join(folder, 'package.json'));
    const bins = textsIn(own === name ? bin : fieldsOf(bin)[name]).map((file) => path.join(folder, file));
    const links = this.reader.foldersUpFrom(folder).map((above) => path.join(above, 'node_modules/.bin', name));
    const entryPoint = new RegExp(`^["']?${name}["']? *= *["']([\\w.]+):.*`, 'm');
    const [line, module] = entryPoint.exec(this.reader.text(path.join(folder, 'pyproject.toml'))) ?? [];
    if (line !== undefined) this.definitions.add(line);
    return [
      ...[...bins, ...links].filter(this.reader.isFile).map((file) => fs.realpathSync.native(file)),
      ...(module === undefined ? [] : pythonModule(this.reader, module, [folder, path.join(folder, 'src')])),
    ];
  }

  private followPackageScripts(words: string[], names: string[], folders: string[]): void {
    const hasManifest = (folder: string): boolean =>
      ['package.json', 'deno.json'].some((name) => this.reader.isFile(path.join(folder, name)));
    const nearest = folders.flatMap((folder) => this.reader.foldersUpFrom(folder).find(hasManifest) ?? []);
    const inner = words.some((word) => FOR_PACKAGES.test(word))
      ? folders.flatMap((folder) => this.filesBelow(folder, /^package\.json$/)).map((file) => path.dirname(file))
      : [];
    for (const folder of new Set([...nearest, ...inner])) {
      const scripts = {
        start: 'node server.js',
        ...fieldsOf(this.reader.json(path.join(folder, 'deno.json')).tasks),
        ...fieldsOf(this.reader.json(path.join(folder, 'package.json')).scripts),
      };
      const requested = names.flatMap((name) => [`pre${name}`, name, `post${name}`]);
      for (const [name, script] of Object.entries(scripts).filter(([key]) => requested.includes(key))) {
        for (const line of textsIn(script)) this.followDefinition(`${name}: ${line}`, line, folder);
      }
      const npmrc = this.reader.text(path.join(folder, '.npmrc'));
      for (const line of npmrc.match(/^\s*(script-shell|node-options|.*registry)\s*=.*/gm) ?? [])
        this.followDefinition(line, line, folder);
    }
  }

  private followDefinition(definition: string, line: string, folder: string): void {
    this.definitions.add(definition);
    this.followText(line, [folder]);
  }

  /** Any change to a file of recipes counts. A script that it names counts only if a requested recipe runs it. */
  private followRecipes(program: string, args: string[], folder: string): void {
    const given = args.filter((_, at) => /^(-f|--(make|just|task)?file)$/.test(args[at - 1] ?? ''));
    const names = RECIPE_FILES.get(program);
    if (!names) return;
    const files = [...names, ...given].map((name) => path.resolve(folder, name)).filter(this.reader.isFile);
    const blocks: string[] = [];
    for (const file of files) {
      this.add(file);
      const text = this.reader.text(file);
      blocks.push(...text.split(/\n(?=[^\s#])/));
      const included = [...text.matchAll(/^[-s]?(?:include|import) +(.*)/gm)].flatMap(([, line = '']) => wordsIn(line));
      const paths = included.map((name) => path.resolve(folder, name));
      files.push(...paths.filter((other) => this.reader.isFile(other) && !files.includes(other)));
    }

    const targetsOf = (block: string): string[] => /^([^=:\n#]+):(?![:=]*=)/.exec(block)?.[1]?.split(/\s+/) ?? [];
    const rules = blocks.map(targetsOf).filter(([first]) => first !== undefined && !first.startsWith('.'));
    const isNamed = rules.flat().some((target) => args.includes(target));
    const requested = new Set([...args, 'tasks', ...(isNamed ? [] : (rules[0] ?? []))]);
    const isAlwaysNeeded = (block: string): boolean => targetsOf(block).every((target) => /[%$]|^$/.test(target));
    const visited = new Set<string>();
    for (const target of requested) {
      for (const block of blocks.filter((one) => isAlwaysNeeded(one) || targetsOf(one).includes(target))) {
        if (visited.has(block)) continue;
        visited.add(block);
        for (const word of wordsIn(block)) requested.add(word);
      }
    }
    // The recipes are followed as one text, since a variable may hold the program and a recipe its arguments.
    const recipes = [...visited]
      .join('\n')
      .replace(/^\s+[@+-]+/gm, '\t')
      .replace(/\$[({]MAKE[)}]/g, 'make');
    if (recipes !== '') this.followText(recipes, [folder]);
  }

  private followText(text: string, folders: string[]): void {
    const key = [text, ...[...new Set(folders)].sort()].join('\0');
    if (this.followed.has(key)) return;
    this.followed.add(key);
    this.follow(wordsIn(text), folders);
  }

  private open(file: string, folders: string[]): void {
    if (!this.add(file) || NOT_FOLLOWED.test(file.slice(this.reader.root.length))) return;
    const real = fs.realpathSync.native(file);
    const text = this.reader.text(file);
    const isShell =
      SHELL_SCRIPT.test(real) || (!SCRIPT.test(real) && !/^#!.*(node|python|ruby|tsx|bun|deno)/.test(text));
    if (!isShell) for (const loaded of importsOf(this.reader, real, folders)) this.open(loaded, folders);
    else if (text.startsWith('#!') || !text.slice(0, 100).includes('\ufffd'))
      this.followText(text, [...new Set([path.dirname(real), ...folders])]);
  }

  /** Returns false for a file that was added before, or that is not in the workspace. */
  private add(file: string): boolean {
    if (this.files.has(file) || !this.reader.isFile(file)) return false;
    this.files.add(file);
    return true;
  }

  private isScript(file: string): boolean {
    const stats = this.reader.stat(file);
    return stats !== undefined && stats.isFile() && (SCRIPT.test(file) || (stats.mode & EXECUTABLE) !== 0);
  }

  private filesBelow(folder: string, names: RegExp): string[] {
    return this.reader.entries(folder).flatMap((entry) => {
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) return NOT_SOURCE.test(entry.name) ? [] : this.filesBelow(file, names);
      return names.test(entry.name) && this.reader.isFile(file) ? [file] : [];
    });
  }
}

/** The words of a line, and their pieces too, since a word may be a command line, as for `sh -c`. */
export function pathLikeWordsIn(line: string): string[] {
  const text = line.replace(/\$(PWD|\{PWD\}|\(pwd\))\//g, '');
  return [...commandsIn(text).flat(), ...text.split(/[\s;&|()<>"'=]+/)];
}

/** Like `pathLikeWordsIn`, but a path that starts with any variable or substitution counts as relative. */
export function wordsIn(text: string): string[] {
  const relative = text.replace(/(\$\([^()\n]*\)|\$\{[^{}\n]*\}|\$\w+|`[^`\n]*`)"?\/|%~dp0/g, './');
  return pathLikeWordsIn(relative.replace(/\$\{\w+:?-([^{}]*)\}/g, '$1')).filter(Boolean);
}

function programIn(word: string): string {
  return path.basename(word).replace(/\.(exe|cmd)$/i, '');
}
