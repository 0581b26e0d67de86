import { ServerModel, type ServerModelOptions } from '../http/server-model.js';

export type OpenAICompatibleOptions = ServerModelOptions;

/** A model behind any server that speaks one of OpenAI's APIs. Where the server has a better API, that one is used. */
export class OpenAICompatibleProvider extends ServerModel {}
