import { loadTransport } from '../../net/request.js';
import type { ApiFormat } from '../http/api-format.js';
import { ChatReply } from './chat-reply.js';
import { toChatRequest } from './chat-request.js';
import { listOpenAIModels, postForEvents } from './client.js';
import { ResponsesReply } from './responses-reply.js';
import { toResponsesRequest } from './responses-request.js';

export const CHAT: ApiFormat = {
  refusals: {
    'free-turns': /roles must alternate|unexpected role|successive user|tool call ids? (was|should be)/i,
    usage: /stream_options|include_usage/,
    caching: /cache_control/,
    'template-arguments': /chat_template_kwargs|enable_thinking/,
    'returned-reasoning': /messages\b.{0,80}\breasoning\b/is,
    'effort-off': /effort|reasoning|thinking/i,
    effort: /effort|reasoning|thinking/i,
  },
  load: loadTransport,
  listModels: listOpenAIModels,
  send: (connection, request, target, signal) =>
    postForEvents(connection, '/chat/completions', toChatRequest(request, target), signal),
  newReader: (options, target) => new ChatReply(options, target),
};

export const RESPONSES: ApiFormat = {
  refusals: {
    'encrypted-reasoning': /encrypted content is not supported|'include'/i,
    'thinking-summary': /reasoning\.summary|reasoning summaries|'reasoning'/i,
    'effort-off': /effort|'none'|'reasoning'/i,
    effort: /effort|'reasoning'/i,
  },
  load: loadTransport,
  listModels: listOpenAIModels,
  send: (connection, request, target, signal) =>
    postForEvents(connection, '/responses', toResponsesRequest(request, target), signal),
  newReader: (options, target) => new ResponsesReply(options, target),
};
