import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../store/hash.js';
import type { Grant } from './grants.js';
import { CodeRun, isScript, wordsIn } from '../exec/code-run.js';

export { pathLikeWordsIn } from '../exec/code-run.js';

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

/** `commands` has the words of each command that it would run. By default each starts in the workspace. */
export function trustRequest(
  root: string,
  { file, server }: Pick<TrustRequest, 'file' | 'server'>,
  value: unknown,
  commands: string[][],
  starts: Start[] = commands.map((words) => ({ words, folder: root })),
): TrustRequest {
  const content = JSON.stringify(value, undefined, 2);
  const run = new CodeRun(root);
  for (const { words, folder, settings = [] } of starts)
    run.follow([...settings.flatMap(wordsIn), ...words, ...words.flatMap(wordsIn)], [folder]);
  const named = commands.flat().map((word) => path.resolve(root, word));
  const scripts = [...new Set([...named.filter(isScript), ...run.files])]
    .map((file) => path.relative(root, file).replaceAll(path.sep, '/'))
    .filter((script) => !script.startsWith('../') && !path.isAbsolute(script));
  const texts = scripts.map((script) => sha256(fs.readFileSync(path.resolve(root, script))));
  const settings = starts.flatMap((start) => start.settings ?? []);
  const digest = sha256(content, JSON.stringify(commands), ...texts, [...run.definitions, ...settings].join('\0'));
  return { file, server, content, scripts, digest };
}

export function grantFor({ file, server, digest }: TrustRequest): Grant {
  return { kind: 'trust', name: [file, server, digest].filter(Boolean).join(' ') };
}
