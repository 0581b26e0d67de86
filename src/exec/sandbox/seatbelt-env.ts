// The variables with which toolchains work in the macOS sandbox, which can lay no private folder over the user's.
import fs from 'node:fs';
import path from 'node:path';
import { withFoldersOnPath } from '../../platform/search-path.js';
import { privateCaches } from './caches.js';

/** Without a template, Apple's mktemp prefers the system's temporary folder to TMPDIR. */
const MKTEMP = `#!/bin/sh
flags= prefix=tmp last=
for word; do
  case $last in -t) prefix=$word last=; continue; esac
  case $word in -[dqu]) flags="$flags $word" ;; -t) last=-t ;; *) exec /usr/bin/mktemp "$@" ;; esac
done
exec /usr/bin/mktemp $flags "\${TMPDIR%/}/$prefix.XXXXXXXX"
`;

interface Places {
  writable: string[];
  temporary: string;
  /** A folder that commands can only read. */
  programs: string;
}

export function seatbeltEnv(env: NodeJS.ProcessEnv, { writable, temporary, programs }: Places): NodeJS.ProcessEnv {
  if (!fs.existsSync(path.join(programs, 'mktemp'))) {
    fs.mkdirSync(programs, { recursive: true });
    fs.writeFileSync(path.join(programs, 'mktemp'), MKTEMP, { mode: 0o755 });
  }
  // Java ignores TMPDIR, and reaches 127.0.0.1 by an IPv6 address that no rule can name.
  const java = `-Djava.io.tmpdir=${temporary} -Djava.net.preferIPv4Stack=true`;
  return {
    ...withFoldersOnPath(env, { first: [programs] }),
    ...privateCaches(env, writable, temporary),
    TMPDIR: temporary,
    TMPPREFIX: path.join(temporary, 'zsh'),
    // This cache tells Apple's git which program to start. A command must not write to the one that the user's git reads.
    xcrun_db: path.join(temporary, 'xcrun_db'),
    CLANG_MODULE_CACHE_PATH: path.join(temporary, '.caches/clang'),
    JAVA_TOOL_OPTIONS: [java, env.JAVA_TOOL_OPTIONS].filter(Boolean).join(' '),
  };
}
