// The numbered folder in which one request waits for its reply.
import fs from 'node:fs';
import path from 'node:path';
import { parseReply } from './reply-text.js';

const STATUS = 'status.txt';
const REPLY = 'reply.txt';
const ERROR = 'error.txt';

export class RequestFolder {
  #folder;
  #log;
  /** The text of the reply that was last refused, so that it is refused once. */
  #refused = '';

  /** Takes the number after the highest in `parent`, so that no earlier reply is ever read for a new request. */
  constructor(parent, log) {
    fs.mkdirSync(parent, { recursive: true, mode: 0o700 });
    const highest = Math.max(0, ...requestsIn(parent).map(Number));
    this.name = String(highest + 1).padStart(4, '0');
    this.#folder = path.join(parent, this.name);
    this.#log = log;
    fs.mkdirSync(this.#folder);
  }

  /** The status is written last, so whoever sees it finds the other files whole. */
  open(files) {
    for (const [file, content] of Object.entries(files)) fs.writeFileSync(this.#at(file), content);
    fs.writeFileSync(this.#at(STATUS), 'waiting\n');
    this.#log(`${this.name} waiting: read ${this.#at('new.md')} and write ${REPLY} beside it`);
  }

  /** Undefined until there is a reply that is whole and well formed. */
  readReply(tools) {
    const text = readIfPresent(this.#at(REPLY));
    if (text === '' || text === this.#refused) return undefined;
    try {
      return parseReply(text, tools);
    } catch (error) {
      this.#refused = text;
      fs.writeFileSync(this.#at(ERROR), `${error.message}\n`);
      this.#log(`${this.name} still waiting: ${error.message}`);
      return undefined;
    }
  }

  /** `status` is 'answered', 'cancelled' by the client, or 'abandoned' by a relay that stops. */
  end(status) {
    fs.rmSync(this.#at(ERROR), { force: true });
    fs.writeFileSync(this.#at(STATUS), `${status}\n`);
    this.#log(`${this.name} ${status}`);
  }

  #at(file) {
    return path.join(this.#folder, file);
  }
}

/** A relay that was killed leaves requests that look as if they still waited. */
export function abandonWaiting(parent) {
  for (const name of requestsIn(parent)) {
    const file = path.join(parent, name, STATUS);
    if (readIfPresent(file) === 'waiting\n') fs.writeFileSync(file, 'abandoned\n');
  }
}

function requestsIn(parent) {
  const folders = fs.readdirSync(parent, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => name).filter((name) => /^\d{4,}$/.test(name));
}

function readIfPresent(file) {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch (error) {
    if (error.code === 'ENOENT') return '';
    throw error;
  }
}
