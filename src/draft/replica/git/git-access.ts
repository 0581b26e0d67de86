import type { Mount } from '../../../exec/bind.js';
import type { Setting } from '../../../exec/git-config.js';
import { platform } from '../../../platform/platform.js';
import { singleQuoted } from '../../../platform/posix/shells.js';

/** What a command needs so that git works in a replica, and gives nothing away. */
export interface GitAccess {
  /** All are read-only. */
  mounts: Mount[];
  /** The user's own git data, which a sandbox hides from the command. */
  hidden: string[];
  /** Takes the place of the system's and the user's config, where those hold secrets and cannot be mounted over. */
  globalConfig?: string | undefined;
  settings: Setting[];
  /** Only for a command outside the sandbox, since the sandbox has a way out of its own. */
  proxies: Setting[];
  /** Only for a command that may log in as the user, as to install from a private repository. */
  logins: Setting[];
}

export const NO_GIT_ACCESS: GitAccess = { mounts: [], hidden: [], settings: [], proxies: [], logins: [] };

/** `GitAccess` has the settings of these variables in a safe form. */
const REPLACED = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS)$/;
const ASKS_FOR_PASSWORD = /^(GIT_ASKPASS|VSCODE_GIT_\w+)$/;

/** The user has approved a command that runs outside the sandbox, so it gets the logins, as with real secrets. */
export function withGitAccess(
  env: NodeJS.ProcessEnv,
  access: GitAccess,
  isSandboxed: boolean,
  hasGitLogins = false,
): NodeJS.ProcessEnv {
  const logsIn = hasGitLogins || !isSandboxed;
  const isKept = (name: string): boolean => !REPLACED.test(name) && (logsIn || !ASKS_FOR_PASSWORD.test(name));
  const result = Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name)));
  const settings = [...access.settings, ...(isSandboxed ? [] : access.proxies), ...(logsIn ? access.logins : [])];
  // A replica's paths are longer than the user's, and Git for Windows stops at 260 characters unless told otherwise.
  if (!platform.isPosix) settings.push(['core.longpaths', 'true']);
  // Windows has no empty variables, so GIT_CONFIG_VALUE_0 could not turn a credential helper off.
  // Git before 2.31 knows only the second spelling.
  const spelled = ([key, value = 'true']: Setting): string =>
    key.includes('=') ? `${singleQuoted(key)}=${singleQuoted(value)}` : singleQuoted(`${key}=${value}`);
  if (settings.length > 0) result.GIT_CONFIG_PARAMETERS = settings.map(spelled).join(' ');
  if (access.globalConfig) Object.assign(result, { GIT_CONFIG_GLOBAL: access.globalConfig, GIT_CONFIG_NOSYSTEM: '1' });
  return result;
}
