import readline from 'node:readline';

const PROMPT = '> ';

/** The input line at the bottom of a terminal. Output goes above it, so that typed text stays intact. */
export class Keyboard {
  /** Gets each line that answers no question. */
  onLine: (line: string) => void = () => undefined;
  private readonly input = readline.createInterface({ input: process.stdin, output: process.stderr, prompt: PROMPT });
  private answer: ((line: string) => void) | undefined;
  /** What was being typed when a question came. It must not become the answer. */
  private setAside = '';
  private isClosed = false;

  static get isAvailable(): boolean {
    return process.stdin.isTTY && process.stderr.isTTY;
  }

  constructor() {
    this.input.on('line', (line) => this.handleLine(line.trim()));
    // While a line is being read, the terminal sends no signal of its own.
    this.input.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'));
    this.input.on('close', () => {
      this.isClosed = true;
      this.handleLine('');
    });
    this.input.prompt();
  }

  /** Resolves to an empty answer once the user has closed the input. */
  ask(prompt: string): Promise<string> {
    if (this.isClosed) return Promise.resolve('');
    this.setAside += this.input.line;
    this.input.write(null, { ctrl: true, name: 'e' });
    this.input.write(null, { ctrl: true, name: 'u' });
    this.above(() => this.input.setPrompt(prompt));
    return new Promise((resolve) => (this.answer = resolve));
  }

  above(write: () => void): void {
    if (this.isClosed) return write();
    const { rows } = this.input.getCursorPos();
    this.erase(rows);
    write();
    // readline moves up by the rows of a wrapped line before it redraws the line.
    process.stderr.write('\n'.repeat(rows));
    this.input.prompt(true);
  }

  close(): void {
    if (!this.isClosed) this.erase(this.input.getCursorPos().rows);
    this.answer = undefined;
    this.input.close();
  }

  private handleLine(line: string): void {
    const { answer } = this;
    this.answer = undefined;
    if (!this.isClosed) {
      this.input.setPrompt(PROMPT);
      this.input.prompt();
      this.input.write(this.setAside);
      this.setAside = '';
    }
    if (answer) answer(line);
    else if (line) this.onLine(line);
  }

  private erase(rows: number): void {
    readline.moveCursor(process.stderr, 0, -rows);
    readline.cursorTo(process.stderr, 0);
    readline.clearScreenDown(process.stderr);
  }
}
