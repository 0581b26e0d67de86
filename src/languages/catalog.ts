// Which language server belongs to a file, and where it is installed. Tiller bundles none.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { orUndefined } from '../base/errors.js';
import { ancestorsOf, pathWithin } from '../draft/files/paths.js';
import type { PythonEnvironment } from '../exec/python/environment.js';
import { platform } from '../platform/platform.js';
import { isFile } from '../platform/search-path.js';
import type { Argv } from '../platform/types.js';

export const customServerSchema = z.strictObject({
  /** The program, and the arguments that make it speak the Language Server Protocol on its standard streams. */
  command: z.tuple([z.string().min(1)], z.string()),
  extensions: z.array(z.string().overwrite((text) => text.replace(/^\*?\./, '').toLowerCase())).min(1),
  /** Default: the file's extension. */
  languageId: z.string().optional(),
});

export interface LanguageSettings {
  /** More servers by name, which go before the built-in ones. False turns a built-in server off. */
  languageServers?: Record<string, z.input<typeof customServerSchema> | false> | undefined;
  /** How long a task waits at its end for a language server. One that takes three times as long is ended. Default: 60 s. */
  languageServerTimeoutMs?: number | undefined;
  /** A server that has had no work for this long is stopped. Default: 10 minutes. */
  languageServerIdleMs?: number | undefined;
}

/** Where to look for a server, for one file. */
export interface Search {
  /** The folders that hold the workspace's files: the replica, which has the model's installs, and the user's own. */
  roots: string[];
  file: string;
  python: PythonEnvironment | undefined;
}

export interface Installation {
  /** A program of the project's has a path from the workspace, so that the replica's copy runs. */
  argv: Argv;
  protocol?: 'tsserver';
}

export interface ServerKind {
  name: string;
  /** The protocol's name of the language, by a file's extension. */
  languages: Record<string, string>;
  find(search: Search): Installation | undefined;
  /** The server starts in the outermost folder above a file that has this file. Default: the workspace. */
  rootMarker?: string;
  /** The program may be a stub of a version manager's. It counts as installed if it succeeds with these arguments. */
  probe?: string[];
  /** Sent when the server starts, and by section when it asks for its configuration. */
  settings?: (python: string | undefined) => Record<string, unknown>;
  /** For a server that is slow to open a file: the most files that it is shown at once. */
  maxFiles?: number;
  /** What an import names. With 'folders', the files of one folder use each other without any. Default: paths or modules. */
  imports?: 'paths' | 'folders';
  /** What stands in for an added file, to see the project without it. Default: no text. */
  emptied?: (text: string) => string;
  /** It can begin a report of progress that it never ends, and answers in full without being waited for. */
  leavesProgressOpen?: true;
  /** Its rename leaves out the files that the project's settings do not include, although its references have them. */
  renamesOnlyIncluded?: true;
  isCustom?: true;
}

const BUILT_IN: ServerKind[] = [
  {
    name: 'typescript',
    languages: {
      ...named('typescript', 'ts mts cts'),
      ...named('javascript', 'js mjs cjs'),
      tsx: 'typescriptreact',
      jsx: 'javascriptreact',
      json: 'json',
    },
    find: findTypeScript,
    imports: 'paths',
  },
  {
    name: 'pyright',
    languages: named('python', 'py pyi'),
    find: (search) =>
      installed(['pyright-langserver', '--stdio'], search) ?? installed(['basedpyright-langserver', '--stdio'], search),
    settings: (pythonPath) => ({ python: { pythonPath } }),
    leavesProgressOpen: true,
    renamesOnlyIncluded: true,
  },
  {
    name: 'rust-analyzer',
    languages: named('rust', 'rs'),
    find: (search) => installed(['rust-analyzer'], search),
    rootMarker: 'Cargo.toml',
    probe: ['--version'],
    // `cargo check` reads the disk, so its errors could not be told from the old ones.
    settings: () => ({ checkOnSave: false, cachePriming: { enable: false } }),
  },
  {
    name: 'gopls',
    languages: named('go', 'go'),
    find: (search) => installed(['gopls'], search),
    rootMarker: 'go.mod',
    probe: ['version'],
    settings: () => ({ pullDiagnostics: true, diagnosticsDelay: '0s' }),
    imports: 'folders',
    emptied: (text) => /^package \w+/m.exec(text)?.[0] ?? '',
  },
  {
    name: 'clangd',
    languages: { ...named('c', 'c h'), ...named('cpp', 'cc cpp cxx hh hpp hxx') },
    // Without the compiler's flags, clangd would miss every header.
    find: (search) => {
      const lists = ['compile_commands.json', 'build/compile_commands.json', 'compile_flags.txt'];
      const hasFlags = lists.some((list) => nearest(list, search) !== undefined);
      return hasFlags ? installed(['clangd', '--use-dirty-headers', '--log=error'], search) : undefined;
    },
    probe: ['--version'],
    imports: 'paths',
    maxFiles: 20,
  },
];

/** The kinds of server that the settings leave on, and a sentence for each setting that is not valid. */
export function serverKinds({ languageServers = {} }: LanguageSettings): { kinds: ServerKind[]; errors: string[] } {
  const kinds: ServerKind[] = [];
  const errors: string[] = [];
  for (const [name, given] of Object.entries(languageServers)) {
    if (given === false) continue;
    const { data, error } = customServerSchema.safeParse(given);
    if (data) kinds.push(customKind(name, data));
    else errors.push(`languageServers.${name}: ${z.prettifyError(error).replace(/\s+/g, ' ')}`);
  }
  return { kinds: [...kinds, ...BUILT_IN.filter(({ name }) => !(name in languageServers))], errors };
}

export function languageOf({ languages }: ServerKind, file: string): string | undefined {
  const extension = path.posix.extname(file).slice(1).toLowerCase();
  return Object.hasOwn(languages, extension) ? languages[extension] : undefined;
}

/** Code can import such a file, so a change to it can cause errors. Its own are not asked for. */
export function isData(file: string): boolean {
  return file.endsWith('.json');
}

/** The folder in which a server starts, as a path from the workspace. */
export function rootOf({ rootMarker }: ServerKind, { roots, file }: Search): string {
  const isRoot = (folder: string): boolean => roots.some((root) => isFile(path.join(root, folder, rootMarker ?? '')));
  return ['', ...ancestorsOf(file)].find(isRoot) ?? '';
}

function customKind(
  name: string,
  { command, extensions, languageId }: z.output<typeof customServerSchema>,
): ServerKind {
  const languages = Object.fromEntries(extensions.map((extension) => [extension, languageId ?? extension]));
  return { name, languages, find: (search) => installed(command, search) ?? { argv: command }, isCustom: true };
}

function named(language: string, extensions: string): Record<string, string> {
  return Object.fromEntries(extensions.split(' ').map((extension) => [extension, language]));
}

/** From version 7 on, TypeScript speaks the Language Server Protocol and has no tsserver. */
function findTypeScript(search: Search): Installation | undefined {
  const compiler = nearest('node_modules/typescript/bin/tsc', search);
  if (compiler === undefined) return undefined;
  const tsserver = path.posix.join(compiler, '../../lib/tsserver.js');
  if (!search.roots.some((root) => isFile(path.join(root, tsserver))))
    return { argv: ['node', compiler, '--lsp', '--stdio'] };
  const flags = ['--disableAutomaticTypingAcquisition', '--suppressDiagnosticEvents', '--useSingleInferredProject'];
  return { argv: ['node', '--max-old-space-size=4096', tsserver, ...flags], protocol: 'tsserver' };
}

/** In the project's Python environment, in its packages, on the PATH, or where Go and Rust install their tools. */
function installed([name, ...args]: Argv, search: Search): Installation | undefined {
  const { roots, python } = search;
  const endings = platform.isPosix ? [''] : ['.exe', '.cmd'];
  const among = (folders: string[]): string | undefined =>
    folders.flatMap((folder) => endings.map((ending) => path.join(folder, name + ending))).find(isFile);
  const inPython = among(python ? [path.dirname(python.interpreter)] : []);
  const program =
    (inPython && (pathWithin(roots.at(-1) ?? '', inPython) ?? inPython)) ??
    nearest(`node_modules/.bin/${name}${platform.isPosix ? '' : '.cmd'}`, search) ??
    platform.findProgram(name) ??
    among(['go/bin', '.cargo/bin'].map((folder) => path.join(os.homedir(), folder)));
  return program === undefined ? undefined : { argv: [path.normalize(program), ...args] };
}

/**
 * Looks in a file's folder and in those above it, up to the top of the repository. Gives a path from the workspace, with
 * its links resolved, so that the packages of a monorepo share one server.
 */
function nearest(wanted: string, { roots, file }: Search): string | undefined {
  const workspace = roots.at(-1) ?? '';
  for (const folder of [...ancestorsOf(file).reverse(), '', ...foldersUpToTop(workspace)]) {
    const root = roots.find((one) => isFile(path.join(one, folder, wanted)));
    if (root === undefined) continue;
    const real = orUndefined(() => fs.realpathSync.native(path.join(root, folder, wanted)));
    const isLauncher = wanted.includes('/.bin/');
    return (!isLauncher && real && pathWithin(root, real)) || path.posix.join(folder, wanted);
  }
  return undefined;
}

/** '..', '../..' and so on. None if the workspace is the top of its repository, or in none. */
function foldersUpToTop(workspace: string): string[] {
  const steps: string[] = [];
  for (let folder = workspace; !fs.existsSync(path.join(folder, '.git')); folder = path.dirname(folder)) {
    if (folder === path.dirname(folder)) return [];
    steps.push(path.posix.join(steps.at(-1) ?? '', '..'));
  }
  return steps;
}
