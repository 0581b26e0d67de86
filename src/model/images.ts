import noImagesPrompt from '../../prompts/no-images.md';
import type { Image } from '../protocol/events/attachments.js';
import { ModelError, type ModelRequest } from './provider.js';

const ABOUT_IMAGES = /image|vision|multi-?modal|content.{0,30}must be a string/i;

export function dataUrlOf({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

export function hasImages({ messages }: ModelRequest): boolean {
  return messages.some((message) => message.role === 'user' && message.images?.length);
}

/** Judged by the text, since servers refuse images with any status, even 404 and 500. */
export function refusesImages(error: unknown): boolean {
  return error instanceof ModelError && error.fault !== 'overflow' && ABOUT_IMAGES.test(error.message);
}

export function withoutImages(request: ModelRequest): ModelRequest {
  const messages = request.messages.map((message) =>
    message.role === 'user' && message.images?.length
      ? { role: message.role, text: `${message.text}\n${noImagesPrompt.trim()}` }
      : message,
  );
  return { ...request, messages };
}
