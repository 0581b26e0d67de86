import { stripVTControlCharacters } from 'node:util';

const HEAD = 8_000;
const TAIL = 16_000;

/** A command's output in bounded memory: its start and its end, as a terminal would finally show them. */
export class OutputBuffer {
  private head = '';
  private tail = '';
  private dropped = 0;

  append(chunk: string): void {
    const room = HEAD - this.head.length;
    this.head += chunk.slice(0, room);
    const tail = this.tail + chunk.slice(room);
    this.dropped += Math.max(0, tail.length - TAIL);
    this.tail = tail.slice(-TAIL);
  }

  toString(): string {
    const gap = this.dropped > 0 ? `\n[${this.dropped} characters of output are left out here]\n` : '';
    return stripVTControlCharacters(this.head + gap + this.tail)
      .split('\n')
      .map((line) => line.split('\r').findLast((drawn) => drawn !== '') ?? '')
      .join('\n')
      .replace(/[^\P{Cc}\n\t]|\p{Surrogate}/gu, '');
  }
}
