import type { Cause } from '../protocol/events/events.js';

/** Why an external agent cannot go on. The message is for the user. */
export class AgentError extends Error {
  constructor(
    readonly fault: Extract<Cause, `agent-${string}`>,
    message: string,
  ) {
    super(message);
  }
}
