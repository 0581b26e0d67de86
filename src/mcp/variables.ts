import os from 'node:os';
import path from 'node:path';
import { ConfigError } from '../guard/config-file.js';
import type { Launch, McpInput, ServerEntry } from './config.js';

const VARIABLE = /\$\{([^{}]+)\}/g;

/** A server's launch with its variables filled in, as VS Code writes them or as a shell does. */
export async function resolveVariables(
  entry: ServerEntry,
  root: string,
  ask: (input: McpInput) => Promise<string>,
): Promise<Launch> {
  const values = new Map<string, string>();
  const noted = (text: string): string => {
    for (const [, name = ''] of text.matchAll(VARIABLE)) values.set(name, '');
    return text;
  };
  mapText(entry.launch, noted);
  for (const name of values.keys()) {
    const input = entry.inputs.find(({ id }) => name === `input:${id}`);
    const value = input ? await ask(input) : valueOf(name, root);
    if (value === undefined) throw new ConfigError(entry.file, `${entry.name} uses \${${name}}, which has no value.`);
    values.set(name, value);
  }
  return mapText(entry.launch, (text) => text.replace(VARIABLE, (_, name: string) => values.get(name) ?? ''));
}

/** Fills in only the path variables, to see which files of the workspace a command names. */
export function withWorkspace(word: string, root: string): string {
  return word.replace(VARIABLE, (whole, name: string) => pathVariables(root).get(name) ?? whole);
}

/** A word with all the variables filled in that need no question. */
export function withKnownValues(word: string, root: string): string {
  return word.replace(VARIABLE, (whole, name: string) => valueOf(name, root) ?? whole);
}

function valueOf(name: string, root: string): string | undefined {
  if (name.startsWith('env:')) return process.env[name.slice('env:'.length)] ?? '';
  const [, variable = '', fallback] = /^(\w+)(?::-(.*))?$/s.exec(name) ?? [];
  return (
    pathVariables(root).get(name) ??
    (fallback === undefined ? process.env[variable] : process.env[variable] || fallback)
  );
}

function pathVariables(root: string): Map<string, string> {
  const folders = { workspaceFolder: root, workspaceRoot: root, workspaceFolderBasename: path.basename(root) };
  const named = { [`workspaceFolder:${path.basename(root)}`]: root };
  return new Map(
    Object.entries({ ...folders, ...named, userHome: os.homedir(), pathSeparator: path.sep, '/': path.sep }),
  );
}

function mapText(launch: Launch, change: (text: string) => string): Launch {
  const reviver = (_: string, value: unknown): unknown => (typeof value === 'string' ? change(value) : value);
  return JSON.parse(JSON.stringify(launch), reviver) as Launch;
}
