// The external agents in the model picker and in an empty chat.
import * as vscode from 'vscode';
import { installCommandOf, isInstalled, nameOf } from '../../external/find-agents.js';
import { KNOWN_AGENTS, type KnownAgent } from '../../external/known-agents.js';
import { platform } from '../../platform/platform.js';
import { plainText } from '../plain-text.js';
import { availableAgents, chosenAgentId, errorInCustomAgents, saveAgent } from './agent-settings.js';

export interface AgentRow extends vscode.QuickPickItem {
  description: string;
  take: () => Promise<void>;
}

/** The agents that can be picked, and those that lack only their adapter. */
export function agentRows(): AgentRow[] {
  const ready = availableAgents().map(({ id, agent }) => ({
    label: plainText(nameOf(agent)),
    description: vscode.l10n.t("works in Tiller's draft"),
    iconPath: new vscode.ThemeIcon(id === chosenAgentId() ? 'check' : 'blank'),
    take: async () => saveAgent(id),
  }));
  const lacking = KNOWN_AGENTS.filter(
    (known) => known.program && platform.findProgram(known.program) && !isInstalled(known),
  );
  const adapters = lacking.map((known) => ({
    label: known.name,
    description: vscode.l10n.t('install its adapter first'),
    iconPath: new vscode.ThemeIcon('blank'),
    take: () => offerInstall(known),
  }));
  return [...ready, ...adapters];
}

export function otherAgentRow(): vscode.QuickPickItem & Pick<AgentRow, 'take'> {
  const error = errorInCustomAgents();
  return {
    label: vscode.l10n.t('Another Agent…'),
    detail: error && plainText(error.replace(/\s+/g, ' ')),
    iconPath: new vscode.ThemeIcon(error ? 'warning' : 'add'),
    take: async () => vscode.commands.executeCommand('workbench.action.openSettings', 'tiller.agent'),
  };
}

/** The user runs the command. The agent is picked now, so the next message goes to it. */
async function offerInstall(known: KnownAgent): Promise<void> {
  const terminal = vscode.window.createTerminal(known.name);
  terminal.show();
  terminal.sendText(installCommandOf(known), false);
  await saveAgent(known.id);
}
