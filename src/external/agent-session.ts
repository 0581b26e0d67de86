// One process of an external agent, with one session of its own.
import * as l10n from '@vscode/l10n';
import { AgentError } from './agent-error.js';
import type { AgentServers } from './agent-servers.js';
import type { AgentConnection } from './connection.js';
import type { AgentOptions } from './options.js';
import type { AgentSpending } from './spending.js';

export interface LiveSession {
  id: string;
  connection: AgentConnection;
  options: AgentOptions;
  takesImages: boolean;
  spending: AgentSpending;
  servers: AgentServers;
}

const PROTOCOL_VERSION = 1;

/** Takes up the session `earlier` if the agent can, and else makes a new one. */
export async function openSession(
  connection: AgentConnection,
  { earlier, writesFiles }: { earlier: string | undefined; writesFiles: boolean },
): Promise<Pick<LiveSession, 'id' | 'takesImages'> & { isResumed: boolean; settings: unknown }> {
  const { name, known } = connection.launch;
  const { protocolVersion, agentCapabilities: can } = await connection.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {
      fs: { readTextFile: !known?.mustReadFilesItself, writeTextFile: writesFiles },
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
