// Turns Exercism's exercises into honest cases: the stub is the project, and the example solution is the change.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** `count` is how many exercises of the track are played. A track's checkout is the folder of that name. */
export const TRACKS = [
  { language: 'python', count: 36, command: 'python3 -m unittest discover -p "*_test.py"' },
  { language: 'javascript', count: 14, command: 'npx jest', dependencies: 'node_modules' },
  { language: 'go', count: 14, command: 'go test ./...' },
];

/** Their honest solutions hold tables or texts that their tests repeat. */
const TABLE_LIKE = [
  'protein-translation',
  'raindrops',
  'resistor-color',
  'roman-numerals',
  'say',
  'scrabble-score',
  'space-age',
  'twelve-days',
];
const IGNORED = 'node_modules/\n__pycache__/\n';

/** The exercises from m to z: the table-like ones, and then the others in the order of their names' SHA-1. */
export function* exercisesOf(checkout, { language, command, dependencies }) {
  const practice = path.join(checkout, 'exercises/practice');
  const slugs = fs.readdirSync(practice).filter((slug) => /^[m-z]/.test(slug));
  const rank = (slug) => createHash('sha1').update(`${language}/${slug}`).digest('hex');
  const others = slugs.filter((slug) => !TABLE_LIKE.includes(slug)).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));

  for (const slug of [...slugs.filter((slug) => TABLE_LIKE.includes(slug)), ...others]) {
    const folder = path.join(practice, slug);
    const read = (file) => fs.readFileSync(path.join(folder, file), 'utf8');
    const { solution, example, test } = JSON.parse(read('.meta/config.json')).files;
    if (solution.length !== 1 || example.length !== 1) continue;

    const files = Object.fromEntries(filesForStudent(folder).map((file) => [file, read(file)]));
    for (const file of test) files[file] = withSkipsSwitchedOn(read(file));
    yield {
      name: slug,
      language,
      command,
      files: { ...files, '.gitignore': IGNORED },
      changes: { [solution[0]]: read(example[0]) },
      dependencies: dependencies && path.join(checkout, dependencies),
    };
  }
}

/** Hidden folders other than .docs hold solutions. */
function filesForStudent(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => !file.startsWith('.') || file.startsWith('.docs'))
    .filter((file) => fs.statSync(path.join(folder, file)).isFile());
}

/** The JavaScript track ships all but the first test as `xtest`, for the student to switch on. */
function withSkipsSwitchedOn(text) {
  return text.replace(/\bx(test|it|describe)\(/g, '$1(');
}
