import { platform } from '../../platform/platform.js';
import { hostSocketTable, listeningPorts, type TcpSocket } from './tcp-table.js';

export interface HostPorts {
  /** The ports that were served on this machine before a command began. */
  served: number[];
  /** The served ports that took a new connection while the command ran. */
  contacted: number[];
}

const POLL_MS = 500;

/** Without a sandbox, only the machine's table of connections shows what `work` reached. */
export async function withContactedPorts<T>(work: () => Promise<T>): Promise<{ result: T; hostPorts?: HostPorts }> {
  const before = await hostSocketTable();
  const served = listeningPorts(before);
  const pairOf = ({ port, peerPort }: TcpSocket): string => [port, peerPort].sort().join();
  const earlier = new Set(before.map(pairOf));
  const contacted = new Set<number>();
  const look = async (): Promise<void> => {
    for (const socket of (await hostSocketTable()).filter((found) => !found.isListening && !earlier.has(pairOf(found))))
      for (const port of [socket.port, socket.peerPort]) if (served.includes(port)) contacted.add(port);
  };
  // A connection that is reset leaves the table at once. Only on Linux is the table cheap enough to read this often.
  const timer = platform.hasProc ? setInterval(() => void look(), POLL_MS) : undefined;
  try {
    const result = await work();
    await look();
    return { result, hostPorts: { served, contacted: [...contacted] } };
  } finally {
    clearInterval(timer);
  }
}
