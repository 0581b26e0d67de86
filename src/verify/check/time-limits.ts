import fs from 'node:fs';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { unlessMissing } from '../../base/errors.js';

const limitsSchema = z
  .array(z.object({ command: z.string(), insteadOfMs: z.number(), ms: z.number().positive() }))
  .catch([]);

/** How long the user has agreed to wait for each command of a workspace. Changing the setting resets the limit. */
export class TimeLimits {
  constructor(private readonly file: string) {}

  of(command: string, settingMs: number): number {
    return this.all().find((limit) => limit.command === command && limit.insteadOfMs === settingMs)?.ms ?? settingMs;
  }

  remember(command: string, settingMs: number, ms: number): void {
    const others = this.all().filter((limit) => limit.command !== command);
    fs.writeFileSync(this.file, JSON.stringify([...others, { command, insteadOfMs: settingMs, ms }]), { mode: 0o600 });
  }

  private all(): z.infer<typeof limitsSchema> {
    return limitsSchema.parse(parse(unlessMissing(() => fs.readFileSync(this.file, 'utf8')) ?? ''));
  }
}
