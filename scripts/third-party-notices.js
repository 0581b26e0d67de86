import fs from 'node:fs';
import path from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
export const SEPARATOR = `\n\n${'-'.repeat(80)}\n\n`;

/** The name and licence of every package that one of these files comes from. */
export function thirdPartyNotices(files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = [...folders].map(noticeFor).sort();
  const opening = 'Tiller includes the software below, and ripgrep by Andrew Gallant (MIT or Unlicense).';
  return `${[opening, ...new Set(notices)].join(SEPARATOR)}\n`;
}

export function noticeFor(folder) {
  const read = (file) => fs.readFileSync(path.join(folder, file), 'utf8').trim();
  const { name, version, license, author, repository } = JSON.parse(read('package.json'));
  const texts = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (!license && texts.length === 0) throw new Error(`${name} names no licence, so it cannot be shipped.`);
  return [
    `${name} ${version} (${license ?? 'see below'})`,
    texts.length === 0 && author?.name,
    repository?.url ?? repository,
    ...texts.map(read),
  ]
    .filter(Boolean)
    .join('\n\n');
}
