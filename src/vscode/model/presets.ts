import { OPENAI_URL } from './model-settings.js';

/** A part in angle brackets is the user's to fill in. */
export const PRESETS = {
  OpenAI: OPENAI_URL,
  Azure: 'https://<resource>.openai.azure.com/openai/v1',
  OpenRouter: 'https://openrouter.ai/api/v1',
  DeepSeek: 'https://api.deepseek.com/v1',
  Hunyuan: 'https://api.hunyuan.cloud.tencent.com/v1',
  Gemini: 'https://generativelanguage.googleapis.com/v1beta/openai',
  Anthropic: 'https://api.anthropic.com/v1',
  Ollama: 'http://localhost:11434/v1',
  'LM Studio': 'http://localhost:1234/v1',
  'llama.cpp': 'http://localhost:8080/v1',
};
