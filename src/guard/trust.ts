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
): TrustRequest {
  const content = JSON.stringify(value, undefined, 2);
  const { scripts, hashes, definitions } = codeOf(root, starts);
  const settings = starts.flatMap((start) => start.settings ?? []);
  const digest = sha256(content, JSON.stringify(commands), ...hashes, [...definitions, ...settings].join('\0'));
  return { file, server, content, scripts, digest };
}

export function grantFor({ file, server, digest }: TrustRequest): Grant {
  return { kind: 'trust', name: [file, server, digest].filter(Boolean).join(' ') };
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
