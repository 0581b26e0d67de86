import type { Consult, ModelProvider } from '../model/provider.js';
import { ModelRouter } from '../model/router.js';
import type { Events } from '../protocol/events/events.js';
import type { Run } from '../protocol/run.js';
import { shortened } from './history.js';
import type { Meter } from './meter.js';
import { SideRequests, type SideRequest } from './side-requests.js';

interface Dependencies {
  router: ModelRouter;
  meter: Meter;
  events: Events;
  /** For text that goes to a model without passing the log. */
  redact: (text: string) => Promise<string>;
}

interface ConsultOptions extends Partial<Pick<SideRequest, 'role' | 'maxCharacters'>> {
  /** Replaces the role's models. */
  model?: ModelProvider | undefined;
  /** Shows no progress, because nobody waits for the answer. */
  isQuiet?: boolean;
}

export type ConsultFor = (run: Run, options?: ConsultOptions) => Consult;

const MAX_CONSULTED_CHARACTERS = 60_000;
const MAX_ADVICE_CHARACTERS = 1500;

export function createConsult({ router: usual, meter, events, redact }: Dependencies): ConsultFor {
  return (run, { role = 'review', maxCharacters = MAX_ADVICE_CHARACTERS, model, isQuiet } = {}) =>
    async (system, text) => {
      const router = model ? new ModelRouter([model]) : usual;
      if (!isQuiet) events.show({ type: 'consulting', since: Date.now() });
      // A character for each token of the window leaves ample room for the answer.
      const fitted = shortened(await redact(text), Math.min(router.tokenLimitFor(role), MAX_CONSULTED_CHARACTERS));
      return new SideRequests(router, meter, events).ask({ role, system, text: fitted, maxCharacters, isQuiet }, run);
    };
}
