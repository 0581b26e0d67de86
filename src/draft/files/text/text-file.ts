import iconv from 'iconv-lite';
import { Refusal } from '../../../base/errors.js';
import { getOrCreate } from '../../../base/maps.js';
import { encodingFor } from '../../../text/decode.js';
import { bytesWithEdits, IndexedLines, type Lines } from '../../changes/diff/indexed-lines.js';
import { editsBetween, quickEditsBetween } from '../../changes/diff/line-diff.js';
import { newlineOf, type Edit } from '../../changes/lines.js';

/** A file as the model sees it, without a byte order mark and with LF line ends, and the one way to write it back. */
export class TextFile {
  readonly text: string;
  private readonly encoding: string;
  private readonly mark: Buffer;
  private readonly body: Buffer;
  private readonly decoded: string;
  private indexed: IndexedLines | undefined;
  private isClean: boolean | undefined;

  constructor(bytes: Buffer, encoding: string) {
    ({ encoding: this.encoding, mark: this.mark } = encodingFor(bytes, encoding));
    this.body = bytes.subarray(this.mark.length);
    this.decoded = this.decode(this.body);
    this.text = withLineFeeds(this.decoded);
  }

  get lines(): Lines {
    return (this.indexed ??= new IndexedLines(this.text));
  }

  /** The bytes of the file with this text. Only new lines are encoded, so every other byte survives. */
  withText(text: string): Buffer {
    return this.withEdits(this.editsTo(text));
  }

  editsTo(text: string): Edit[] {
    return editsBetween(this.lines, this.linesFor(text));
  }

  /** The same edits, or undefined if finding them would hold up the host. */
  quickEditsTo(text: string): Edit[] | undefined {
    return quickEditsBetween(this.lines, this.linesFor(text));
  }

  withEdits(textEdits: Edit[]): Buffer {
    const { lines } = this;
    const raw = new IndexedLines(this.body.toString('latin1'), newlineOf(this.mark));
    const decoded = this.decoded.length === this.text.length ? lines : new IndexedLines(this.decoded);
    const edits = textEdits.map((edit) => {
      // An edit of a long diff can take in lines that have not changed.
      const unchanged = new Map<string | undefined, number[]>();
      for (let at = edit.end - 1; at >= edit.start; at--) getOrCreate(unchanged, lines.at(at), () => []).push(at);
      const bytesOf = (line: string, index: number): string =>
        raw.at(unchanged.get(line)?.pop() ?? -1) ?? this.encode(line.replace('\n', lineEndFor(decoded, edit, index)));
      return { ...edit, lines: edit.lines.map(bytesOf) };
    });
    return Buffer.concat([this.mark, bytesWithEdits(raw, edits)]);
  }

  /** A file that has no line end yet takes the line ends of the text. */
  private linesFor(text: string): Lines {
    return new IndexedLines(this.decoded.includes('\n') ? withLineFeeds(text) : text);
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
  return text.includes('\r') ? text.replace(/(?<!\r)\r+\n/g, '\n') : text;
}

/** The line end of the line that this one replaces, else of its nearest neighbour. */
function lineEndFor(lines: Lines, { start, end }: Edit, index: number): string {
  const at = Math.max(0, Math.min(start + index, end - 1));
  const model = [lines.at(at), lines.at(Math.max(0, at - 1))].find((line) => line?.endsWith('\n'));
  return model?.endsWith('\r\n') ? '\r\n' : '\n';
}
