const MARKS = [
  { name: 'utf8bom', encoding: 'utf8', bytes: Buffer.from([0xef, 0xbb, 0xbf]) },
  { name: 'utf16le', encoding: 'utf16le', bytes: Buffer.from([0xff, 0xfe]) },
  { name: 'utf16be', encoding: 'utf16be', bytes: Buffer.from([0xfe, 0xff]) },
];

/** `configured` is for bytes without a byte order mark. An empty file gets the mark that its encoding implies. */
export function encodingFor(bytes: Buffer, configured: string): { encoding: string; mark: Buffer } {
  const implied = MARKS.find(({ name }) => name === configured);
  const known =
    bytes.length === 0 ? implied : MARKS.find((mark) => mark.bytes.equals(bytes.subarray(0, mark.bytes.length)));
  return { encoding: known?.encoding ?? (implied ? 'utf8' : configured), mark: known?.bytes ?? Buffer.alloc(0) };
}

/** The text of a file that is only read, by its byte order mark, else as UTF-8. */
export function decode(bytes: Buffer): string {
  return new TextDecoder(encodingFor(bytes, 'utf8').encoding.replace('utf', 'utf-')).decode(bytes);
}

/**
 * The text of a file of settings or rules, with line feeds, however it was saved: also as UTF-16 without a mark, as
 * UTF-32, or with lines that Windows PowerShell's `>>` appended in UTF-16.
 */
export function decodeLines(bytes: Buffer): string {
  return decodeAnyWidth(bytes)
    .replace(/\ufeff/g, '')
    .replace(/\r+\n?|[\u0085\u2028\u2029]/g, '\n');
}

function decodeAnyWidth(bytes: Buffer): string {
  if (!bytes.includes(0)) return decode(bytes);
  const view = bytes.toString('latin1');
  if (bytes.length % 4 === 0 && /^(\xff\xfe|[^\0]\0)\0\0/.test(view)) return decodeUtf32(bytes);
  if (bytes.length % 4 === 0 && /^\0\0(\xfe\xff|\0[^\0])/.test(view)) return decodeUtf32(Buffer.from(bytes).swap32());
  if (/^(\xff\xfe|[^\0]\0[^\0]\0)/.test(view)) return new TextDecoder('utf-16le').decode(bytes);
  if (/^(\xfe\xff|\0[^\0]\0[^\0])/.test(view)) return new TextDecoder('utf-16be').decode(bytes);
  return Buffer.from(view.replace(/\xff\xfe|\0/g, ''), 'latin1').toString();
}

function decodeUtf32(littleEndian: Buffer): string {
  const points = Array.from({ length: littleEndian.length / 4 }, (_, index) => littleEndian.readUInt32LE(index * 4));
  return points.map((point) => (point > 0x10ffff ? '\ufffd' : String.fromCodePoint(point))).join('');
}

/** Whether decoded text has the control characters that only binary data has. */
export function looksBinary(text: string): boolean {
  return /[^\P{Cc}\s\u0085]/u.test(text.replaceAll('\x1a', '').replaceAll('\x1b', ''));
}
