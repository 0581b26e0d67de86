import * as l10n from '@vscode/l10n';
import { AgentError } from '../../external/agent-error.js';
import { launchOf } from '../../external/launch.js';
import type { ExternalAgent } from '../../runtime/config.js';
import type { Outcome } from './diagnosis.js';

/** The agent is not started, since it would need the user's yes to its hosts. */
export function tryAgent(agent: ExternalAgent): Outcome {
  try {
    const { name, argv } = launchOf(agent, process.env);
    return { status: 'ok', detail: l10n.t('{0} is at {1}. Its sign-in was not tried.', name, argv[0]) };
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    return { status: 'failed', detail: error.message, remedy: l10n.t('Install it, or pick another agent.') };
  }
}
