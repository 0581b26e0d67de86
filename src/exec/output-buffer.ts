import { stripVTControlCharacters } from 'node:util';

const HEAD = 4000;
const FAILURES = 6000;
const TAIL = 14_000;
/** Very long output is searched for failures only up to this length. */
const MAX_SEARCHED = 8_000_000;
const MAX_LINE = 200;
const LINES_AFTER_FAILURE = 4;
/** How test runners and compilers begin to tell of a failure. */
const FAILURE =
  /^\s*(not ok|FAIL|ERROR\b|[✖✗×●] |E {3}|--- FAIL|\w*(Error|Exception):)|\berror( TS\d+|\[E\d+\])?:|\bFAILED$|\bpanicked at/;

/** A command's output in bounded memory, as a terminal would finally show it: its start, its end, and failures between. */
export class OutputBuffer {
  private head = '';
  private tail = '';
  private dropped = 0;
  private failures = '';
  private openLine = '';
  private linesOwed = 0;

  append(chunk: string): void {
    const room = HEAD - this.head.length;
    this.head += chunk.slice(0, room);
    const tail = this.tail + chunk.slice(room);
    const excess = Math.max(0, tail.length - TAIL);
    if (excess > 0 && this.dropped < MAX_SEARCHED) this.keepFailures(tail.slice(0, excess));
    this.dropped += excess;
    this.tail = tail.slice(excess);
  }

  toString(): string {
    const leftOut = `\n[${this.dropped} characters of output are left out here`;
    const gap = this.failures
      ? `${leftOut}, except these first failures:]\n${this.failures}[The end of the output:]\n`
      : `${leftOut}]\n`;
    return stripVTControlCharacters(this.head + (this.dropped > 0 ? gap : '') + this.tail)
      .split('\n')
      .map((line) => line.split('\r').findLast((drawn) => drawn !== '') ?? '')
      .join('\n')
      .replace(/[^\P{Cc}\n\t]|\p{Surrogate}/gu, '');
  }

  private keepFailures(text: string): void {
    const lines = (this.openLine + text).split('\n');
    this.openLine = lines.pop()?.slice(0, MAX_LINE) ?? '';
    for (const whole of lines) {
      if (this.failures.length >= FAILURES) return;
      const line = stripVTControlCharacters(whole.slice(0, MAX_LINE)).trimEnd();
      if (FAILURE.test(line)) this.linesOwed = 1 + LINES_AFTER_FAILURE;
      if (this.linesOwed-- > 0) this.failures += `${line}\n`;
    }
  }
}
