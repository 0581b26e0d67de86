import { randomUUID } from 'node:crypto';
import type { AgentConfig } from '../runtime/config.js';
import { createDraft } from '../runtime/draft.js';
import { createServices } from '../runtime/services.js';
import { ContentStore } from '../store/content-store.js';
import { Home } from '../store/home.js';
import type { AgentSession } from './types.js';

export type SpareReplica = Pick<AgentSession, 'warmUp' | 'dispose'>;

/** A replica for a session that does not exist yet. The first session of the workspace that needs one takes it. */
export function createSpareReplica(config: AgentConfig): SpareReplica {
  const home = new Home(config.cwd, config.home);
  const runId = randomUUID();
  // Its draft stays empty, so nothing is ever stored or logged.
  const services = createServices(config, home, runId, new ContentStore(home.session(runId)));
  const { commands } = createDraft(services, config, { record: () => undefined, show: () => undefined }, {});
  return {
    warmUp: ({ forCheck } = {}) => commands.replicas.warmUp(forCheck ? 'check' : 'work'),
    dispose: () => commands.dispose(),
  };
}
