// An external agent's process in the work replica.
import type { NetworkAccess } from '../../exec/network/network-access.js';
import type { ProcessResult, ProcessStreams } from '../../exec/run-process.js';
import type { Argv } from '../../platform/types.js';
import type { BackgroundProcesses } from './background-processes.js';
import type { ReadyReplica } from './draft-replicas.js';

export interface AgentProcess {
  streams: ProcessStreams;
  /** The workspace's path as the process sees it. */
  cwd: string;
  network: NetworkAccess;
  /** These turn the user's paths in a text into those that the process sees, and back. */
  forAgent(text: string): string;
  forUser(text: string): string;
  /** `output` is what it wrote to its standard error. */
  ended: Promise<ProcessResult>;
  stop(): Promise<void>;
}

/** Rejects if the process cannot be started at all. */
export async function startAgentProcess(
  { argv, env }: { argv: Argv; env: NodeJS.ProcessEnv },
  { replica, setup }: ReadyReplica,
  background: BackgroundProcesses,
): Promise<AgentProcess> {
  let onStreams: (streams: ProcessStreams) => void = () => undefined;
  const opened = new Promise<ProcessStreams>((resolve) => (onStreams = resolve));
  const { ended, stop } = background.startUnlisted((options) =>
    replica.run(argv, setup, { ...options, env, isCi: false, onStreams }),
  );
  const streams = await Promise.race([opened, ended.then(({ output }) => Promise.reject(new Error(output)))]);
  return {
    streams,
    cwd: replica.seenAt,
    network: setup.network,
    forAgent: (text) => replica.relocation?.toCopy.inText(text) ?? text,
    forUser: (text) => replica.relocation?.toReal.inText(text) ?? text,
    ended,
    stop,
  };
}
