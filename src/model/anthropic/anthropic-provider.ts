import { ServerModel, type ServerModelOptions } from '../http/server-model.js';
import { ANTHROPIC_URL } from '../servers.js';

export interface AnthropicOptions extends Omit<ServerModelOptions, 'baseURL' | 'api'> {
  /** The part before `/v1/messages`. Default: Anthropic's own server. */
  baseURL?: string;
}

/** A model behind Anthropic's Messages API. */
export class AnthropicProvider extends ServerModel {
  constructor({ baseURL = ANTHROPIC_URL, ...options }: AnthropicOptions) {
    super({ ...options, baseURL, api: 'anthropic' });
  }
}
