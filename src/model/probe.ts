import probePrompt from '../../prompts/probe.md';
import toolDescription from '../../prompts/tools/probe.md';
import type { ModelProvider } from './provider.js';

const TOOL = {
  name: 'ping',
  description: toolDescription.trim(),
  parameters: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
};

/** Whether a model makes a tool call when told to. Rejects with a `ModelError` if it cannot be asked. */
export async function callsTools(provider: ModelProvider, signal: AbortSignal): Promise<boolean> {
  const text = probePrompt.trim();
  const request = { system: text, messages: [{ role: 'user', text } as const], tools: [TOOL] };
  const { calls } = await provider.complete(request, { signal, onText: () => undefined });
  return calls.some(({ name }) => name === TOOL.name);
}
