import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Home } from '../../../../src/store/home.js';
import { folderOutside, setEnv } from '../../../support/machine.js';
import { Project } from '../../../support/project.js';
import { say, shell } from '../../../support/script.js';
import { afterRun } from '../../../support/session.js';

const OK = '[exit code 0]';
/** Capitals are not what redaction looks for. */
const HUSHED = 'grep -aoh "hush-[a-z]*" | tr a-z A-Z; true';
const EVERY_OBJECT = 'git --no-replace-objects cat-file --batch-all-objects --batch';

/**
 * 10,500 commits that each change `count`, which makes just too many objects to be copied at once. The first has a tag
 * and the given files, which the second deletes.
 */
function longHistory(first) {
  const project = new Project();
  project.git('init', '-b', 'main');
  const data = (text) => `data ${text.length}\n${text}\n`;
  const put = ([file, text]) => `M 644 inline ${file}\n${data(text)}`;
  const commits = Array.from({ length: 10_500 }, (_, at) => {
    const changes = [
      at === 1 ? 'deleteall\n' : '',
      ...Object.entries({ ...(at === 0 && first), count: `${at}\n` }).map(put),
    ];
    return `commit refs/heads/main\ncommitter T <t@example.com> ${1e9 + at} +0000\n${data('Count')}${changes.join('')}`;
  });
  execFileSync('git', ['fast-import', '--quiet'], { cwd: project.cwd, input: commits.join('') });
  project.git('reset', '--hard');
  project.git('tag', '-m', 'First', 'v1', 'main~10499');
  return project;
}

/** Holds up git's walk through a whole history until the file that it returns exists. */
function heldUp(project) {
  const gate = path.join(project.shared, 'gate');
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const wait = `*rev-list*allow-any\\ --all*) echo $$ > '${gate}.pid'; until [ -e '${gate}' ]; do sleep 0.1; done`;
  const folder = folderOutside({ git: `#!/bin/sh\ncase "$*" in ${wait};; esac\nexec '${git}' "$@"\n` });
  setEnv({ PATH: `${folder}${path.delimiter}${process.env.PATH}` });
  return gate;
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function packsBelow(folder) {
  const files = fs.readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.pack'));
  return files.map((file) => fs.statSync(path.join(folder, file))).filter(({ size }) => size > 2 ** 20);
}

for (const isolation of ['auto', 'off']) {
  const security = { isolation };

  describe(`the history in the model's replica, with isolation ${isolation}`, () => {
    it('keeps no command waiting while it is copied, but one that needs an old file', async () => {
      const content = 'hush-large\n';
      const id = createHash('sha256').update(content).digest('hex');
      const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${content.length}\n`;
      const project = longHistory({ '.env': 'KEY=hush-old\n', 'big.key': pointer, old: 'open\n' });
      project.write(`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`, content);
      const gate = heldUp(project);
      const large = 'while read -r at; do cat "$at"/../lfs/objects/*/*/*; done < .git/objects/info/alternates';
      const search = shell(`{ ${EVERY_OBJECT}; ${large}; git log -p -1 v1; } 2>&1 | ${HUSHED}`);
      const script = [
        shell('git status -s; git describe --abbrev=0; git rev-list --count HEAD; git show HEAD~9:count'),
        shell(`{ ${EVERY_OBJECT}; ${large}; } 2>&1 | ${HUSHED}`),
        shell(`git show v1:old 2>&1 | { read -r notice; touch '${gate}'; cat; }`),
        search,
        shell('git remote; git show HEAD~9000:count'),
      ];
      const { model, before, pending } = await afterRun({ security, project, script });
      assert.deepEqual(model.results(), [`v1\n10500\n10490\n${OK}`, OK, `open\n${OK}`, OK, `1499\n${OK}`]);
      assert.deepEqual([project.snapshot(), await pending()], [before, []]);
    });

    it('is no longer copied once the session has ended', async () => {
      const project = longHistory({});
      const gate = heldUp(project);
      const { session } = await afterRun({ security, project, script: [shell('true')] });
      const pid = Number(fs.readFileSync(`${gate}.pid`, 'utf8'));
      await session.dispose();
      while (isRunning(pid)) await setTimeout(20);
    });

    it('follows what the user commits while it is copied', async () => {
      const project = longHistory({});
      const gate = heldUp(project);
      const later = shell(`git show HEAD:count; touch '${gate}'; git show side:count 2>/dev/null`);
      const { session, model } = await afterRun({ security, project, script: [shell('true'), say('.'), later] });
      for (const branch of ['side', 'top']) {
        project.git('switch', '-c', branch, 'main');
        project.write('count', `${branch}\n`);
        project.commit('Count');
      }
      await session.run('Look.', { mode: 'quick' });
      assert.equal(model.results()[1], `top\nside\n${OK}`);
    });

    it('lacks the plain text of an encrypted file as soon as that is closed', async () => {
      const project = longHistory({ 'plan.yml': 'uhfu-cyna\n' });
      project.write('.git/info/attributes', '*.yml filter=crypt\n');
      for (const way of ['clean', 'smudge']) project.git('config', `filter.crypt.${way}`, 'tr a-z n-za-m');
      const search = shell(
        `grep -rh hush- "$(dirname "$(git config filter.crypt.smudge | cut -d\\' -f2)")" | ${HUSHED}`,
      );
      // Old versions are decrypted after their objects have arrived, so having those is not enough.
      const untilCopied = shell('while git config remote.waiting-for-history.url >/dev/null; do sleep 0.1; done');
      const script = [untilCopied, search, say('.'), search];
      const { session, model } = await afterRun({ security, project, script });
      project.write('.tillerignore', 'plan.yml\n');
      heldUp(project);
      await session.run('Look.', { mode: 'quick' });
      assert.deepEqual(model.results().slice(1), [`HUSH-PLAN\n${OK}`, OK]);
    });

    for (const isPacked of [false, true]) {
      it(`lacks a secret that was staged${isPacked ? ', packed' : ''}, never committed and since deleted`, async () => {
        const project = new Project({ filler: randomBytes(2 ** 21) }, { git: true });
        project.write('.env', 'KEY=hush-staged\n');
        project.git('add', '.env');
        if (isPacked) project.git('gc');
        project.git('rm', '-f', '.env');
        const script = [shell(`git fsck --no-dangling; ${EVERY_OBJECT} | ${HUSHED}`)];
        assert.equal((await afterRun({ security, project, script })).model.results()[0], OK);
      });
    }

    it('takes no room where a pack holds nothing closed', async () => {
      const project = new Project({ filler: randomBytes(2 ** 21) }, { git: true });
      project.git('gc');
      project.write('.env', 'KEY=hush-later\n');
      project.commit('Add a secret');
      const script = [shell(`git cat-file -s HEAD:filler; ${EVERY_OBJECT} | ${HUSHED}`)];
      const { model } = await afterRun({ security, project, script });
      assert.equal(model.results()[0], `${2 ** 21}\n${OK}`);
      const inodesBelow = (folder) => packsBelow(folder).map(({ ino }) => ino);
      assert.deepEqual(inodesBelow(new Home(project.cwd, project.home).replicas), inodesBelow(project.at('.git')));
    });
  });
}
