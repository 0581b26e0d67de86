// One measurement for edits.js, in a process of its own so that warm-up is its own too.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { measured, scriptedSession } from './scripted-session.js';

const FILE = 'large.txt';
/** With a byte order mark or CRLF, a file just under the limit of 8 MB has fewer lines. */
const FORMATS = {
  LF: { count: 600_000, encode: (text) => Buffer.from(text) },
  CRLF: { count: 560_000, encode: (text) => Buffer.from(text.replaceAll('\n', '\r\n')) },
  'UTF-16': { count: 300_000, encode: (text) => Buffer.from(`\ufeff${text}`, 'utf16le') },
};

const [what, cwd, home] = process.argv.slice(2);
const { session, prepare, call } = scriptedSession(cwd, home);
const git = (...args) =>
  execa('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], { cwd });

function textOf(count, lineAt) {
  let text = '';
  for (let start = 0; start < count; start += 1000)
    text += Array.from({ length: 1000 }, (_, offset) => lineAt(start + offset)).join('');
  return text;
}

/** From the model's call to the list of hunks: decoding, diffing, encoding and logging included. */
async function hunks() {
  const text = textOf(20_000, (n) => `const value${n} = ${n % 100 === 50 ? 'before' : 'same'}(${n});\n`);
  fs.writeFileSync(path.join(cwd, 'large.js'), text);
  await call('write', { path: 'small.js', content: '' });
  let review;
  const { totalMs } = await measured(async () => {
    await call('edit', { path: 'large.js', old_string: 'before', new_string: 'after', replace_all: true });
    review = await session.changes.review('large.js');
  });
  return { totalMs, hunks: review.hunks.length };
}

/** Each step ends with the file's review. */
async function largeFile({ count, encode }) {
  const save = (lineAt) => fs.writeFileSync(path.join(cwd, FILE), encode(textOf(count, lineAt)));
  const plain = (n) => `row ${n} =${n % 10}\n`;
  save(plain);
  for (const args of [['init'], ['add', '--all'], ['commit', '--quiet', '--message', 'Begin']]) await git(...args);
  await call('write', { path: 'small.js', content: '' });
  await call('shell', { command: 'true' });

  const results = {};
  let review;
  const step = async (name, work = () => {}) => {
    const result = await measured(async () => {
      await work();
      review = await session.changes.review(FILE);
    });
    results[name] = { ...result, hunks: review.hunks.length };
  };
  const edit = (n) => prepare('edit', { path: FILE, old_string: plain(n), new_string: `edited ${n}\n` });
  /** Writes "Row" for "row" in every so many lines. */
  const rewrite = (every) => {
    const script = `
      const bytes = fs.readFileSync('${FILE}');
      for (let at = 0, n = 0; (at = bytes.indexOf('r', at + 1)) > 0; ) if (++n % ${every} === 0) bytes[at] -= 32;
      fs.writeFileSync('${FILE}', bytes);`;
    return prepare('shell', { command: `node -e "${script}"` });
  };

  await step('edit', edit(100_500));
  await step('second edit', edit(200_500));
  await step('command, scattered', rewrite(1000));
  await step('verdict, scattered', () => session.verify({ command: 'true' }));
  save((n) => (n === 50_250 ? 'saved\n' : plain(n)));
  await step("user's save");
  await step('accept', () => session.changes.accept([review.hunks[1].id]));
  await step('reject', () => session.changes.reject([review.hunks[1].id]));
  await step('command, uncommitted file', rewrite(777));
  await step('command, every line', rewrite(1));
  const content = textOf(count, (n) => (n % 1000 === 300 ? `new ${n}\n` : plain(n)));
  await session.changes.reject(review.hunks.map(({ id }) => id));
  await step('write, scattered', prepare('write', { path: FILE, content }));
  return results;
}

console.log(JSON.stringify(await (what === 'hunks' ? hunks() : largeFile(FORMATS[what]))));
await session.dispose();
