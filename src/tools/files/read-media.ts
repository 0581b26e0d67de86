import { Refusal } from '../../base/errors.js';
import { decodeMedia, MAX_MEDIA_BYTES } from '../../media/media.js';
import type { ContentBlock, ToolContext } from '../tool.js';

const MAX_PAGES = 50;

export async function readImage(path: string, { files, signal }: ToolContext): Promise<ContentBlock[]> {
  const bytes = await files.bytes(path, MAX_MEDIA_BYTES.image, signal);
  const { image, original, shown } = await decodeMedia(path, 'image', { bytes }, signal);
  const isScaled = shown.width !== original.width || shown.height !== original.height;
  const scaling = isScaled ? `, shown at ${shown.width}×${shown.height}` : '';
  return [
    { type: 'text', text: `[An image of ${original.width}×${original.height} pixels${scaling}.]` },
    { type: 'image', ...image },
  ];
}

/** `offset` is the first page, and `limit` the number of pages. */
export async function readPdf(
  { path, offset = 1, limit = MAX_PAGES }: { path: string; offset?: number | undefined; limit?: number | undefined },
  { files, signal, maxCharacters }: ToolContext,
): Promise<ContentBlock[]> {
  const bytes = await files.bytes(path, MAX_MEDIA_BYTES.pdf, signal);
  const request = { bytes, firstPage: Math.floor(offset), maxPages: Math.min(limit, MAX_PAGES), maxCharacters };
  const { pages, pageCount, lacksText } = await decodeMedia(path, 'pdf', request, signal);
  const last = pages.at(-1)?.number;
  if (last === undefined) throw new Refusal(`${path} has only ${pageCount} page${pageCount === 1 ? '' : 's'}.`);

  const texts = pages.map(
    ({ number, text }) => `[Page ${number} of ${pageCount}]\n${text || '[It has no text. It may be a scan.]'}`,
  );
  if (lacksText)
    texts.push('[Chinese, Japanese or Korean text is missing here, since its font cannot be read. Try pdftotext.]');
  if (last < pageCount) texts.push(`[Read on with offset ${last + 1}.]`);
  return [{ type: 'text', text: texts.join('\n\n') }];
}
