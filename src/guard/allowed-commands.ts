import fs from 'node:fs';
import { unlessMissing } from '../store/errors.js';

/** The commands that the user always allows in one workspace, each to the letter. The file has a JSON string a line. */
export class AllowedCommands {
  constructor(private readonly file: string) {}

  /** A line that is no JSON string allows nothing. */
  list(): string[] {
    const lines = unlessMissing(() => fs.readFileSync(this.file, 'utf8').split('\n')) ?? [];
    return lines.flatMap((line) => {
      try {
        const command: unknown = JSON.parse(line);
        return typeof command === 'string' ? [command] : [];
      } catch {
        return [];
      }
    });
  }

  add(command: string): void {
    this.save([...new Set([...this.list(), command])]);
  }

  remove(commands: string[]): void {
    this.save(this.list().filter((command) => !commands.includes(command)));
  }

  private save(commands: string[]): void {
    fs.writeFileSync(this.file, commands.map((command) => `${JSON.stringify(command)}\n`).join(''), { mode: 0o600 });
  }
}
