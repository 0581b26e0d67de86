import { toChatRequest } from '../../src/model/openai/chat-request.js';
import { encodeBody } from '../../src/model/openai/encoded-body.js';
import { serverTraits } from '../../src/model/servers.js';

/** The Chat Completions request that a hosted server would get. Nothing is sent. */
export function chatBodyFor(baseURL, { request = { system: '', tools: [], messages: [] }, model = 'm', effort } = {}) {
  const target = { model, effort, provider: baseURL, server: serverTraits(baseURL), info: {}, uses: () => true };
  return JSON.parse(encodeBody(Object.entries(toChatRequest(request, target))));
}
