// Works out how an external agent is started, and what it gets of the user's machine.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { isWithin } from '../base/absolute-paths.js';
import { textAt } from '../draft/files/project-text.js';
import { parseDestination } from '../exec/network/destinations.js';
import type { AgentFolder, AgentPaths } from '../exec/sandbox/agent-folders.js';
import { NO_RETRIES } from '../exec/sandbox/backend.js';
import { realPaths } from '../exec/sandbox/hidden.js';
import { withHome } from '../exec/tool-config.js';
import { platform } from '../platform/platform.js';
import { isFile } from '../platform/search-path.js';
import type { Argv } from '../platform/types.js';
import type { ExternalAgent } from '../runtime/config.js';
import { AgentError } from './agent-error.js';
import { installCommandOf, knownAs, nameOf, withoutWindowsExtension } from './find-agents.js';
import type { KnownAgent, KnownFolder } from './known-agents.js';

export interface Launch {
  name: string;
  known: KnownAgent | undefined;
  argv: Argv;
  /** Over the variables that any command gets. */
  env: NodeJS.ProcessEnv;
  hosts: string[];
  paths: Omit<AgentPaths, 'histories'>;
}

const SERVER_VARIABLE = /_(BASE_URL|API_BASE|ENDPOINT)$/;
const SERVER_SETTING = /^(?!\s*(?:#|\/\/)).*?base_?url"?\s*[:=]\s*["'](https?:[^"'\s]+)/gim;
const KEY_SETTING = /(?:env_key\s*=\s*["']|"apiKey"\s*:\s*"\{env:)(\w+)/g;
const TEMPORARY = ['/tmp', '/var/tmp'];

/** `variables` are the user's own. Throws if the agent is not installed. */
export function launchOf(agent: ExternalAgent, variables: NodeJS.ProcessEnv): Launch {
  const known = knownAs(agent);
  const argv: Argv = [programOf(agent, known), ...(agent.args ?? [])];
  const all = { ...variables, ...agent.env };
  const folders = (known?.folders ?? []).map((folder) => placed(folder, all));
  const settings = folders.flatMap((folder) => folder.serverSettings?.map((file) => textAt(folder.path, file)) ?? []);
  const named = (pattern: RegExp): string[] =>
    [...settings.join('\n').matchAll(pattern)].map(([, value = '']) => value);

  const names = [...named(KEY_SETTING), ...(known?.variables ?? [])];
  const inherited = Object.entries(variables).filter(([name]) => names.includes(name));
  const own = { ...Object.fromEntries(inherited), ...agent.env };
  const urls = Object.entries(own).flatMap(([name, value = '']) => (SERVER_VARIABLE.test(name) ? value : []));
  const servers = [...urls, ...named(SERVER_SETTING)].flatMap((url) => parseDestination(url) ?? []);
  const usesKeychain = known?.usesKeychain && platform.sandbox === 'seatbelt';
  return {
    name: nameOf(agent),
    known,
    argv,
    // Claude Code names its item in the keychain after this folder, which must not be the private one.
    env: {
      ...NO_RETRIES,
      ...known?.env,
      ...(usesKeychain && { CLAUDE_SECURESTORAGE_CONFIG_DIR: all.CLAUDE_CONFIG_DIR ?? '' }),
      ...own,
    },
    hosts: [...new Set([...servers, ...(agent.hosts ?? []).map(hostOf), ...(known?.hosts ?? [])])],
    paths: {
      folders: [...folders, ...ownFolderOf(agent)],
      opened: usesKeychain ? [path.join(os.homedir(), 'Library/Keychains')] : [],
      programs: realPaths(argv.filter((word) => path.isAbsolute(word))).flatMap(temporaryInstallOf),
    },
  };
}

export function missingAgent({ command }: Pick<ExternalAgent, 'command'>, known: KnownAgent | undefined): AgentError {
  const advice = known ? [l10n.t('Install it with: {0}', installCommandOf(known))] : [];
  return new AgentError('agent-missing', [l10n.t('The command {0} was not found.', command), ...advice].join(' '));
}

/** A relative path, or a name on the agent's own PATH, is left to the shell. */
function programOf(agent: ExternalAgent, known: KnownAgent | undefined): string {
  const command = withHome(agent.command);
  const isAbsolute = path.isAbsolute(command);
  if (!isAbsolute && (/[\\/]/.test(command) || agent.env?.PATH)) return command;
  const found = isAbsolute ? [command].find(isFile) : platform.findProgram(withoutWindowsExtension(command));
  if (found === undefined) throw missingAgent(agent, known);
  return found;
}

/** The folder where this user has it. */
function placed(folder: KnownFolder, env: NodeJS.ProcessEnv): KnownFolder {
  const { variable, below = '', movedIn, hasSharedVariable } = folder;
  const moved = variable && env[variable];
  const home = env.HOME ?? os.homedir();
  return {
    ...folder,
    path: moved ? path.resolve(moved, below) : path.join(home, folder.path),
    movedIn: movedIn && !moved ? path.join(home, movedIn) : undefined,
    variable: hasSharedVariable ? undefined : variable,
  };
}

function ownFolderOf({ folder }: ExternalAgent): AgentFolder[] {
  return folder ? [{ ...folder, path: path.resolve(os.homedir(), withHome(folder.path)), settings: ['*'] }] : [];
}

function hostOf(given: string): string {
  return parseDestination(given) ?? given;
}

/** The sandbox has its own temporary folder. An agent that is installed in the user's needs its packages too. */
function temporaryInstallOf(file: string): string[] {
  const isTemporary = realPaths(TEMPORARY).some((folder) => folder !== file && isWithin(folder, file));
  return isTemporary && fs.statSync(file).isFile() ? [file.replace(/(?<=\/node_modules)\/.*/, '')] : [];
}
