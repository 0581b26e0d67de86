import os from 'node:os';
import path from 'node:path';
import { bash } from '../posix/shells.js';
import { findOnPath, isFile, withFoldersOnPath } from '../search-path.js';
import type { Shell } from '../types.js';

/** The bash.exe in `bin` only starts this one, and could do so before it is in its job. */
const PROGRAM = 'usr/bin/bash.exe';
/** Bash reads its arguments by rules of its own, which halve backslashes. So the line comes in a variable. */
const RUN_VARIABLE = 'tiller_line=$TILLER_LINE; unset TILLER_LINE; eval "$tiller_line"';
/** Bash would take the switch of `cmd /c` for the drive C:, and cmd would then run nothing and exit with 0. */
const CMD_FUNCTION = ['cmd', 'cmd.exe']
  .map((name) => `${name}() { MSYS2_ARG_CONV_EXCL='*' command cmd.exe "\${@/#\\/\\///}"; }; `)
  .join('');
/** The same goes for the switches of MSBuild and dotnet. */
const SWITCHES = '/p:;/t:;/v:;/m:;/property:;/target:;/nologo';

/** The bash of Git for Windows. A bash.exe on the PATH is usually WSL's, which runs on another machine. */
export function findGitBash(): Shell | undefined {
  const { ProgramFiles, LOCALAPPDATA } = process.env;
  const git = findOnPath(['git.exe']);
  const installations = [
    // It is in cmd, bin or mingw64/bin.
    ...(git ? [path.join(git, '../..'), path.join(git, '../../..')] : []),
    ...(ProgramFiles ? [path.join(ProgramFiles, 'Git')] : []),
    ...(LOCALAPPDATA ? [path.join(LOCALAPPDATA, 'Programs/Git')] : []),
    path.join(os.homedir(), 'scoop/apps/git/current'),
  ];
  const root = installations.find((folder) => isFile(path.join(folder, PROGRAM)));
  return root === undefined ? undefined : gitBashAt(root);
}

function gitBashAt(root: string): Shell {
  const folders = {
    first: [path.join(root, 'usr/bin')],
    last: ['cmd', 'mingw64/bin'].map((name) => path.join(root, name)),
  };
  return {
    ...bash,
    name: 'Git Bash',
    launch: (line, { env, isFilter }) => ({
      argv: [path.join(root, PROGRAM), '-c', isFilter ? RUN_VARIABLE : `exec 2>&1; ${RUN_VARIABLE}`, 'bash'],
      env: {
        MSYSTEM: 'MINGW64',
        // Bash rewrites whatever looks like a Unix path in the variables of a Windows program.
        MSYS2_ENV_CONV_EXCL: 'GIT_CONFIG_PARAMETERS',
        MSYS2_ARG_CONV_EXCL: SWITCHES,
        ...withFoldersOnPath(env, folders),
        TILLER_LINE: CMD_FUNCTION + line,
      },
    }),
  };
}
