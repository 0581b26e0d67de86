// Writes the bundle that translators start from. With --check, fails if it is out of date instead.
import fs from 'node:fs';
import path from 'node:path';
import { getL10nJson } from '@vscode/l10n-dev';

const BUNDLE = 'l10n/bundle.l10n.json';

const files = fs.readdirSync('src', { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const sources = files.map((file) => ({
  extension: path.extname(file),
  contents: fs.readFileSync(path.join('src', file), 'utf8'),
}));
const strings = await getL10nJson(sources.filter(({ contents }) => contents.includes('l10n.t(')));
const bundle = `${JSON.stringify(strings, Object.keys(strings).sort(), 2)}\n`;

if (!process.argv.includes('--check')) fs.writeFileSync(BUNDLE, bundle);
else if (fs.readFileSync(BUNDLE, 'utf8') !== bundle) {
  console.error(`${BUNDLE} is out of date. Run: npm run l10n`);
  process.exitCode = 1;
}
