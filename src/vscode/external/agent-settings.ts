// The external agents in the user's own settings. A workspace has no say in which program runs.
import * as vscode from 'vscode';
import * as z from 'zod';
import { orUndefined } from '../../base/errors.js';
import { agentNamed, isInstalled, nameOf } from '../../external/find-agents.js';
import { KNOWN_AGENTS } from '../../external/known-agents.js';
import type { ExternalAgent } from '../../runtime/config.js';
import { listSetting, userSetting } from '../model/model-settings.js';

/** `id` is what `tiller.agent.name` holds when the agent is chosen. */
export interface AvailableAgent {
  id: string;
  agent: ExternalAgent;
}

const names = z.array(z.string()).optional();
const customSchema = z.strictObject({
  name: z.string().trim().min(1),
  command: z.string().trim().min(1),
  args: names,
  env: z.record(z.string(), z.string()).optional(),
  hosts: names,
  folder: z.strictObject({ path: z.string().min(1), signIn: names, history: names }).optional(),
});
const optionsSchema = z.record(z.string(), z.record(z.string(), z.string())).catch({});

export function chosenAgentId(): string | undefined {
  const name = userSetting('agent.name');
  return (typeof name === 'string' && name.trim()) || undefined;
}

/** The agent that does the work in place of Tiller's model. A name that nothing has is taken for a command. */
export function chosenAgent(): ExternalAgent | undefined {
  const id = chosenAgentId();
  if (id === undefined) return undefined;
  return withOptions(
    customAgents().find(({ name }) => name === id) ?? orUndefined(() => agentNamed(id)) ?? { command: id },
  );
}

export function chosenAgentName(): string | undefined {
  const agent = chosenAgent();
  return agent && nameOf(agent);
}

/** Those that are installed, and those of the user's settings. */
export function availableAgents(): AvailableAgent[] {
  const known = KNOWN_AGENTS.filter(isInstalled).map(({ id }) => ({ id, agent: agentNamed(id) }));
  const custom = customAgents().map((agent) => ({ id: agent.name, agent }));
  return [...known, ...custom].map(({ id, agent }) => ({ id, agent: withOptions(agent) }));
}

/** What is wrong with `tiller.agent.custom`. Its other entries still count. */
export function errorInCustomAgents(): string | undefined {
  const { error } = z.array(customSchema).safeParse(listSetting('agent.custom'));
  return error && vscode.l10n.t('The setting {0} is wrong: {1}', 'tiller.agent.custom', z.prettifyError(error));
}

export function saveAgent(id: string | undefined): Thenable<void> {
  return save('name', id);
}

/** The values that the options of this agent have in a new chat. */
export function defaultOptionsOf(agent: string): Record<string, string> {
  return optionsSchema.parse(userSetting('agent.options'))[agent] ?? {};
}

export function saveDefaultOption(agent: string, id: string, value: string): Thenable<void> {
  const all = optionsSchema.parse(userSetting('agent.options'));
  return save('options', { ...all, [agent]: { ...all[agent], [id]: value } });
}

export function customAgents(): z.infer<typeof customSchema>[] {
  return listSetting('agent.custom').flatMap((given) => customSchema.safeParse(given).data ?? []);
}

function withOptions(agent: ExternalAgent): ExternalAgent {
  return { ...agent, options: defaultOptionsOf(nameOf(agent)) };
}

function save(name: string, value: unknown): Thenable<void> {
  return vscode.workspace.getConfiguration('tiller.agent').update(name, value, vscode.ConfigurationTarget.Global);
}
