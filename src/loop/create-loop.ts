import type { ModelRequest, ToolSpec } from '../model/provider.js';
import { Compactor } from './compaction/compactor.js';
import { Summariser } from './compaction/summariser.js';
import { consulting, type ConsultFor, type ConsultParts } from './consult.js';
import { Meter } from './meter.js';
import { orchestrate, type OrchestratorParts } from './orchestrator.js';
import { partsOf, requestOf, type PromptPart } from './prompt/layers.js';
import type { RunOutcome, Run } from './run.js';
import { SideRequests } from './side-requests.js';

export type LoopParts = Omit<OrchestratorParts, 'request' | 'meter' | 'compactor'> & {
  tools: ToolSpec[];
  redact: ConsultParts['redact'];
};

export interface Loop {
  /** Lets the model work until it is done. */
  work: (run: Run) => Promise<RunOutcome>;
  consultFor: ConsultFor;
  /** What the next request would hold, were it sent now. */
  preview: () => Promise<PromptPart[]>;
}

export function createLoop(parts: LoopParts): Loop {
  const { history, tools, router, promptBuilder, events } = parts;
  const request = (): ModelRequest => requestOf(history.briefing, tools, history.entries);
  const meter = new Meter(() => router.budgetUsd > 0 || parts.maxCostUsd() < Infinity, events);
  const sideRequests = new SideRequests(router, meter, events);
  const summariser = new Summariser({ router, sideRequests, events });
  const compactor = new Compactor({
    history,
    router,
    summariser,
    events,
    request,
    restate: () => promptBuilder.restate(),
  });
  return {
    work: (run) => orchestrate({ ...parts, request, meter, compactor }, run),
    consultFor: consulting({ ...parts, meter }),
    async preview() {
      const { briefing, notes } = await promptBuilder.pending();
      const added = notes.map(({ text, layer }) => ({ layer, message: { role: 'user', text } as const }));
      return partsOf(briefing, tools, [...history.entries, ...added]);
    },
  };
}
