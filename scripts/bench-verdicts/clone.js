import fs from 'node:fs';
import path from 'node:path';
import { git } from './git.js';
import { copy } from './scratch.js';

/** A clone of the user's checkout with a copy of its ignored files, such as node_modules. It is made on first use. */
export class Clone {
  #checkout;
  #folder;
  #ignored;

  constructor(checkout, folder) {
    this.#checkout = checkout;
    this.#folder = folder;
  }

  /** Puts the files at a revision, removes what earlier checks left, and returns the folder. */
  at(revision) {
    this.#ignored ??= this.#create();
    git(this.#folder, 'checkout', '--quiet', '--force', '--detach', revision);
    git(this.#folder, 'clean', '--quiet', '-ffdx', ...this.#ignored.map((pattern) => `--exclude=${pattern}`));
    return this.#folder;
  }

  #create() {
    git(this.#checkout, 'clone', '--quiet', '--no-hardlinks', '--no-checkout', '.', this.#folder);
    const listing = git(this.#checkout, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
    const entries = listing.split('\0').filter(Boolean);
    for (const entry of entries) copy(path.join(this.#checkout, entry), path.join(this.#folder, entry));

    // An older .gitignore may not name these entries.
    const patterns = entries.map((entry) => `/${entry}`);
    fs.mkdirSync(path.join(this.#folder, '.git/info'), { recursive: true });
    fs.writeFileSync(path.join(this.#folder, '.git/info/exclude'), patterns.join('\n'));
    return patterns;
  }
}
