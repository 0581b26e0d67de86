import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { fileThread } from '../../../src/draft/thread/connect.js';
import { listInThread } from '../../../src/draft/thread/list-in-thread.js';
import { canBind } from '../../../src/exec/bind.js';
import { Home } from '../../../src/store/home.js';
import { Project } from '../../support/project.js';
import { eventually, say, shell } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

const manyIgnored = () => ({
  '.gitignore': 'deps/\n',
  'deps/tool': { executable: 'echo ran\n' },
  'deps/link': { link: 'tool' },
  ...Object.fromEntries(Array.from({ length: 4500 }, (_, n) => [`deps/${n % 30}/${n}`, `${n}\n`])),
});
const SUM = 'cat deps/*/* | awk "{ sum += \\$1 } END { print sum }"; deps/link';

describe('the file thread', () => {
  it('copies thousands of ignored files whole, with their modes and links', async () => {
    const { model, pending } = await afterRun({ files: manyIgnored(), script: [shell(SUM)] });
    assert.equal(model.results()[0], `${(4499 * 4500) / 2}\nran\n[exit code 0]`);
    assert.deepEqual(await pending(), []);
  });

  it('finishes a copy that was stopped halfway', async () => {
    const { session, model } = await openSession({
      files: manyIgnored(),
      script: [shell('true'), shell(SUM), say('Done.')],
      hooks: [{ before: ({ input }) => void (input.command === 'true' && setTimeout(() => session.abort(), 150)) }],
    });
    await session.run('Begin.', { mode: 'quick' });
    await session.goOn();
    assert.equal(model.results()[1], `${(4499 * 4500) / 2}\nran\n[exit code 0]`);
  });

  it("stages none of the user's own edits when a sync is stopped beside a background process", async () => {
    const files = Object.fromEntries(Array.from({ length: 2500 }, (_, n) => [`${n % 30}/${n}`, 'old']));
    const { session, project, pending, model } = await afterRun({
      files,
      script: [shell('sleep 60', { background: true }), say('Done.'), shell('true'), shell('cat */* | grep -c old')],
      hooks: [{ before: ({ input }) => void (input.command === 'true' && stopOnceCopying()) }],
    });
    const copy = path.join(
      new Home(project.cwd, project.home).replicas,
      `w${(await canBind()) ? 'b' : 'u'}0/t/a project/0/0`,
    );
    const stopOnceCopying = () => eventually(() => fs.readFileSync(copy, 'utf8') === 'new').then(() => session.abort());
    for (const file of Object.keys(files)) project.write(file, 'new');
    assert.equal((await session.run('Next.', { mode: 'quick' })).status, 'aborted');
    await session.goOn();
    assert.deepEqual([await pending(), model.results().at(-1)], [[], '0\n[exit code 1]']);
  });

  it('is started again if it ends, with a new replica', async () => {
    const { session, model } = await afterRun({ script: [shell('echo made > a'), say('Done.'), shell('cat a')] });
    await fileThread().terminate();
    await session.run('Next.', { mode: 'quick' });
    assert.match(
      model.results()[1],
      /^made\n\[exit code 0\]\n+\[The copy in which your commands ran has been deleted\./,
    );
    await session.dispose();
  });

  it("passes on an error with its code, and an abort with the signal's reason", async () => {
    const { cwd } = new Project({ a: '' });
    const listing = { root: cwd, from: '', withIgnored: true };
    await assert.rejects(listInThread({ ...listing, from: 'x'.repeat(300) }), { code: 'ENAMETOOLONG' });
    await assert.rejects(listInThread(listing, AbortSignal.abort(new Error('Enough'))), /Enough/);
  });

  it('starts under --input-type, and lets the process end', async () => {
    const { cwd } = new Project({ a: '' });
    const script = `import { listInThread } from './src/draft/thread/list-in-thread.js';
      console.log((await listInThread({ root: process.argv[1], from: '' })).files.join());`;
    const flags = ['--import=./test/support/load-source.js', '--input-type=module'];
    assert.equal((await execa('node', [...flags, '-e', script, cwd])).stdout, 'a');
  });
});
