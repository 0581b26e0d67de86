import { setImmediate as yieldToHost } from 'node:timers/promises';
import iconv from 'iconv-lite';
import { Refusal } from '../../../base/errors.js';
import { encodingFor } from '../../../text/decode.js';
import { newlineOf } from '../../changes/lines.js';

const SLICE_BYTES = 2 ** 20;

export async function* slices(bytes: Buffer): AsyncGenerator<Buffer> {
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) yield yieldToHost(bytes.subarray(at, at + SLICE_BYTES));
}

/** Decodes bytes as they come. Throws `refusal` if their start is not text. */
export async function* decoded(
  source: AsyncIterable<Buffer>,
  configured: string,
  refusal: string,
): AsyncGenerator<string> {
  let decoder: ReturnType<typeof iconv.getDecoder> | undefined;
  for await (const bytes of source) {
    if (!decoder && !newlineOf(bytes)) throw new Refusal(refusal);
    decoder ??= iconv.getDecoder(encodingFor(bytes, configured).encoding);
    yield decoder.write(bytes);
  }
  yield decoder?.end() ?? '';
}
