import * as l10n from '@vscode/l10n';
import type { ToolLabel } from '../protocol/tool-label.js';

/** The name of an agent's call that is like none of Tiller's tools. */
export const OTHER_TOOL = 'agent_tool';

export function externalLabels(): Record<string, ToolLabel> {
  return { [OTHER_TOOL]: { icon: 'tools', verb: l10n.t('Call') } };
}
