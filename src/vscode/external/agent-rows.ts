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

/** The agents that can be picked, and those that lack only their adapter. `withMissing` adds those that are not installed. */
export function agentRows({ withMissing = false } = {}): AgentRow[] {
  const ready = availableAgents().map(({ id, agent }) => ({
    label: plainText(nameOf(agent)),
    description: vscode.l10n.t("works in Tiller's draft"),
    iconPath: new vscode.ThemeIcon(id === chosenAgentId() ? 'check' : 'blank'),
    take: async () => saveAgent(id),
  }));
  const lacking = KNOWN_AGENTS.filter((known) => !isInstalled(known)).flatMap((known) => {
    const hasProgram = known.program !== undefined && platform.findProgram(known.program) !== undefined;
    if (!hasProgram && !withMissing) return [];
    return {
      label: known.name,
      description: hasProgram
        ? vscode.l10n.t('install its adapter first')
        : vscode.l10n.t('not on your PATH: install it'),
      iconPath: new vscode.ThemeIcon('cloud-download'),
      take: () => offerInstall(known),
    };
  });
  return [...ready, ...lacking];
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
