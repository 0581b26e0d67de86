// One process of an external agent, with one session of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import { unlessAborted } from '../base/abort.js';
import { AgentError } from './agent-error.js';
import type { AgentConnection } from './connection.js';
import type { AgentOptions } from './options.js';

export interface LiveSession {
  id: string;
  connection: AgentConnection;
  options: AgentOptions;
  takesImages: boolean;
  /** The cost that the agent has reported for the session so far. */
  costUsd: number | undefined;
}

const PROTOCOL_VERSION = 1;
const POLL_MS = 250;
/** A program that is no agent prints its usage or a prompt, and then waits. A wrapper's banner is soon followed by the agent. */
const AFTER_STRAY_LINE_MS = 10_000;

/** Waits for the agent's answers while it starts. */
export async function withinLimit<T>(
  work: Promise<T>,
  connection: AgentConnection,
  limitMs: number,
  signal: AbortSignal,
): Promise<T> {
  const done = new AbortController();
  const watch = async (): Promise<never> => {
    for (let waited = 0, sinceStray = 0; waited < limitMs && sinceStray < AFTER_STRAY_LINE_MS; waited += POLL_MS) {
      await sleep(POLL_MS, undefined, done);
      sinceStray = connection.strayLine === undefined || connection.isNoisy ? 0 : sinceStray + POLL_MS;
    }
    throw connection.silence(Math.round(limitMs / 1000));
  };
  return unlessAborted(Promise.race([work, watch()]), signal).finally(() => done.abort());
}

/** Takes up the session `earlier` if the agent can, and else makes a new one. */
export async function openSession(
  connection: AgentConnection,
  earlier: string | undefined,
): Promise<Pick<LiveSession, 'id' | 'takesImages'> & { isResumed: boolean; settings: acp.ResumeSessionResponse }> {
  const { name, known } = connection.launch;
  const { protocolVersion, agentCapabilities: can } = await connection.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {
      fs: { readTextFile: !known?.mustReadFilesItself, writeTextFile: true },
      // Without this, Claude Code's adapter gives neither a command's exit code nor its plain output.
      _meta: { terminal_output: true },
    },
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    const message = l10n.t(
      '{0} speaks version {1} of the Agent Client Protocol, and Tiller version {2}.',
      name,
      String(protocolVersion),
      PROTOCOL_VERSION,
    );
    throw new AgentError('agent-failed', message);
  }

  const takesImages = can?.promptCapabilities?.image === true;
  const place = { cwd: connection.process.cwd, mcpServers: [] };
  const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession ? 'session/load' : undefined;
  if (earlier !== undefined && method) {
    // The agent may have lost the session, or keep it under another path.
    const settings = await connection.request(method, { ...place, sessionId: earlier }).catch(() => undefined);
    if (settings) return { id: earlier, takesImages, isResumed: true, settings };
  }
  const { sessionId: id, ...settings } = await connection.request('session/new', place);
  if (typeof id !== 'string') throw new AgentError('agent-failed', l10n.t('{0} did not start a session.', name));
  return { id, takesImages, isResumed: false, settings };
}
