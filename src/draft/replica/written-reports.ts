import fs from 'node:fs';
import path from 'node:path';
import { MAX_TEXT_BYTES } from '../changes/version.js';
import { childOf } from '../files/paths.js';
import { unlessUnreadable, walkNames } from '../files/walk.js';
import { stampOf } from '../index/stamp.js';
import type { Manifest } from './manifest.js';

const REPORT = /\.(xml|trx)$/;
const NO_REPORTS = new Set(['.git', '.venv', 'node_modules']);

/** The text of each XML or TRX file that a command has written to a replica since a time. */
export async function writtenReports(
  tree: string,
  manifest: Manifest,
  since: number,
  mayDiffer: (file: string) => boolean,
): Promise<string[]> {
  const texts: string[] = [];
  const take = (file: string): void => {
    const stats = unlessUnreadable(() => fs.lstatSync(path.join(tree, file)));
    const isWritten = stats && stats.ctimeMs >= since && stampOf(stats) !== manifest.get(file)?.copy;
    if (isWritten && stats.isFile() && stats.size <= MAX_TEXT_BYTES)
      texts.push(new TextDecoder().decode(fs.readFileSync(path.join(tree, file))));
  };
  await walkNames(tree, (folder, entries) => {
    for (const { name } of entries) if (REPORT.test(name)) take(childOf(folder, name));
    return entries
      .filter((entry) => entry.isDirectory() && !NO_REPORTS.has(entry.name))
      .map(({ name }) => childOf(folder, name))
      .filter(mayDiffer);
  });
  return texts;
}
