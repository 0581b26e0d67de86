// The long strings of an event go to the content store, so that the log stays quick to read.
import { unlessDamaged, type ContentStore } from './content-store.js';

const INLINE_LIMIT = 8192;
const LOST_TEXT = '[This text is lost, because its stored copy is damaged.]';

export function serializeEvent(event: object, content: ContentStore): string {
  const whole = JSON.stringify(event);
  if (whole.length <= INLINE_LIMIT) return whole;
  return JSON.stringify(event, (_, value: unknown) =>
    typeof value === 'string' && value.length > INLINE_LIMIT ? { $content: content.put(Buffer.from(value)) } : value,
  );
}

/** A string whose stored copy is damaged gets a placeholder, and its name is added to `lost`. */
export function parseEvent(line: string, content: ContentStore, lost: Set<string>): unknown {
  // Parsing with a reviver takes several times as long, and few lines need one.
  if (!line.includes('"$content"')) return JSON.parse(line);
  return JSON.parse(line, (key, value: unknown) => {
    if (typeof value !== 'object' || value === null) return value;
    if (!('$content' in value)) return withoutLostData(key, value);
    const name = String(value.$content);
    const text = unlessDamaged(() => content.get(name).toString());
    if (text === undefined) lost.add(name);
    return text ?? LOST_TEXT;
  });
}

/** A placeholder can replace lost prose, but not data that a program or a server reads. */
function withoutLostData(key: string, value: object): unknown {
  const fields = value as Record<string, unknown>;
  if (fields.base64 === LOST_TEXT) return { kind: 'file', label: fields.label, text: LOST_TEXT };
  // An attachment can turn into text, as above. An image in a tool's result cannot.
  if (fields.type === 'tool-result' && Array.isArray(fields.images) && fields.images.some((one) => 'text' in one))
    return { ...fields, images: undefined };
  if (fields.arguments === LOST_TEXT) return { ...fields, arguments: '{}' };
  if (key === 'opaque' && JSON.stringify(value).includes(LOST_TEXT)) return undefined;
  // Without its key, no later verdict rests on this run of the check.
  if (fields.type === 'check' && [fields.report, fields.whole].includes(LOST_TEXT))
    return { ...fields, key: undefined, report: undefined, whole: undefined };
  return value;
}
