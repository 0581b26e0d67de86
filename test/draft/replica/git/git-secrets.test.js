import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gitSecrets } from '../../../../src/exec/git-config.js';
import { folderOutside, setEnv } from '../../../support/machine.js';
import { Project } from '../../../support/project.js';
import { edit, say, shell } from '../../../support/script.js';
import { afterRun, openSession } from '../../../support/session.js';

const GIT = 'git -c user.name=T -c user.email=t@example.com';
const OK = '[exit code 0]';
/** Capitals are not what redaction looks for, so these tests see what commands can read. */
const shouted = (command) => shell(`{ ${command}; } 2>&1 | tr -cd '[:print:]\\n' | tr a-z A-Z`);
const EVERY_OBJECT = 'git --no-replace-objects cat-file --batch-all-objects --batch';

function withSecrets() {
  const files = { '.tillerignore': 'private/\n', '.env': 'KEY=hush-one\n', 'private/plan': 'hush-two\n', f: 'open\n' };
  const project = new Project({ ...files, 'old/.env': 'KEY=hush-three\n' }, { git: true });
  project.git('rm', '-r', 'old');
  project.write('private/plan', 'hush-four\n');
  project.commit('Second');
  return project;
}

for (const isolation of ['auto', 'off']) {
  const security = { isolation };

  describe(`closed files in the git of the model's replica, with isolation ${isolation}`, () => {
    it('cannot be read in any version, while the rest of history can', async () => {
      const project = withSecrets();
      project.write('private/plan', 'hush-five\n');
      project.git('stash');
      project.write('private/staged', 'hush-six\n');
      project.git('add', '.');
      const script = [
        shell('git show HEAD:private/plan HEAD~:f'),
        shouted(`git log -p --all; git diff --cached; ${EVERY_OBJECT}`),
      ];
      const { model, before } = await afterRun({ security, project, script });
      assert.match(model.results()[0], /^This file .* closed to you\.\nopen\n/);
      assert.match(model.results()[1], /\+OPEN/);
      assert.doesNotMatch(model.results()[1], /HUSH|FATAL/);
      assert.deepEqual(project.snapshot(), before);
    });

    it('are no changes, and do not come back by a checkout, a stash, a reset or a commit', async () => {
      const steps = ['checkout -q .', 'stash -q', 'reset -q --hard', 'add -A', 'commit -q --allow-empty -m x'];
      const command = steps.map((step) => `echo ${step[0]} > f; ${GIT} ${step}`).join('; ');
      const script = [shell('git status -s'), shouted(`${command}; git show --stat --format=; cat .env private/*`)];
      const { model, pending } = await afterRun({ security, project: withSecrets(), script });
      assert.equal(model.results()[0], OK);
      assert.doesNotMatch(model.results()[1], /HUSH|CLOSED TO YOU|ERROR|FATAL/);
      assert.match(model.results()[1], /1 FILE CHANGED/);
      assert.deepEqual(await pending(), ['modified f']);
    });

    it('include what is committed, moved or closed later, in this session and the next', async () => {
      const project = new Project({ a: 'hush-a\n', b: 'hush-b\n', '.tillerignore': 'private/\n' }, { git: true });
      const look = [shouted(EVERY_OBJECT), say('.')];
      const { session, model } = await afterRun({ security, project, script: [...look, ...look, ...look] });
      project.write('private/c', 'hush-c\n');
      project.write('d', 'hush-d\n');
      project.commit('Add');
      await session.run('Look.', { mode: 'quick' });
      project.git('mv', 'a', 'private/a');
      project.write('e', 'hush-e\n');
      project.commit('Move');
      await session.run('Look.', { mode: 'quick' });
      await session.dispose();
      project.write('.tillerignore', 'private/\nb\n');
      const next = await afterRun({ security, project, script: look });
      const seen = [...model.results(), ...next.model.results()].map((text) =>
        text
          .match(/(?<=HUSH-)./g)
          .sort()
          .join(''),
      );
      assert.deepEqual(seen, ['AB', 'ABD', 'BDE', 'DE']);
    });

    it('include one that was staged and never committed', async () => {
      const project = new Project({ f: 'open\n' }, { git: true });
      project.write('.env', 'KEY=hush-7c41e9b2a6\n');
      project.git('add', '.env');
      project.git('reset');
      const { model } = await afterRun({ security, project, script: [shouted(EVERY_OBJECT)] });
      assert.match(model.results()[0], /OPEN/);
      assert.doesNotMatch(model.results()[0], /HUSH/);
    });

    it('do not take an open file with the same content along', async () => {
      const project = new Project({ '.env': 'KEY=\n', '.env.example': 'KEY=\n', 'a/.env': 'A=1\n' }, { git: true });
      const script = [edit('.env.example', 'KEY', 'OTHER'), shell('git checkout -q .; cat .env.example')];
      const { model, pending } = await afterRun({ security, project, script });
      assert.match(model.results()[1], /^KEY=\n\[exit code 0/);
      assert.deepEqual(await pending(), []);
    });

    it('do not include a key that is committed for tests', async () => {
      const project = new Project({ 'tests/server.key': 'sample\n', '.env': 'KEY=hush-one\n' }, { git: true });
      const { model } = await afterRun({ security, project, script: [shell('git show HEAD:tests/server.key')] });
      assert.equal(model.results()[0], `sample\n${OK}`);
    });

    it('do not take the empty file along', async () => {
      const project = withSecrets();
      project.write('private/.gitkeep', '');
      project.commit('Keep');
      const script = [shell(`touch new; git add new; ${GIT} stash -q; git stash pop -q`)];
      assert.equal(await (await afterRun({ security, project, script })).draftOf('new'), '');
    });

    it('are neither shown nor staged by a switch to a commit where they differ', async () => {
      const project = withSecrets();
      project.write('.env', 'KEY=hush-eight\n');
      // Git reads a file again if it is as new as the index, and would then find the stand-in to be a change.
      fs.utimesSync(project.at('.env'), 1000, 1000);
      project.write('f', 'later\n');
      project.commit('Third');
      const script = [shouted('git switch -q --detach HEAD~2; cat f .env old/.env private/plan')];
      const { model, pending } = await afterRun({ security, project, script });
      assert.match(model.results()[0], /^OPEN\n/);
      assert.doesNotMatch(model.results()[0], /HUSH/);
      assert.deepEqual(await pending(), ['modified f']);
    });

    it('include the patch of a rebase that has stopped', async () => {
      const project = withSecrets();
      project.git('switch', '-c', 'side', 'HEAD~');
      project.write('private/plan', 'hush-seven\n');
      project.commit('Other');
      project.git('config', 'rerere.enabled', 'true');
      assert.throws(() => project.git('rebase', 'main'));
      const script = [shouted(`git status -s; grep -rh hush- .git; ${EVERY_OBJECT}`)];
      const { model } = await afterRun({ security, project, script });
      assert.match(model.results()[0], /^UU PRIVATE\/PLAN/);
      assert.doesNotMatch(model.results()[0], /HUSH/);
    });

    it('include their content in the store of Git LFS', async () => {
      const project = new Project({ '.tillerignore': 'private\n' });
      project.git('init');
      for (const [file, content] of Object.entries({ private: 'hush-large\n', public: 'open-large\n' })) {
        const id = createHash('sha256').update(content).digest('hex');
        project.write(file, `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${content.length}\n`);
        project.write(`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`, content);
      }
      project.commit('Begin');
      const script = [
        shell('while read -r at; do cat "$at"/../lfs/objects/*/*/* 2>/dev/null; done < .git/objects/info/alternates'),
      ];
      const { model } = await afterRun({ security, project, script });
      assert.equal(model.results()[0], `open-large\n${OK}`);
    });

    it('do not let their note be staged over an open file', async () => {
      const script = [shell('git show HEAD:private/plan > f')];
      assert.deepEqual(await (await afterRun({ security, project: withSecrets(), script })).pending(), []);
    });

    it('are whole for a check', async () => {
      const { session } = await openSession({ security, project: withSecrets() });
      const verdict = await session.verify({
        command: 'git show HEAD~:private/plan | grep -q two && git diff --quiet',
      });
      assert.equal(verdict.outcome, 'passed');
    });
  });

  describe(`credentials in a replica's git, with isolation ${isolation}`, () => {
    it("are in no log and no setting of the repository's, and in a sandbox in no global setting or helper", async () => {
      const home = folderOutside({
        '.gitconfig': [
          '[url "https://hush-one@example.invalid/"]\ninsteadOf = work:\n[user]\nname = Ann',
          '[credential]\nhelper = "!f() { echo username=a; echo password=hush-two; }; f"',
          '[includeIf "gitdir:**"]\npath = more\n',
        ].join('\n'),
        more: '[github]\ntoken = hush-three\n[user]\nemail = ann@example.com\n',
      });
      setEnv({
        HOME: home,
        GIT_CONFIG_COUNT: '1',
        GIT_CONFIG_KEY_0: 'http.extraHeader',
        GIT_CONFIG_VALUE_0: 'X: hush-four',
      });
      const project = new Project({ f: 'a\n' }, { git: true });
      project.git('remote', 'add', 'origin', 'https://ann:hush-five@example.invalid/a.git');
      project.git('config', 'http.https://example.invalid/.extraheader', 'AUTHORIZATION: basic hush-six');
      project.git('update-ref', '-m', 'pull https://hush-seven@example.invalid/a.git', 'refs/heads/pulled', 'HEAD');
      const ask = 'echo url=https://example.invalid | git credential fill; git config -l';
      const files = isolation === 'auto' ? 'cat ~/.gitconfig ~/more; ' : '';
      const script = [
        shell('git remote get-url origin; git config user.name; git config user.email'),
        shouted(`${files}env | grep ^GIT; grep -rh hush- .git; ${ask}; cd "$(mktemp -d)"; git init -q; ${ask}`),
      ];
      const { model } = await afterRun({ security, project, script });
      assert.equal(model.results()[0], `https://example.invalid/a.git\nAnn\nann@example.com\n${OK}`);
      assert.doesNotMatch(model.results()[1], isolation === 'auto' ? /HUSH/ : /HUSH-(THREE|FIVE|SIX|SEVEN)/);
    });

    it('leave out the key of a filter that encrypts, whose files still check out, compare and stash', async () => {
      const project = new Project({ '.gitattributes': '*.yml filter=git-crypt diff=git-crypt\n' }, { git: true });
      project.write('.git/git-crypt/keys/default', 'n-za-m');
      const cipher = 'key=$(cat .git/git-crypt/keys/default) && tr a-z "$key"';
      for (const way of ['clean', 'smudge']) project.git('config', `filter.git-crypt.${way}`, cipher);
      for (const text of ['first\n', 'second\n']) {
        project.write('a b.yml', text);
        project.commit('Change');
      }
      const script = [
        shell('grep -r n-za-m .git; git checkout -q HEAD~ -- .; cat *.yml; git checkout -q HEAD -- .; git status -s'),
        edit('a b.yml', 'second', 'third'),
        shell(`git diff | tail -n 2; ${GIT} stash -q; cat *.yml; git stash pop -q; cat *.yml; git checkout -q .`),
      ];
      const { model, pending, before, session } = await afterRun({ security, project, script });
      assert.match(model.results()[0], /^first\n\[exit code 0/);
      assert.match(model.results()[2], /^-second\n\+third\nsecond\nthird\n\[exit code 0/);
      assert.deepEqual([project.snapshot(), await pending()], [before, []]);
      const command = 'touch *.yml && git diff --exit-code && ! test -e .git/git-crypt';
      assert.equal((await session.verify({ command })).outcome, 'passed');
    });
  });
}

if (process.platform === 'linux') {
  describe("the user's own git data", () => {
    it('is hidden from a sandboxed command in a worktree', async () => {
      const project = withSecrets();
      const main = path.join(folderOutside(), 'main');
      project.git('clone', '--bare', '.', main);
      const cwd = path.join(project.parent, 'worktree');
      project.git('-C', main, 'worktree', 'add', cwd, 'main');
      const script = [shouted(`git show HEAD:f; git --git-dir='${main}' show main:.env`)];
      const { model } = await afterRun({ project, cwd, script });
      assert.match(model.results()[0], /^OPEN\nFATAL/);
    });
  });
}

describe("the credentials in git's settings", () => {
  it('are found for redaction, and ordinary values are not', async () => {
    setEnv({
      HOME: folderOutside({ '.gitconfig': '[url "https://ghp_0123456789abcdefghij@a.invalid/"]\ninsteadOf = a:' }),
    });
    const project = new Project({}, { git: true });
    const basic = Buffer.from('x-access-token:inside-basic').toString('base64');
    project.git('remote', 'add', 'origin', 'https://ann:in-the-url@b.invalid/a.git');
    project.git('remote', 'add', 'named', 'https://organisation@b.invalid/a.git');
    project.git('remote', 'add', 'ssh', 'ssh://git@b.invalid:22/a.git');
    project.git('config', 'http.extraHeader', `Authorization: Basic ${basic}`);
    project.git('config', 'sendemail.smtpPass', 'for-the-mail');
    assert.deepEqual(await gitSecrets(project.cwd), [
      ...['ghp_0123456789abcdefghij', 'in-the-url', basic, 'inside-basic', `Basic ${basic}`, 'for-the-mail'],
    ]);
  });
});
