import type { ModelRequest, ToolSpec } from '../model/provider.js';
import { Compactor } from './compaction/compactor.js';
import { Summariser } from './compaction/summariser.js';
import { Meter } from './meter.js';
import { orchestrate, type OrchestratorParts } from './orchestrator.js';
import { partsOf, requestOf, type PromptPart } from './prompt/layers.js';
import type { Ending, Run } from './run.js';

export type LoopParts = Omit<OrchestratorParts, 'request' | 'meter' | 'compactor'> & { tools: ToolSpec[] };

export interface Loop {
  /** Lets the model work until it is done. */
  work: (run: Run) => Promise<Ending>;
  /** What the next request would hold, were it sent now. */
  preview: () => Promise<PromptPart[]>;
}

export function createLoop(parts: LoopParts): Loop {
  const { history, tools, router, briefer, events } = parts;
  const request = (): ModelRequest => requestOf(history.briefing, tools, history.entries);
  const meter = new Meter(router, events);
  const summariser = new Summariser({ router, meter, events });
  const compactor = new Compactor({ history, router, summariser, events, request, restate: () => briefer.restate() });
  return {
    work: (run) => orchestrate({ ...parts, request, meter, compactor }, run),
    async preview() {
      const { briefing, notes } = await briefer.pending();
      const added = notes.map(({ text, layer }) => ({ layer, message: { role: 'user', text } as const }));
      return partsOf(briefing, tools, [...history.entries, ...added]);
    },
  };
}
