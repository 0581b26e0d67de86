import iconv from 'iconv-lite';
import { Refusal } from '../store/errors.js';
import { applyEdits, editsBetween, joinRawLines, newlineOf, rawLines, splitLines, type Edit } from './lines.js';

const MARKS = [
  { name: 'utf8bom', encoding: 'utf8', bytes: Buffer.from([0xef, 0xbb, 0xbf]) },
  { name: 'utf16le', encoding: 'utf16le', bytes: Buffer.from([0xff, 0xfe]) },
  { name: 'utf16be', encoding: 'utf16be', bytes: Buffer.from([0xfe, 0xff]) },
];

/** A file as the model sees it, without a byte order mark and with LF line ends, and the one way to write it back. */
export class TextFile {
  readonly text: string;
  private readonly encoding: string;
  private readonly mark: Buffer;
  private readonly body: Buffer;
  private readonly decoded: string;

  /** `encoding` is for bytes without a byte order mark. An empty file gets the mark that its encoding implies. */
  constructor(bytes: Buffer, encoding: string) {
    const implied = MARKS.find(({ name }) => name === encoding);
    const mark =
      bytes.length === 0 ? implied : MARKS.find((known) => known.bytes.equals(bytes.subarray(0, known.bytes.length)));
    this.encoding = mark?.encoding ?? (implied ? 'utf8' : encoding);
    this.mark = mark?.bytes ?? Buffer.alloc(0);
    this.body = bytes.subarray(this.mark.length);
    this.decoded = this.decode(this.body);
    this.text = withLineFeeds(this.decoded);
  }

  /** The bytes of the file with this text. Only changed lines are encoded, so every other byte survives. */
  withText(text: string): Buffer {
    const lines = splitLines(this.decoded);
    const hasLineEnds = this.decoded.includes('\n');
    const edits = editsBetween(splitLines(this.text), splitLines(hasLineEnds ? withLineFeeds(text) : text));
    const encoded = edits.map((edit) => ({
      ...edit,
      lines: edit.lines.map((line, index) => this.encode(line.replace('\n', lineEndFor(lines, edit, index)))),
    }));
    return Buffer.concat([this.mark, joinRawLines(applyEdits(rawLines(this.body, newlineOf(this.mark)), encoded))]);
  }

  private decode(bytes: Buffer): string {
    return iconv.decode(bytes, this.encoding, { stripBOM: false });
  }

  private encode(line: string): string {
    const bytes = iconv.encode(line, this.encoding);
    if (/\P{ASCII}/u.test(line)) {
      if (!this.decodesCleanly()) {
        throw new Refusal(
          `The file is not valid ${this.encoding}, so a changed line must be plain ASCII. This one is not: ${line}`,
        );
      }
      if (this.decode(bytes) !== line)
        throw new Refusal(`The file's encoding, ${this.encoding}, cannot hold this line: ${line}`);
    }
    return bytes.toString('latin1');
  }

  private isClean: boolean | undefined;

  private decodesCleanly(): boolean {
    this.isClean ??= !this.decoded.includes('\ufffd') || iconv.encode(this.decoded, this.encoding).equals(this.body);
    return this.isClean;
  }
}

export function withLineFeeds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** The line end of the line that this one replaces, else of its nearest neighbour. */
function lineEndFor(lines: string[], { start, end }: Edit, index: number): string {
  const at = Math.max(0, Math.min(start + index, end - 1));
  const model = [lines[at], lines[at - 1]].find((line) => line?.endsWith('\n'));
  return model?.endsWith('\r\n') ? '\r\n' : '\n';
}
