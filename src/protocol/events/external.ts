// What is logged about an external agent, which works in the draft in place of Tiller's own loop.

/** A setting that the agent lets its client choose, such as its model or its mode. */
export interface AgentOption {
  id: string;
  name: string;
  /** The protocol names 'mode', 'model' and 'thought_level', among others. */
  category?: string | undefined;
  value: string;
  choices: { value: string; name: string; description?: string | undefined }[];
}

/** Every agent that has a mode for planning gives it this value. */
export const PLAN = 'plan';

/** Whether an option says how the agent works, as opposed to which model does. Such a choice holds only in its chat. */
export function isMode({ category, choices }: AgentOption): boolean {
  return category === 'mode' || choices.some(({ value }) => value === PLAN);
}

/** The settings and the slash commands of the agent with this name. */
export interface AgentOffer {
  agent: string;
  options: AgentOption[];
  commands: { name: string; description: string }[];
}

export type ExternalAgentEvent =
  | ({ type: 'agent-offer' } & AgentOffer)
  /**
   * The agent's own session holds the conversation up to the event `upTo`. `slashCommand` is the event of a later
   * message that it got alone.
   */
  | { type: 'agent-told'; agent: string; session: string; upTo: number; slashCommand?: number | undefined };
