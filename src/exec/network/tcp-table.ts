// The TCP sockets of a network, as the operating system lists them.
import fs from 'node:fs';
import { orUndefined, unlessMissing } from '../../base/errors.js';
import { platform } from '../../platform/platform.js';
import { runProgram } from '../run-program.js';

export interface TcpSocket {
  port: number;
  /** Zero for a socket that listens. */
  peerPort: number;
  isListening: boolean;
  /** Linux only. The inode identifies the process that owns the socket. */
  inode?: string;
}

const IN_PROC = /^\s*\d+: \w+:(\w+) \w+:(\w+) (\w+)(?: +\S+){5} +(\d+)/gm;
const LISTEN = '0A';
/** Windows translates the states, so a socket listens if its peer has no port. */
const IN_NETSTAT = /^\s*tcp\S*\s+(?:\d+\s+\d+\s+)?\S+[.:](\d+)\s+\S+[.:](\d+|\*)\s/gim;

/** The sockets in the network of a Linux process. Closed connections stay listed for a minute. */
export function socketsOf(pid: string): TcpSocket[] {
  const tables = ['tcp', 'tcp6'].map((name) => netFile(pid, name));
  return [...tables.join('').matchAll(IN_PROC)].map(([, port = '', peerPort = '', state, inode]) => ({
    port: parseInt(port, 16),
    peerPort: parseInt(peerPort, 16),
    isListening: state === LISTEN,
    inode,
  }));
}

export async function hostSocketTable(): Promise<TcpSocket[]> {
  return (await readHostTable()) ?? [];
}

/** The ports on which something of this machine listens. Undefined if the system does not say. */
export async function servedPorts(): Promise<number[] | undefined> {
  const table = await readHostTable();
  return table && listeningPorts(table);
}

/** The ports on which these process groups listen. */
export async function portsOfGroups(groups: number[]): Promise<number[]> {
  if (groups.length === 0) return [];
  if (platform.hasProc) {
    const links = new Set(processIds().flatMap((pid) => (groups.includes(groupOf(pid)) ? openFilesOf(pid) : [])));
    return listeningPorts(socketsOf('self').filter(({ inode }) => links.has(`socket:[${inode}]`)));
  }
  const args = ['-nP', '-a', '-g', groups.join(), '-iTCP', '-sTCP:LISTEN', '-Fn'];
  const { stdout } = await runProgram('lsof', args, { reject: false });
  return [...stdout.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port));
}

/** The processes of a Linux system. */
export function processIds(): string[] {
  return fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
}

/** What the descriptors of a Linux process lead to. Empty for another user's process. */
export function openFilesOf(pid: string): string[] {
  const descriptors = orUndefined(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.flatMap((fd) => orUndefined(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? []);
}

function groupOf(pid: string): number {
  const stat = orUndefined(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? '';
  return Number(/\) \S \d+ (\d+) [^)]*$/.exec(stat)?.[1]);
}

/** The TCP sockets in the output of `netstat -an`, on macOS or Windows. */
export function socketsInNetstat(output: string): TcpSocket[] {
  return [...output.matchAll(IN_NETSTAT)].map(([, port, peer]) => {
    const peerPort = Number(peer) || 0;
    return { port: Number(port), peerPort, isListening: peerPort === 0 };
  });
}

async function readHostTable(): Promise<TcpSocket[] | undefined> {
  if (platform.hasProc) return socketsOf('self');
  const { stdout, failed } = await runProgram('netstat', ['-an'], { reject: false });
  return failed ? undefined : socketsInNetstat(stdout);
}

export function listeningPorts(table: TcpSocket[]): number[] {
  return [...new Set(table.filter(({ isListening }) => isListening).map(({ port }) => port))];
}

/** How many connections have failed, and how many have been accepted, in the network of a Linux process. */
export function connectionCounts(pid: string): { failed: number; accepted: number } {
  const [names = [], counts = []] = (netFile(pid, 'snmp').match(/^Tcp:.*/gm) ?? []).map((line) => line.split(' '));
  const countOf = (name: string): number => Number(counts[names.indexOf(name)] ?? 0);
  return { failed: countOf('AttemptFails'), accepted: countOf('PassiveOpens') };
}

function netFile(pid: string, name: string): string {
  return unlessMissing(() => fs.readFileSync(`/proc/${pid}/net/${name}`, 'utf8')) ?? '';
}
