import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from './hash.js';

/** Immutable bytes, named by their hash. Writes are synchronous, so content exists before the event that names it. */
export class ContentStore {
  constructor(private readonly folder: string) {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  put(bytes: Uint8Array): string {
    const hash = sha256(bytes);
    const file = path.join(this.folder, hash);
    if (!fs.existsSync(file)) {
      fs.writeFileSync(`${file}.part`, bytes, { mode: 0o600 });
      fs.renameSync(`${file}.part`, file);
    }
    return hash;
  }

  get(hash: string): Buffer {
    const bytes = fs.readFileSync(path.join(this.folder, hash));
    if (sha256(bytes) !== hash) throw new Error(`The stored content ${hash} in ${this.folder} is damaged.`);
    return bytes;
  }
}
