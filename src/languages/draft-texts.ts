import { Refusal } from '../base/errors.js';
import type { DraftFiles } from '../draft/files/draft-files.js';

/** A larger source is generated, and would only slow a server down. */
export const MAX_SOURCE_BYTES = 2 ** 21;

/** The draft's texts of these files, as the model's tools see them. Files that are gone, secret, binary or too large are left out. */
export async function draftTexts(paths: Iterable<string>, files: DraftFiles): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const path of new Set(paths)) {
    const file = await files.open(path).catch((error: unknown) => {
      if (error instanceof Refusal) return undefined;
      throw error;
    });
    if (file?.exists && file.text.length <= MAX_SOURCE_BYTES) texts.set(path, file.text);
  }
  return texts;
}
