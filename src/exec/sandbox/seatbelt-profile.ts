// The rules of the macOS sandbox. Later rules win.
import path from 'node:path';
import { isWithin } from '../../base/absolute-paths.js';
import type { SandboxedCommand } from './backend.js';

export interface ProfileOptions extends Pick<SandboxedCommand, 'mounts' | 'hidden'> {
  /** The ports of the loopback that the command may reach. */
  openPorts: number[];
  /** The user's services. Every other port of the loopback is left to the command's own servers. Unknown, none is. */
  closedPorts: number[] | undefined;
  /** Whether the command may reach a host, through the proxy. */
  hasHosts: boolean;
}

const services = (...names: string[]): string =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`;

const SYSCTLS = [
  ...['hw.', 'machdep.', 'net.', 'security.mac.', 'sysctl.', 'user.', 'vm.'],
  ...['argmax', 'boot', 'clockrate', 'hostname', 'hv_', 'ios', 'ipc.', 'max', 'ngroups', 'os', 'proc.'].map(
    (name) => `kern.${name}`,
  ),
  ...['safeboot', 'secure_kernel', 'stack', 'sysv.', 'tcsm_', 'usrstack', 'version', 'willshutdown'].map(
    (name) => `kern.${name}`,
  ),
];

/** Not among the services: those that open applications, hold the clipboard or look up names. */
const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork file-read* ipc-posix-sem ipc-posix-shm)',
  // Either of these two, if it were open, would show the variables of the user's other processes.
  `(allow sysctl-read ${SYSCTLS.map((start) => `(sysctl-name-prefix "${start}")`).join(' ')})`,
  '(deny process-info*)',
  '(allow signal process-info* (target same-sandbox))',
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))',
  // Java and V8 ask about the processor with calls that count as writes.
  '(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  services('PowerManagement.control', 'FSEvents'),
  services('system.opendirectoryd.libinfo', 'system.opendirectoryd.membership'),
  // Apple's git and compilers ask where the temporary folder is.
  services('bsd.dirhelper'),
  // Programs in Rust, such as uv, crash if they cannot ask for the system's proxy.
  services('SystemConfiguration.configd'),
  // Only a terminal that was made in the sandbox has the extension, so the user's own stay closed.
  '(allow pseudo-tty)',
  '(allow file-write* file-ioctl (literal "/dev/ptmx"))',
  '(deny file-read-data (regex #"^/dev/ttys[0-9]+$"))',
  '(allow file-read-data file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
  // "localhost" would not match a socket that serves both IPv4 and IPv6, as those of Node and Java do.
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow system-socket (socket-domain AF_UNIX))',
];
/** These check certificates. They fetch what a certificate names, so a command without the network does not get them. */
const TLS = [
  services('trustd.agent', 'SecurityServer', 'ocspd', 'networkd', 'SystemConfiguration.DNSConfiguration'),
  '(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))',
];

/** The arguments of `sandbox-exec`. Paths go in as parameters, and never into the profile's text. */
export function seatbeltFlags({ mounts, hidden, openPorts, closedPorts, hasHosts }: ProfileOptions): string[] {
  const places = [
    ...mounts.map(({ target, writable }) => ({ target, rules: writable ? writableAt : readableAt })),
    ...hidden.map((target) => ({ target, rules: hiddenAt })),
  ].sort((a, b) => a.target.length - b.target.length);
  // Bun opens each folder above the one that it starts in. That shows their names, and nothing in them.
  const above = [...new Set(mounts.flatMap(({ target }) => foldersAbove(target)))].filter((folder) =>
    hidden.some((top) => isWithin(top, folder)),
  );
  const toPort = (verb: string, port: number | '*'): string =>
    `(${verb} network-outbound (remote tcp "localhost:${port}"))`;
  const profile = [
    ...BASE,
    ...places.flatMap(({ rules }, index) => rules(`(subpath (param "P${index}"))`)),
    // A writable folder that could be removed could also be replaced by a link, which Tiller would then follow.
    ...places.flatMap(({ rules }, index) =>
      rules === writableAt ? `(deny file-write-unlink (literal (param "P${index}")))` : [],
    ),
    ...above.map((_, index) => `(allow file-read-data (literal (param "A${index}")))`),
    ...(closedPorts ? [toPort('allow', '*'), ...closedPorts.map((port) => toPort('deny', port))] : []),
    ...openPorts.map((port) => toPort('allow', port)),
    ...(hasHosts ? TLS : []),
  ];
  const parameters = [
    ...places.map(({ target }, index) => `-DP${index}=${target}`),
    ...above.map((folder, index) => `-DA${index}=${folder}`),
  ];
  return ['-p', profile.join('\n'), ...parameters];
}

function foldersAbove(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...foldersAbove(parent)];
}

function readableAt(place: string): string[] {
  return [`(allow file-read-data ${place})`];
}

/** A command can use Unix sockets only where it could have made them. */
function writableAt(place: string): string[] {
  return [
    `(allow file-read-data file-write* ${place})`,
    `(allow network-bind network-inbound (local unix-socket ${place}))`,
    `(allow network-outbound (remote unix-socket ${place}))`,
  ];
}

/** A program looks at each folder above its own, so their names stay readable. */
function hiddenAt(place: string): string[] {
  return [`(deny file-read-data file-write* ${place})`];
}
