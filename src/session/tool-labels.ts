import * as l10n from '@vscode/l10n';
import type { ToolLabel } from '../protocol/tool-label.js';
import { createDefaultRegistry } from '../tools/default-registry.js';

/**
 * The labels of Tiller's own tools, for a chat that is read without a session. A feature's tools exist only in a
 * session, so their labels are repeated here. A test keeps the two the same.
 */
export function builtInToolLabels(): Record<string, ToolLabel> {
  return {
    ...createDefaultRegistry().labels(),
    plan: { icon: 'checklist', verb: l10n.t('Plan') },
    ask: { icon: 'question', verb: l10n.t('Ask') },
    goal: { icon: 'target', verb: l10n.t('Goal') },
    delegate: { icon: 'organization', verb: l10n.t('Delegate') },
    propose: { icon: 'target', verb: l10n.t('Propose') },
    mcp_find: { icon: 'plug', verb: l10n.t('Find MCP tools'), counts: 'tools' },
    mcp_call: { icon: 'plug', verb: l10n.t('Call') },
  };
}
