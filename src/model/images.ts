import * as l10n from '@vscode/l10n';
import noImagesPrompt from '../../prompts/no-images.md';
import type { Image } from '../protocol/events/attachments.js';
import { ModelError, type ModelRequest } from './provider.js';

const ABOUT_IMAGES = /image|\bvision|multi-?modal|content.{0,30}must be a string/i;

export function dataUrlOf({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

export function imagesIn({ messages }: ModelRequest): Image[] {
  return messages.flatMap((message) => (message.role === 'user' && message.images) || []);
}

export function hasImages(request: ModelRequest): boolean {
  return imagesIn(request).length > 0;
}

/** For a model that is known to take no images, so that it need not be asked. */
export function noImagesError(model: string): ModelError {
  return new ModelError('request', l10n.t('{0} takes no images.', model), { said: 'no images' });
}

/** Judged by the text, since servers refuse images with any status, even 404 and 500. */
export function refusesImages(error: unknown): boolean {
  if (!(error instanceof ModelError) || error.fault === 'overflow' || error.response.status === 429) return false;
  return ABOUT_IMAGES.test(error.response.said ?? error.message);
}

/** Tells the model where images are left out. The same request is returned if it has none of them. */
export function withoutImages(request: ModelRequest, refused: WeakSet<Image>): ModelRequest {
  if (!imagesIn(request).some((image) => refused.has(image))) return request;
  const messages = request.messages.map((message) =>
    message.role === 'user' && message.images?.some((image) => refused.has(image))
      ? { role: message.role, text: `${message.text}\n${noImagesPrompt.trim()}` }
      : message,
  );
  return { ...request, messages };
}
