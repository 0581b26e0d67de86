// What in a manifest or a lockfile an install acts on.
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import { orUndefined } from '../../base/errors.js';
import type { FileVersion } from '../changes/version.js';

const INSTALL_SCRIPT = /"(?:pre|post)?(?:install|prepare|prepublish)"\s*:\s*"(?:\\.|[^"\\])*"/g;

const table = z.record(z.string(), z.unknown());
const pyproject = z.looseObject({ project: table.default({}), tool: z.record(z.string(), table).default({}) });
const PACKAGE_LISTS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
const INSTALL_FIELDS = [...PACKAGE_LISTS, 'overrides', 'resolutions', 'workspaces'];
const dependencies = z.object(Object.fromEntries(INSTALL_FIELDS.map((field) => [field, z.unknown().optional()])));

/** Of each file's text, the part that an install acts on. What is not known to be harmless stays in it. */
const INSTALLED_PARTS: Record<string, (text: string) => unknown> = {
  'package.json': dependenciesIn,
  'package-lock.json': lockedByNpm,
  'bun.lock': (text) => text.replace(/^ *"version": .*\n/gm, ''),
  'pyproject.toml': installedByPyproject,
  'uv.lock': (text) => text.replace(/^version = .*\r?\n(?=source = \{ (?:editable|virtual) =)/gm, ''),
  'requirements.txt': withoutComments,
  Gemfile: withoutComments,
  'Gemfile.lock': (text) => text.replace(/(?<=^ {2}remote: \.\r?\n {2}specs:\r?\n {4}\S+) \(.*\)/gm, ''),
  'composer.json': (text) => withoutMetadata(objectIn(text)),
  'composer.lock': (text) => text.replace(/"content-hash": "\w*"/, ''),
};
/** The keys with which a project describes itself. */
const METADATA =
  /^(?:version|description|readme|license(?:-files)?|authors|maintainers|keywords|classifiers|urls|homepage|repository|documentation|support|funding)$/;
const INSTALLS_OR_BUILDS = /^(?:poetry|uv|pdm|hatch|setuptools|flit|maturin|scikit-build)/;

export function changesDependencies(name: string, base: FileVersion | undefined, draft: FileVersion): boolean {
  const partOf = INSTALLED_PARTS[name];
  return !partOf || !isDeepStrictEqual(partOf(textOf(base)), partOf(textOf(draft)));
}

/** The dependencies and install scripts of a package.json, as one text. */
export function installedBy(manifest: FileVersion): string {
  const text = textOf(manifest);
  return JSON.stringify([dependenciesIn(text), text.match(INSTALL_SCRIPT)]);
}

/** A manifest that is missing or broken has no dependencies. */
function dependenciesIn(text: string): unknown {
  return dependencies.parse(objectIn(text));
}

/** The lockfile repeats the versions of the project and its workspaces, which are not under node_modules. */
function lockedByNpm(text: string): unknown {
  const lock = objectIn(text);
  const packages = Object.entries(lock.packages ?? {}).map(([folder, entry]: [string, object]) =>
    folder.includes('node_modules/') ? [folder, entry] : [folder, { ...entry, version: undefined }],
  );
  return { ...lock, version: undefined, packages };
}

/** A file that does not parse is compared by its text. */
function installedByPyproject(text: string): unknown {
  const parsed = orUndefined(() => pyproject.parse(parseToml(text)));
  if (!parsed) return text;
  const { project, tool, ...rest } = parsed;
  const tools = Object.entries(tool)
    .filter(([name]) => INSTALLS_OR_BUILDS.test(name))
    .map(([name, settings]) => [name, name === 'poetry' ? withoutMetadata(settings) : settings]);
  return [rest, withoutMetadata(project), tools];
}

function withoutMetadata(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !METADATA.test(key)));
}

function withoutComments(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.replace(/(?:^|\s)#(?!\{).*/, '').trim())
    .filter(Boolean);
}

/** Empty unless the text is a JSON object. */
function objectIn(text: string): Record<string, unknown> {
  return orUndefined(() => table.parse(JSON.parse(text))) ?? {};
}

function textOf(version: FileVersion | undefined): string {
  return new TextDecoder().decode(version?.bytes);
}
