// A conversation is sent whole at each turn, so each of its messages is turned into bytes only once.
import type { Message } from '../provider.js';

const COMMA = 0x2c;
/** Room for the turns to come. */
const GROWTH = 1.5;
const encodings = new WeakMap<Message, { form: string; bytes: Buffer }>();

/** A list in a body, as chunks of items that are already JSON. */
export class EncodedList {
  constructor(readonly chunks: Buffer[]) {}
}

/** Cached, since messages are never mutated. `form` must name everything else that the items depend on. */
export function encodeOnce(message: Message, form: string, toItems: () => unknown[]): Buffer {
  const known = encodings.get(message);
  if (known?.form === form) return known.bytes;
  const bytes = encodeItems(toItems());
  encodings.set(message, { form, bytes });
  return bytes;
}

export function encodeItems(items: unknown[]): Buffer {
  return Buffer.from(JSON.stringify(items).slice(1, -1));
}

/** The JSON of an object that has these fields. It is written into `spare` if that is large enough. */
export function encodeBody(fields: [string, unknown][], spare?: ArrayBufferLike): Buffer {
  const lists: Buffer[][] = [];
  let text = '{';
  for (const [index, [name, value]] of fields.filter(([, given]) => given !== undefined).entries()) {
    text += `${index > 0 ? ',' : ''}${JSON.stringify(name)}:`;
    if (value instanceof EncodedList) {
      lists.push(
        [Buffer.from(`${text}[`)],
        value.chunks.filter((chunk) => chunk.length > 0),
      );
      text = ']';
    } else text += JSON.stringify(value);
  }
  lists.push([Buffer.from(`${text}}`)]);
  return joined(lists, spare);
}

/** Puts a comma between the chunks of a list, and nothing between lists. */
function joined(lists: Buffer[][], spare: ArrayBufferLike | undefined): Buffer {
  let most = 0;
  for (const chunks of lists) for (const chunk of chunks) most += chunk.length + 1;
  const bytes = spare && spare.byteLength >= most ? Buffer.from(spare) : Buffer.alloc(Math.ceil(most * GROWTH));
  let length = 0;
  for (const chunks of lists) {
    chunks.forEach((chunk, index) => {
      if (index > 0) bytes[length++] = COMMA;
      bytes.set(chunk, length);
      length += chunk.length;
    });
  }
  return bytes.subarray(0, length);
}
