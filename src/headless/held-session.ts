import { messageOf } from '../base/errors.js';
import { cleanUpReplicas, REPLICA_LIFE_MS } from '../session/clean-up.js';
import { createAgentSession, resumeAgentSession } from '../session/create-session.js';
import type { AgentSession, SessionConfig } from '../session/types.js';
import { Home } from '../store/home.js';
import { lockFolder } from './lock-folder.js';
import { printStatus } from './terminal/text.js';

export interface HeldSession {
  session: AgentSession;
  close(): Promise<void>;
}

/**
 * Creates a session, or with a `runId` opens a stored session. Opening a log takes it over, which would end a run in
 * another terminal. So a process locks its own sessions, and does not open a locked session.
 */
export async function holdSession(config: SessionConfig, runId?: string): Promise<HeldSession> {
  const home = new Home(config.cwd, config.home);
  const lock = (id: string): (() => void) => lockFolder(home.session(id), `The session ${id}`);
  if (runId === undefined) {
    const session = createAgentSession(config);
    const release = lock(session.runId);
    const cleaned = cleanUpReplicas({ home: home.top, idleMs: REPLICA_LIFE_MS }).catch((error: unknown) =>
      printStatus(`Old replicas were not deleted. ${messageOf(error)}`, 'yellow'),
    );
    const close = async (): Promise<void> => {
      await session.dispose().finally(release);
      await cleaned;
    };
    return { session, close };
  }

  const release = lock(runId);
  try {
    const session = await resumeAgentSession(runId, config);
    return { session, close: () => session.dispose().finally(release) };
  } catch (error) {
    release();
    throw error;
  }
}

export async function withSession<T>(
  config: SessionConfig,
  runId: string | undefined,
  work: (session: AgentSession) => Promise<T>,
): Promise<T> {
  const held = await holdSession(config, runId);
  try {
    return await work(held.session);
  } finally {
    await held.close();
  }
}
