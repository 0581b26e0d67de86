// The files that a program's source loads, as far as its text shows.
import fs from 'node:fs';
import path from 'node:path';
import { fieldsOf, textsIn, type CodeReader } from './code-reader.js';

export const SCRIPT = /\.([cm]?[jt]s|[jt]sx|py|rb|pl|php|(ba|z)?sh|ps1|cmd|bat|lua|jar|wasm)$/i;

const MODULE_ENDINGS = ['', '.js', '.mjs', '.cjs', '.ts', '.mts', '.cts', '.jsx', '.tsx', '.json', '.rb'];
const IMPORT = /\b(?:from|import|require(?:_relative|_once)?|include(?:_once)?|load)\s*\(?\s*["'`]([^"'`\n]+)["'`]/g;
const PYTHON_IMPORT =
  /\bfrom +([\w.]+) +import +(\([^)]*\)|[^\n#;]*)|\bimport +([\w., ]+)|import_module\(["']([\w.]+)/g;
/** A script's path in a string, as for a worker or a child process. */
const NAMED_SCRIPT = /(?<=["'` ])[\w./@-]+\.\w+(?=["'` ])/g;

/** `folders` are the folders that the program may be started in. */
export function importsOf(reader: CodeReader, file: string, folders: string[]): string[] {
  const text = reader.text(file);
  const folder = path.dirname(file);
  const named = [...new Set(text.match(NAMED_SCRIPT))]
    .filter((name) => SCRIPT.test(name))
    .flatMap((name) => [folder, ...folders].map((from) => path.join(from, name)).filter(reader.isFile));
  if (file.endsWith('.py') || /^#!.*python/.test(text))
    return [...named, ...pythonImports(reader, text, folder, folders)];
  return [...named, ...[...text.matchAll(IMPORT)].flatMap(([, specifier = '']) => imported(reader, specifier, folder))];
}

/** The files that a path may mean to Node or to a TypeScript runner, which takes "a.js" for "a.ts". */
export function moduleAt(reader: CodeReader, place: string): string[] {
  const stems = [place, place.replace(/\.([cm]?)js$/, '.$1ts'), path.join(place, 'index')];
  const files = stems.flatMap((stem) => MODULE_ENDINGS.map((ending) => stem + ending)).filter(reader.isFile);
  const { main, exports, bin } = reader.json(path.join(place, 'package.json'));
  const entries = textsIn([main, exports, bin]).map((entry) => path.join(place, entry));
  return [...files, ...entries.flatMap((entry) => [entry, `${entry}.js`]).filter(reader.isFile)];
}

/** The files of a Python module such as "app.server", and of the packages above it. */
export function pythonModule(reader: CodeReader, name: string, folders: string[], own = ['__init__.py']): string[] {
  const parts = name.split('.').filter(Boolean);
  const places = folders.flatMap((folder) => parts.map((_, at) => path.join(folder, ...parts.slice(0, at + 1))));
  const candidates = places.flatMap((place) => [`${place}.py`, ...own.map((file) => path.join(place, file))]);
  return candidates.filter(reader.isFile);
}

function imported(reader: CodeReader, specifier: string, folder: string): string[] {
  if (specifier.startsWith('node:')) return [];
  const nearby = moduleAt(reader, path.join(folder, specifier));
  if (specifier.startsWith('.')) return nearby;
  const seenFrom = (above: string): string[] => [
    ...linked(reader, specifier, above),
    ...aliased(reader, specifier, above),
  ];
  return [...nearby, ...reader.foldersUpFrom(folder).flatMap(seenFrom)];
}

/** A package of the same repository, which its package manager has linked. */
function linked(reader: CodeReader, specifier: string, folder: string): string[] {
  const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]*)(.*)/.exec(specifier) ?? [];
  const link = path.join(folder, 'node_modules', name);
  const real = reader.isFolder(link) ? fs.realpathSync.native(link) : undefined;
  return real === undefined || real.includes('node_modules')
    ? []
    : [...moduleAt(reader, real), ...moduleAt(reader, real + rest)];
}

/** Resolves a specifier by the `paths` of a tsconfig.json, or the `imports` of a package.json. */
function aliased(reader: CodeReader, specifier: string, folder: string): string[] {
  const { baseUrl, paths } = fieldsOf(reader.json(path.join(folder, 'tsconfig.json')).compilerOptions);
  const isInternal = specifier.startsWith('#');
  const aliases = fieldsOf(isInternal ? reader.json(path.join(folder, 'package.json')).imports : paths);
  const base = path.resolve(folder, typeof baseUrl === 'string' && !isInternal ? baseUrl : '');
  return Object.entries(aliases).flatMap(([pattern, targets]) => {
    const [start = '', end = ''] = pattern.split('*');
    if (!specifier.startsWith(start) || !specifier.endsWith(end)) return [];
    const middle = specifier.slice(start.length, specifier.length - end.length);
    const files = textsIn(targets).map((target) => target.replace('*', () => middle));
    return files.flatMap((file) => moduleAt(reader, path.join(base, file)));
  });
}

function pythonImports(reader: CodeReader, text: string, folder: string, folders: string[]): string[] {
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, names = '', plain, computed]) => {
    const modules =
      from === undefined
        ? ((plain ?? computed)?.match(/[\w.]+/g) ?? [])
        : [`${from}.__init__`, ...(names.match(/\w+/g) ?? []).map((name) => `${from}.${name}`)];
    const dots = /^\.*/.exec(from ?? '')?.[0].length ?? 0;
    const roots =
      dots > 0
        ? reader.foldersUpFrom(folder).slice(dots - 1, dots)
        : [folder, ...folders.flatMap((one) => [one, path.join(one, 'src')])];
    return modules.flatMap((module) => pythonModule(reader, module, roots));
  });
}
