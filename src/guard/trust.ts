import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../base/hash.js';
import { keepNewest } from '../base/maps.js';
import { CodeReader } from '../exec/code-reader.js';
import { ReachableCode, wordsIn } from '../exec/reachable-code.js';
import type { TrustRequest } from '../protocol/questions.js';
import type { Grant } from './grants.js';

/** A command as it starts. `settings` are the values of the variables that make a program load more code. */
export interface CommandStart {
  words: string[];
  folder: string;
  settings?: string[];
}

/** A piece of what is trusted, that can change by itself. */
export interface TrustPart {
  name: string;
  /** One value, or the entries of a list. */
  values: string[];
  isList?: true;
  /** The value means nothing to a person, or comes from a file of secrets. */
  isHidden?: true;
}

/** A request, with the pieces that its digest covers. */
export interface Trustable extends TrustRequest {
  parts: () => TrustPart[];
}

interface HashedCode {
  reader: CodeReader;
  scripts: string[];
  hashes: string[];
  definitions: string[];
}

const MAX_CACHED = 32;
/** The policy asks several times in a turn, and following imports takes long. */
const cache = new Map<string, HashedCode>();

/** `commands` has the words of each command that would run. By default each starts in the workspace. */
export function trustRequest(
  root: string,
  { file, server }: Pick<TrustRequest, 'file' | 'server'>,
  value: unknown,
  commands: string[][],
  starts: CommandStart[] = commands.map((words) => ({ words, folder: root })),
): Trustable {
  const content = JSON.stringify(value, undefined, 2);
  const { scripts, hashes, definitions } = codeOf(root, starts);
  const settings = starts.flatMap((start) => start.settings ?? []);
  const digest = sha256(content, JSON.stringify(commands), ...hashes, [...definitions, ...settings].join('\0'));
  const parts = (): TrustPart[] => {
    const fields = fieldsIn(value, []);
    const variables = settings.map((setting): TrustPart => ({ ...partOf(`env.${setting}`), isHidden: true }));
    return [
      ...fields,
      ...variables.filter(({ name }) => !fields.some((field) => field.name === name)),
      ...definitions.map(partOf),
      ...scripts.map((name, at): TrustPart => ({ name, values: [hashes[at] ?? ''], isHidden: true })),
    ];
  };
  return { file, server, content, scripts, digest, parts };
}

export function grantFor({ file, server, digest }: Pick<TrustRequest, 'file' | 'server' | 'digest'>): Grant {
  return { kind: 'trust', name: [file, server, digest].filter(Boolean).join(' ') };
}

function fieldsIn(value: unknown, place: string[]): TrustPart[] {
  const name = place.join('.');
  if (value === undefined) return [];
  if (Array.isArray(value)) return [{ name, values: value.map((entry) => JSON.stringify(entry)), isList: true }];
  if (typeof value !== 'object' || value === null) return [{ name, values: [JSON.stringify(value)] }];
  return Object.entries(value).flatMap(([key, field]) => fieldsIn(field, [...place, key]));
}

/** For a line such as `start: node server.js` or `NODE_OPTIONS=…`. */
function partOf(line: string): TrustPart {
  const [, name = '', value = line] = /^(.*?)(?:: |\s*=\s*)(.*)$/s.exec(line) ?? [];
  return { name: name.trim(), values: [value] };
}

function codeOf(root: string, starts: CommandStart[]): HashedCode {
  const key = JSON.stringify([root, starts]);
  const known = cache.get(key);
  if (known?.reader.isUnchanged()) return known;

  const reader = new CodeReader(root);
  const run = new ReachableCode(reader);
  for (const { words, folder, settings = [] } of starts)
    run.follow([...settings.flatMap(wordsIn), ...words, ...words.flatMap(wordsIn)], [folder]);
  const scripts = [...run.files].map((file) => path.relative(root, file).replaceAll(path.sep, '/'));
  const hashes = [...run.files].map((file) => sha256(fs.readFileSync(file)));
  const code = { reader, scripts, hashes, definitions: [...run.definitions] };
  cache.set(key, code);
  keepNewest(cache, MAX_CACHED);
  return code;
}
