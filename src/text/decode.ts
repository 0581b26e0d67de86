const MARKS = [
  { name: 'utf8bom', encoding: 'utf8', bytes: Buffer.from([0xef, 0xbb, 0xbf]) },
  { name: 'utf16le', encoding: 'utf16le', bytes: Buffer.from([0xff, 0xfe]) },
  { name: 'utf16be', encoding: 'utf16be', bytes: Buffer.from([0xfe, 0xff]) },
];

/** A file's encoding by its byte order mark, else `configured`. An empty file gets the mark that this implies. */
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
  const start = bytes.toString('latin1', 0, 4);
  const unmarked = /^[^\0]\0/.test(start) ? 'utf-16le' : /^\0+[^\0]/.test(start) ? 'utf-16be' : undefined;
  // Read as narrower characters, wide ones leave zeros between them.
  return (unmarked ? new TextDecoder(unmarked).decode(bytes) : decode(bytes))
    .replaceAll('\0', '')
    .replace(/^(\ufeff|\ufffd\ufffd)/gm, '')
    .replace(/\r+\n?/g, '\n');
}

/** Whether decoded text has the control characters that only binary data has. */
export function looksBinary(text: string): boolean {
  return /[^\P{Cc}\s\u0085]/u.test(text.replaceAll('\x1a', '').replaceAll('\x1b', ''));
}
