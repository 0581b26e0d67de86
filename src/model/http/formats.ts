import { ANTHROPIC } from '../anthropic/format.js';
import { OLLAMA } from '../ollama/format.js';
import { CHAT, RESPONSES } from '../openai/formats.js';
import type { Api } from '../servers.js';
import type { ApiFormat } from './api-format.js';

export const API_FORMATS: Record<Api, ApiFormat> = {
  chat: CHAT,
  responses: RESPONSES,
  anthropic: ANTHROPIC,
  ollama: OLLAMA,
};
