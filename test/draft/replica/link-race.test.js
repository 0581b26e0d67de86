import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../../src/base/errors.js';
import { listFiles } from '../../../src/draft/files/list-files.js';
import { ReplicaTree } from '../../../src/draft/replica/replica-tree.js';
import { inPinnedFolder, pinned, readCopy, removeCopy } from '../../../src/draft/replica/tree-files.js';
import { searchReplica } from '../../../src/draft/files/search-files.js';
import { afterTest } from '../../support/clean-up.js';
import { Project } from '../../support/project.js';
import { call, shell } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const { signal } = new AbortController();
const TERMS = { realSecrets: false, registryLogins: false, standIns: { key: 'k', publicValues: [] }, hidden: [] };
const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];

/** Swaps a folder for a link and back, as fast as it can. */
const SWAPPER = `
const fs = require('node:fs');
const [folder, spare, leadsTo] = process.argv.slice(1);
const attempt = (call) => { try { call(); } catch {} };
console.log('ready');
for (;;) {
  attempt(() => fs.renameSync(folder, spare));
  attempt(() => fs.symlinkSync(leadsTo, folder));
  attempt(() => fs.unlinkSync(folder));
  attempt(() => fs.renameSync(spare, folder));
  attempt(() => fs.rmSync(spare, { recursive: true }));
}`;

/** Swaps likewise, with pauses of many lengths, and fills the folder again after it has been removed. */
const REFILLER = `
const fs = require('node:fs');
const [folder, spare, leadsTo] = process.argv.slice(1);
const attempt = (call) => { try { call(); } catch {} };
const pause = (microseconds) => { for (const end = performance.now() + microseconds / 1000; performance.now() < end; ); };
console.log('ready');
for (let round = 0; ; round++) {
  attempt(() => fs.mkdirSync(spare));
  for (const name of ${JSON.stringify(NAMES)}) attempt(() => fs.writeFileSync(spare + '/' + name, ''));
  attempt(() => fs.symlinkSync(leadsTo, folder));
  attempt(() => fs.unlinkSync(folder));
  attempt(() => fs.renameSync(spare, folder));
  pause(round % 200);
  attempt(() => fs.renameSync(folder, spare));
  attempt(() => fs.symlinkSync(leadsTo, folder));
}`;

async function whileRunning(scriptAndArguments, work) {
  const child = spawn(process.execPath, ['-e', ...scriptAndArguments]);
  try {
    await once(child.stdout, 'data');
    await work();
  } finally {
    child.kill('SIGKILL');
    await once(child, 'exit');
  }
}

function swap(folder, leadsTo) {
  fs.renameSync(folder, `${folder}-before`);
  fs.symlinkSync(leadsTo, folder);
}

/** A replica of a project, and a folder of the user's with the same names, to which a link could lead. */
async function replicaBesideOutside(host = {}) {
  const project = new Project(Object.fromEntries(NAMES.map((name) => [`src/${name}`, 'project\n'])));
  const outside = new Project(Object.fromEntries([...NAMES, 'private'].map((name) => [name, 'outside\n'])));
  const staged = [];
  const replica = await ReplicaTree.lease(
    { workspace: project.cwd, pool: project.shared, store: project.home, purpose: 'work', isBound: true },
    {
      overlaid: async () => ({ type: 'file', bytes: Buffer.from('draft\n') }),
      hasRoomFor: async () => true,
      misplacedAmong: async () => [],
      stage: async (file, _seen, written) => void staged.push(`${file} ${written?.bytes}`),
      showProgress: async () => {},
      ...host,
    },
  );
  afterTest(() => replica.release());
  const sync = (overlay = []) => replica.sync(new Map(overlay), { bytes: undefined, leftOut: [] }, TERMS);
  await sync();
  const { tree } = replica.layout();
  return { replica, sync, staged, outside, tree, folder: path.join(tree, 'src') };
}

(process.platform === 'linux' ? describe : describe.skip)('a folder of a replica that becomes a link', () => {
  it('takes no write of a sync that had looked at it', async () => {
    const { sync, outside, folder } = await replicaBesideOutside({
      async overlaid() {
        swap(folder, outside.cwd);
        return { type: 'file', bytes: Buffer.from('draft\n') };
      },
    });
    const before = outside.snapshot();
    await assert.rejects(sync([['src/private', 'new']]), { code: 'ENOTDIR' });
    assert.deepEqual(outside.snapshot(), before);
  });

  it('leads no call that is under way elsewhere', async () => {
    const { outside, folder } = await replicaBesideOutside();
    const before = outside.snapshot();
    inPinnedFolder(path.join(folder, 'a'), (at) => {
      swap(folder, outside.cwd);
      fs.rmSync(at);
    });
    removeCopy(path.join(folder, 'b'));
    assert.throws(() => pinned(path.join(folder, 'c'), fs.readFileSync), { code: 'ENOENT' });
    assert.throws(() => pinned(folder, fs.readdirSync), { code: 'ENOTDIR' });
    assert.deepEqual(outside.snapshot(), before);
    assert.deepEqual(fs.readdirSync(`${folder}-before`), NAMES.slice(1));
  });

  it("shows the file tools nothing, even where it is the workspace's own place in the tree", async () => {
    const { outside, folder: root } = await replicaBesideOutside();
    swap(root, outside.cwd);
    assert.equal(await readCopy(root, 'private').catch(() => undefined), undefined);
    const listing = { root, isReplica: true, from: '', withIgnored: true };
    assert.deepEqual(await listFiles(listing, signal), { files: [], links: [] });
    assert.deepEqual(await searchReplica('outside', ['private'], { cwd: root }, { limit: 9, signal }), []);
  });

  it('gives search nothing where a command has put it in the place of a workspace that is a subfolder', async () => {
    const project = new Project({ '.gitignore': '*.log\n', 'app/a': 'a\n' }, { git: true });
    const outside = new Project({ 'x.log': 'needle\n' });
    const script = [
      shell(`cd .. && mv app moved && ln -s '${outside.cwd}' app`),
      call('search', { pattern: '.', path: 'x.log' }),
    ];
    const { model } = await afterRun({ project, cwd: project.at('app'), script });
    assert.match(model.results()[1], /There is no file or folder x.log/);
  });

  it('leaves a search of more files than are open at once in order', async () => {
    const names = Array.from({ length: 4400 }, (_, number) => String(number));
    const { cwd } = new Project(Object.fromEntries(names.map((name) => [name, name % 400 === 0 ? 'needle\n' : ''])));
    const matches = await searchReplica('needle', names, { cwd }, { limit: 10, signal });
    assert.deepEqual(
      matches.map((match) => match.path),
      names.filter((name) => name % 400 === 0).slice(0, 10),
    );
  });

  it('is named by its own path in an error, and leaves no descriptor open', async () => {
    const { folder } = await replicaBesideOutside();
    const open = fs.readdirSync('/proc/self/fd').length;
    const missing = path.join(folder, 'missing');
    const namesIt = ({ message }) => message.includes(missing);
    assert.throws(() => inPinnedFolder(missing, fs.readFileSync), namesIt);
    await assert.rejects(inPinnedFolder(missing, fs.promises.readFile), namesIt);
    assert.equal(fs.readdirSync('/proc/self/fd').length, open);
  });

  it('is not followed by a removal while a process swaps it back and forth', async () => {
    const { outside, tree, folder } = await replicaBesideOutside();
    const before = outside.snapshot();
    await whileRunning([REFILLER, folder, `${tree}-spare`, outside.cwd], () => {
      for (let round = 0; round < 3000; round++) orUndefined(() => removeCopy(folder));
    });
    assert.deepEqual(outside.snapshot(), before);
  });

  it('loses and leaks nothing while a process swaps it back and forth', async () => {
    const { replica, sync, staged, outside, tree, folder } = await replicaBesideOutside();
    const before = outside.snapshot();
    await whileRunning([SWAPPER, folder, `${tree}-spare`, outside.cwd], async () => {
      for (let round = 0; round < 150; round++) {
        await sync(NAMES.map((name) => [`src/${name}`, round % 3 ? `${round}` : undefined])).catch(() => undefined);
        await replica.harvest(true).catch(() => undefined);
      }
    });
    assert.deepEqual(outside.snapshot(), before);
    assert.deepEqual(
      staged.filter((line) => line.endsWith('outside\n')),
      [],
    );
  });
});
