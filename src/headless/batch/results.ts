import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readJsonLines } from '../../store/json-lines.js';
import { lockFolder } from '../lock-folder.js';
import { resultSchema, type BatchJob, type JobResult } from './job.js';

const storedSchema = resultSchema.extend({ id: z.string(), key: z.string() });
export type StoredResult = z.infer<typeof storedSchema>;

/** A batch's folder: `results.jsonl`, and a patch for each job that has one. It is whole after every job. */
export class Results {
  private readonly byId: Map<string, StoredResult>;

  /** This process has the folder to itself until it ends. */
  constructor(readonly folder: string) {
    fs.mkdirSync(folder, { recursive: true });
    process.once('exit', lockFolder(folder, folder));
    this.byId = new Map(
      readJsonLines(path.join(folder, 'results.jsonl'), storedSchema).map((result) => [result.id, result]),
    );
  }

  get all(): StoredResult[] {
    return [...this.byId.values()];
  }

  /** The result of this job, unless the job's input has changed since. */
  of({ id, key }: BatchJob): StoredResult | undefined {
    const result = this.byId.get(id);
    return result?.key === key ? result : undefined;
  }

  /** A result that is not final never replaces a final one. */
  add({ id, key }: BatchJob, { patch, ...rest }: JobResult): StoredResult {
    const result = { id, ...rest, key };
    if (!result.isFinal && this.byId.get(id)?.isFinal) return result;
    if (patch === undefined) fs.rmSync(this.patchOf(id), { force: true });
    else fs.writeFileSync(this.patchOf(id), Buffer.from(patch, 'base64'));
    this.byId.set(id, result);
    this.writeLines('results.jsonl', this.all);
    return result;
  }

  patchOf(id: string): string {
    return path.join(this.folder, `${id}.patch`);
  }

  /** Writes atomically, and without an empty line, which other tools refuse. */
  writeLines(name: string, values: unknown[]): void {
    const file = path.join(this.folder, name);
    fs.writeFileSync(`${file}.part`, values.map((value) => `${JSON.stringify(value)}\n`).join(''));
    fs.renameSync(`${file}.part`, file);
  }
}
