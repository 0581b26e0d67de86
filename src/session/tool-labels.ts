import { delegateLabel } from '../agents/tools/delegate.js';
import { proposeLabel } from '../agents/tools/propose.js';
import { externalLabels } from '../external/labels.js';
import { askLabel } from '../goal/tools/ask.js';
import { goalLabel } from '../goal/tools/goal.js';
import { planLabel } from '../goal/tools/plan.js';
import { symbolLabel } from '../languages/symbol-tool.js';
import { callLabel } from '../mcp/call.js';
import { findLabel } from '../mcp/find.js';
import type { ToolLabel } from '../protocol/tool-label.js';
import { createDefaultRegistry } from '../tools/default-registry.js';
import { browserLabel } from '../web/browser-tool.js';

/** The labels of Tiller's own tools, for a chat that is read without a session. */
export function builtInToolLabels(): Record<string, ToolLabel> {
  return {
    ...createDefaultRegistry().labels(),
    delegate: delegateLabel(),
    propose: proposeLabel(),
    ask: askLabel(),
    goal: goalLabel(),
    plan: planLabel(),
    symbol: symbolLabel(),
    browser: browserLabel(),
    mcp_call: callLabel(),
    mcp_find: findLabel(),
    ...externalLabels(),
  };
}
