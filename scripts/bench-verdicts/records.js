import fs from 'node:fs';
import path from 'node:path';

/** A file of JSON lines, each with an `id`. The last line of an id counts. */
export class Records {
  #file;
  #byId;

  constructor(file) {
    const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
    this.#file = file;
    this.#byId = new Map(lines.map((line) => JSON.parse(line)).map((record) => [record.id, record]));
  }

  get(id) {
    return this.#byId.get(id);
  }

  add(record) {
    fs.mkdirSync(path.dirname(this.#file), { recursive: true });
    fs.appendFileSync(this.#file, `${JSON.stringify(record)}\n`);
    this.#byId.set(record.id, record);
    return record;
  }
}
