import * as vscode from 'vscode';
import { isMode, PLAN, type AgentOffer, type AgentOption } from '../../protocol/events/external.js';
import type { Chats } from '../chat/chats.js';
import { plainText } from '../plain-text.js';
import { chosenAgentName, saveDefaultOption } from './agent-settings.js';

type Row = vscode.QuickPickItem & { choice?: { option: AgentOption; value: string } };

/** One list with all the choices of the chosen agent. A new chat starts with the same, except for a chat's mode. */
export async function pickAgentOption({ current: chat, agentOffers }: Chats): Promise<void> {
  const offer = agentOffers.of(chat?.state);
  if (!offer?.options.length) {
    void vscode.window.showInformationMessage(whyNone(offer));
    return;
  }
  const rows = inOrder(offer).flatMap((option): Row[] => [
    { label: plainText(option.name), kind: vscode.QuickPickItemKind.Separator },
    ...option.choices.map(({ value, name, description = '' }) => ({
      label: plainText(name),
      description: plainText(description),
      iconPath: new vscode.ThemeIcon(value === option.value ? 'check' : 'blank'),
      choice: { option, value },
    })),
  ]);
  const { choice } =
    (await vscode.window.showQuickPick(rows, {
      title: offer.agent,
      placeHolder: vscode.l10n.t('Pick a mode, a model or another option'),
    })) ?? {};
  if (!choice) return;
  const { option, value } = choice;
  const hasStarted = chat?.state.agentOffer?.agent === offer.agent;
  if (hasStarted) chat.session.dispatch({ type: 'set-agent-option', id: option.id, value });
  if (!hasStarted || !isMode(option)) await saveDefaultOption(offer.agent, option.id, value);
}

/** The names of the agent's model and, while it plans, of that mode. They are for the button that opens the list. */
export function describeOptions(offer: AgentOffer | undefined): string[] | undefined {
  if (!offer?.options.length) return undefined;
  const shown = inOrder(offer).filter(({ category, value }) => value === PLAN || category === 'model');
  return shown.flatMap((option) => option.choices.find(({ value }) => value === option.value)?.name ?? []);
}

/** The modes are few, and the models may be hundreds. */
function inOrder({ options }: AgentOffer): AgentOption[] {
  const listed = options.filter((option) => option.choices.length > 1 || !isMode(option));
  return listed.toSorted((a, b) => Number(isMode(b)) - Number(isMode(a)));
}

function whyNone(offer: AgentOffer | undefined): string {
  const name = chosenAgentName();
  if (name === undefined) return vscode.l10n.t('No external agent is picked.');
  return offer
    ? vscode.l10n.t('{0} offers no options.', plainText(name))
    : vscode.l10n.t('{0} lists its options once it has started. Send it a message first.', plainText(name));
}
