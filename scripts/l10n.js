// Writes the bundle that translators start from. With --check, fails if it is out of date instead.
import fs from 'node:fs';
import path from 'node:path';
import { getL10nJson } from '@vscode/l10n-dev';

const BUNDLE = 'l10n/bundle.l10n.json';

const L10N_IMPORT = /^import [^;]* from '(vscode|@vscode\/l10n)';$/gm;

/** The extractor compiles a query for each import of each file, which is slow. So it gets one file of each kind. */
function joinedSource(extension) {
  const text = fs
    .readdirSync('src', { recursive: true })
    .filter((file) => path.extname(file) === extension)
    .map((file) => fs.readFileSync(path.join('src', file), 'utf8'))
    .filter((contents) => contents.includes('l10n.t('))
    .join('\n');
  const imports = new Set(text.match(L10N_IMPORT));
  return { extension, contents: [...imports, text.replace(L10N_IMPORT, '')].join('\n') };
}

const strings = await getL10nJson(['.ts', '.tsx'].map(joinedSource));
const bundle = `${JSON.stringify(strings, Object.keys(strings).sort(), 2)}\n`;

if (!process.argv.includes('--check')) fs.writeFileSync(BUNDLE, bundle);
else if (fs.readFileSync(BUNDLE, 'utf8') !== bundle) {
  console.error(`${BUNDLE} is out of date. Run: npm run l10n`);
  process.exitCode = 1;
}
