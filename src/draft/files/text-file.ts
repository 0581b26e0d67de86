import iconv from 'iconv-lite';
import { Refusal } from '../../base/errors.js';
import { getOrCreate } from '../../base/maps.js';
import { encodingFor } from '../../text/decode.js';
import { editsBetween } from '../changes/line-diff.js';
import { applyEdits, joinRawLines, newlineOf, rawLines, splitLines, type Edit } from '../changes/lines.js';

/** A file as the model sees it, without a byte order mark and with LF line ends, and the one way to write it back. */
export class TextFile {
  readonly text: string;
  readonly lines: string[];
  private readonly encoding: string;
  private readonly mark: Buffer;
  private readonly body: Buffer;
  private readonly decoded: string;
  private isClean: boolean | undefined;

  constructor(bytes: Buffer, encoding: string) {
    ({ encoding: this.encoding, mark: this.mark } = encodingFor(bytes, encoding));
    this.body = bytes.subarray(this.mark.length);
    this.decoded = this.decode(this.body);
    this.text = withLineFeeds(this.decoded);
    this.lines = splitLines(this.text);
  }

  /** The bytes of the file with this text. Only new lines are encoded, so every other byte survives. */
  withText(text: string): Buffer {
    return this.withEdits(this.editsTo(text));
  }

  /** A file that has no line end yet takes the line ends of the text. */
  editsTo(text: string): Edit[] {
    return editsBetween(this.lines, splitLines(this.decoded.includes('\n') ? withLineFeeds(text) : text));
  }

  withEdits(textEdits: Edit[]): Buffer {
    const { lines } = this;
    const raw = rawLines(this.body, newlineOf(this.mark));
    const decoded = this.decoded.length === this.text.length ? lines : splitLines(this.decoded);
    const edits = textEdits.map((edit) => {
      // An edit of a long diff can take in lines that have not changed.
      const unchanged = new Map<string | undefined, number[]>();
      for (let at = edit.end - 1; at >= edit.start; at--) getOrCreate(unchanged, lines[at], () => []).push(at);
      const bytesOf = (line: string, index: number): string =>
        raw[unchanged.get(line)?.pop() ?? -1] ?? this.encode(line.replace('\n', lineEndFor(decoded, edit, index)));
      return { ...edit, lines: edit.lines.map(bytesOf) };
    });
    return Buffer.concat([this.mark, joinRawLines(applyEdits(raw, edits))]);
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

  private decodesCleanly(): boolean {
    this.isClean ??= !this.decoded.includes('\ufffd') || iconv.encode(this.decoded, this.encoding).equals(this.body);
    return this.isClean;
  }
}

export function withLineFeeds(text: string): string {
  return text.replace(/(?<!\r)\r+\n/g, '\n');
}

/** The line end of the line that this one replaces, else of its nearest neighbour. */
function lineEndFor(lines: string[], { start, end }: Edit, index: number): string {
  const at = Math.max(0, Math.min(start + index, end - 1));
  const model = [lines[at], lines[at - 1]].find((line) => line?.endsWith('\n'));
  return model?.endsWith('\r\n') ? '\r\n' : '\n';
}
