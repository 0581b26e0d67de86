import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../base/hash.js';
import { keepNewest } from '../base/maps.js';
import { CodeReader } from '../exec/code-reader.js';
import { CodeRun, wordsIn } from '../exec/code-run.js';
import type { Grant } from './grants.js';

/** Something that a workspace brings, and that would run on the user's machine outside the sandbox. */
export interface TrustRequest {
  /** From the workspace. */
  file: string;
  /** For an MCP server, its name. Else the request is about the hooks and allow rules of a policy. */
  server?: string | undefined;
  /** What is trusted, as JSON text. */
  content: string;
  /** The workspace's scripts that its commands run, and the files that those load. A change to one of them asks again, too. */
  scripts: string[];
  digest: string;
}

/** Must put the content to a person. */
export type Trust = (request: TrustRequest) => boolean | Promise<boolean>;

/** A command as it starts. `settings` are those of its variables that make a program load more code. */
export interface Start {
  words: string[];
  folder: string;
  settings?: string[];
}

interface Code {
  reader: CodeReader;
  scripts: string[];
  /** The hash of each script. */
  texts: string[];
  definitions: string[];
}

const MAX_CODES = 32;
/** The policy asks several times in a turn, and following imports takes long. */
const codes = new Map<string, Code>();

/** `commands` has the words of each command that it would run. By default each starts in the workspace. */
export function trustRequest(
  root: string,
  { file, server }: Pick<TrustRequest, 'file' | 'server'>,
  value: unknown,
  commands: string[][],
  starts: Start[] = commands.map((words) => ({ words, folder: root })),
): TrustRequest {
  const content = JSON.stringify(value, undefined, 2);
  const { scripts, texts, definitions } = codeOf(root, starts);
  const settings = starts.flatMap((start) => start.settings ?? []);
  const digest = sha256(content, JSON.stringify(commands), ...texts, [...definitions, ...settings].join('\0'));
  return { file, server, content, scripts, digest };
}

export function grantFor({ file, server, digest }: TrustRequest): Grant {
  return { kind: 'trust', name: [file, server, digest].filter(Boolean).join(' ') };
}

function codeOf(root: string, starts: Start[]): Code {
  const key = JSON.stringify([root, starts]);
  const known = codes.get(key);
  if (known?.reader.isUnchanged()) return known;

  const reader = new CodeReader(root);
  const run = new CodeRun(reader);
  for (const { words, folder, settings = [] } of starts)
    run.follow([...settings.flatMap(wordsIn), ...words, ...words.flatMap(wordsIn)], [folder]);
  const scripts = [...run.files].map((file) => path.relative(root, file).replaceAll(path.sep, '/'));
  const texts = [...run.files].map((file) => sha256(fs.readFileSync(file)));
  const code = { reader, scripts, texts, definitions: [...run.definitions] };
  codes.set(key, code);
  keepNewest(codes, MAX_CODES);
  return code;
}
