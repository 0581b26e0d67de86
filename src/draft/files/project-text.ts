import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { unlessCode } from '../../base/errors.js';
import { childOf } from './paths.js';
import { entriesIn } from './walk.js';

const MAX_DEPTH = 5;
const NOT_OWN = /^(?:\..*|node_modules|site-packages|venv|vendor|target|build|dist|__pycache__)$/;

const manifestSchema = z
  .object({
    scripts: z.record(z.string(), z.string()).catch({}),
    packageManager: z.string().optional().catch(undefined),
  })
  .catch({ scripts: {}, packageManager: undefined });

/** The text of one of the project's own files. It is empty if there is no such file. */
export function textAt(root: string, file: string): string {
  const unreadable = ['ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'ENAMETOOLONG'];
  return new TextDecoder().decode(unlessCode(unreadable, () => fs.readFileSync(path.resolve(root, file))));
}

/** A package.json that is missing or broken has no scripts. */
export function manifestIn(folder: string): z.infer<typeof manifestSchema> {
  return manifestSchema.parse(parse(textAt(folder, 'package.json')));
}

/** The plain rules of a Makefile, with its simple variables filled in. */
export function makeRulesIn(folder: string): { target: string; needs: string[]; recipe: string[] }[] {
  const text = textAt(folder, 'Makefile')
    .replaceAll('\r', '')
    .replace(/\\\n\s*/g, ' ');
  const values = new Map([...text.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]));
  const filled = text.replace(
    /\$[({](\w+)[)}]/g,
    (_, name: string) => values.get(name) ?? (name === 'MAKE' ? 'make' : ''),
  );
  return [...filled.matchAll(/^(\w[\w./-]*) *:(?!=)(.*)((?:\n\t.*)*)/gm)].map(
    ([, target = '', needs = '', recipe = '']) => ({
      target,
      needs: needs.split(/\s+/).filter(Boolean),
      recipe: recipe.split(/\n\t[@+-]*/).filter(Boolean),
    }),
  );
}

/** The project's files, the nearest first, without hidden folders and those of dependencies and build output. */
export function* ownFilesIn(root: string): Generator<string> {
  const folders = [''];
  for (const folder of folders) {
    for (const entry of entriesIn(path.join(root, folder))) {
      const file = childOf(folder, entry.name);
      if (!entry.isDirectory()) yield file;
      else if (!NOT_OWN.test(entry.name) && file.split('/').length <= MAX_DEPTH) folders.push(file);
    }
  }
}
