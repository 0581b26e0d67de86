import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderOutside, setEnv } from '../../../support/machine.js';
import { Project } from '../../../support/project.js';
import { edit, say, shell } from '../../../support/script.js';
import { afterRun, openSession } from '../../../support/session.js';

const GIT = 'git -c user.name=T -c user.email=t@example.com';
const OK = '[exit code 0]';
const LOOK =
  'git status; git branch -v --format="%(refname) %(upstream)"; git for-each-ref refs/bisect; git stash list; git log --all --format=%s; git reflog --format=%h; git tag';

/** Two branches that change one line. The user is on `main`. */
function forked() {
  const project = new Project({ menu: 'soup\n' }, { git: true });
  project.git('switch', '-c', 'side');
  project.write('menu', 'stew\n');
  project.commit('Serve stew');
  project.git('switch', 'main');
  project.write('menu', 'salad\n');
  project.commit('Serve salad');
  return project;
}

function cloneOf(upstream, ...flags) {
  const project = new Project();
  upstream.git('config', 'uploadpack.allowFilter', 'true');
  project.git('clone', ...flags, pathToFileURL(upstream.cwd).href, '.');
  return project;
}

const conflicted = (...command) => {
  const project = forked();
  assert.throws(() => project.git(...command));
  return project;
};

const STATES = {
  'a merge': () => conflicted('merge', 'side'),
  'a rebase': () => conflicted('rebase', 'side'),
  'a rebase by patches': () => conflicted('rebase', '--apply', 'side'),
  'a cherry-pick': () => conflicted('cherry-pick', 'side'),
  'a bisection, a split index and two stashes'() {
    const project = forked();
    for (const dish of ['pie', 'rice']) {
      project.write('menu', dish);
      project.git('stash', 'push', '-m', dish);
    }
    project.git('bisect', 'start', 'HEAD');
    project.git('update-index', '--split-index');
    return project;
  },
  'a clone that is shallow, partial, sparse and ahead'() {
    const upstream = new Project({ 'shop/cart': 'one\n', 'depot/stock': 'ten\n' }, { git: true });
    upstream.commit('Second');
    const project = cloneOf(upstream, '--sparse', '--depth=1', '--filter=blob:none');
    project.git('sparse-checkout', 'set', '--sparse-index', 'shop');
    project.commit('Third');
    return project;
  },
  "a clone that borrows another's objects"() {
    const project = new Project();
    project.git('clone', '--shared', forked().cwd, '.');
    return project;
  },
};

if (spawnSync('git', ['refs', 'migrate', '-h'], { encoding: 'utf8' }).stdout.includes('reflog')) {
  STATES['a cherry-pick and a stash in reftables'] = () => {
    const project = cloneOf(forked(), '--ref-format=reftable');
    project.write('menu', 'pie\n');
    project.git('stash');
    assert.throws(() => project.git('cherry-pick', 'origin/side'));
    return project;
  };
  STATES['a bisection in a worktree with reftables'] = () => {
    const main = cloneOf(forked(), '--ref-format=reftable');
    const project = new Project();
    main.git('worktree', 'add', '--detach', project.cwd);
    project.git('bisect', 'start', 'HEAD');
    return project;
  };
}

for (const isolation of ['auto', 'off']) {
  const security = { isolation };

  describe(`the user's git in a replica, with isolation ${isolation}`, () => {
    for (const [state, make] of Object.entries(STATES)) {
      for (const hasSecret of [false, true]) {
        it(`shows ${state} as the user sees it${hasSecret ? ', also where history is screened' : ''}`, async () => {
          const project = make();
          if (hasSecret) {
            project.write('.env', 'KEY=made-up-7c41e9b2a6\n');
            project.git('hash-object', '-w', '.env');
          }
          const expected = project.git('-c', `alias.look=!${LOOK}`, 'look');
          const { model, before, pending } = await afterRun({ security, project, script: [shell(LOOK)] });
          assert.equal(model.results()[0], expected + OK);
          assert.deepEqual([project.snapshot(), await pending()], [before, []]);
        });
      }
    }

    it('lets the model finish a rebase, in a worktree too', async () => {
      const project = forked();
      const cwd = path.join(project.parent, 'worktree');
      project.git('worktree', 'add', cwd, 'side');
      assert.throws(() => project.git('-C', cwd, 'rebase', 'main'));
      const command = `git show :2:menu :3:menu; echo both > menu; git add menu; ${GIT} rebase --continue >/dev/null 2>&1`;
      const script = [shell(command), shell('git log --format=%s; git worktree list | wc -l; git gc -q --prune=now')];
      const { model, before, draftOf } = await afterRun({ security, project, cwd, script });
      assert.match(model.results()[0], /^salad\nstew\n\[exit code 0/);
      assert.match(model.results()[1], /^Serve stew\nServe salad\nBegin\n *1\n\[exit code 0/);
      assert.deepEqual([project.snapshot(), await draftOf('menu')], [before, 'both\n']);
    });

    it('runs a filter that an included file sets up, so a checkout restores the content', async () => {
      const project = new Project({ '.gitattributes': '*.bin filter=rot\n' }, { git: true });
      project.write('.git/more', '[filter "rot"]\nclean = tr a-z n-za-m\nsmudge = tr a-z n-za-m\n');
      project.git('config', 'include.path', 'more');
      project.write('m.bin', 'real\n');
      project.commit('Add a filtered file');
      const script = [edit('m.bin', 'real', 'new'), shell('git checkout -- m.bin; cat m.bin; git status -s')];
      const { model, pending } = await afterRun({ security, project, script });
      assert.deepEqual([model.results()[1], await pending()], [`real\n${OK}\n[Changed in the draft: m.bin]`, []]);
    });

    it("runs the user's hooks on the replica, even where they name the workspace", async () => {
      const project = new Project({ f: 'a\n', check: { executable: '#!/bin/sh\necho old hook\n' } }, { git: true });
      project.write('.git/hooks/pre-commit', { link: '../../check' });
      project.write('.git/hooks/post-commit', { executable: `#!/bin/sh\necho done > '${project.at('mark')}'\n` });
      project.git('config', 'core.worktree', project.cwd);
      const script = [edit('check', 'old', 'new'), shell(`${GIT} commit -qam Draft; git status -s`)];
      const { model, before, pending } = await afterRun({ security, project, script });
      assert.match(model.results()[1], /^new hook\n\?\? mark\n/);
      assert.deepEqual([project.snapshot(), await pending()], [before, ['modified check', 'added mark']]);
    });

    it('knows its remotes, and lets no push arrive', async () => {
      const project = forked();
      const remote = path.join(project.shared, 'widgets.git');
      project.git('init', '--bare', remote);
      project.git('remote', 'add', 'origin', '../shared/widgets.git');
      project.git('remote', 'add', 'split', 'https://example.invalid/widgets.git');
      project.git('config', 'remote.split.pushurl', remote);
      project.git('config', `url.${remote}.pushInsteadOf`, 'short:');
      const pushes = [
        ...['origin', 'split', 'short:', `'${remote}'`, `'${pathToFileURL(remote)}'`].map(
          (to) => `git push ${to} main`,
        ),
        `git -c remote.origin.pushurl='${remote}' push --no-verify origin main`,
        `cd "$(mktemp -d)" && git clone -q '${remote}' . && ${GIT} commit -q --allow-empty -m x && git push origin HEAD`,
      ];
      const script = [shell('git remote get-url origin; git ls-remote origin'), ...pushes.map((push) => shell(push))];
      const { model } = await afterRun({ security, project, script });
      assert.match(model.results()[0], /widgets\.git\n\[exit code 0/);
      assert.match(model.results()[1], /no-push-from-draft/);
      for (const result of model.results().slice(1)) assert.match(result, /exit code [1-9]/);
      assert.equal(project.git('-C', remote, 'for-each-ref'), '');
    });

    it('lets the suite of a user who signs commit, tag and push in repositories of its own', async () => {
      const home = folderOutside({
        '.gitconfig': '[include]\npath = signing\n[user]\nname = T\nemail = t@example.com\n',
        signing: '[commit]\ngpgSign\n[tag]\ngpgSign = true\n[gpg]\nprogram = false\n',
      });
      const project = forked();
      setEnv({ HOME: home });
      const { session } = await openSession({ security, project });
      const commit = 'git commit -q --allow-empty -m x && git tag -m v v';
      const own = `cd "$(mktemp -d)" && git init -q --bare far && git init -q && ${commit} && git push -q far HEAD`;
      const verdict = await session.verify({ command: `${commit} && ${own}` });
      assert.equal(verdict.outcome, 'passed', verdict.output);
    });

    it("keeps the model's stash above the user's when their repository moves on", async () => {
      const project = forked();
      project.write('menu', 'pie\n');
      project.git('stash', 'push', '-m', 'theirs');
      const script = [
        shell(`echo rice > menu; ${GIT} stash push -qm mine`),
        say('Done.'),
        shell('git stash list --format=%s; git stash pop -q; cat menu'),
      ];
      const { session, model } = await afterRun({ security, project, script });
      project.commit('Move on');
      await session.run('Go on.', { mode: 'quick' });
      assert.match(model.results()[1], /^On main: mine\nOn main: theirs\nrice\n/);
    });

    it("keeps the model's own branch when the user's repository moves on, and says what was reset", async () => {
      const project = forked();
      const commit = `${GIT} commit -qam`;
      const work = `git checkout -qb own/topic; echo rice > menu; ${commit} Mine; git checkout -q main; ${commit} Also --allow-empty`;
      const look = shell('git show own/topic:menu; git log -1 --format=%s');
      const script = [shell(work), say('.'), look, say('.'), look];
      const { session, model } = await afterRun({ security, project, script });
      for (const message of ['Move on', 'Again']) {
        project.commit(message);
        if (message === 'Move on') project.git('pack-refs', '--all');
        await session.run('Go on.', { mode: 'quick' });
        assert.match(model.results().at(-1), new RegExp(`^rice\\n${message}\\n`));
      }
      assert.match(model.results()[1], /The user's repository has changed/);
    });

    it("keeps a branch of the model's that git has packed", async () => {
      const project = forked();
      const work = `git checkout -qb topic; echo rice > menu; ${GIT} commit -qam Mine; git checkout -q main; git gc -q`;
      const script = [shell(work), say('.'), shell('git show topic:menu')];
      const { session, model } = await afterRun({ security, project, script });
      project.commit('Move on');
      await session.run('Go on.', { mode: 'quick' });
      assert.match(model.results()[1], /^rice\n/);
    });

    it('says whether it holds a commit or a stash of the model', async () => {
      const steps = [
        [`echo rice > menu; ${GIT} stash -q`, true],
        ['git stash pop -q; git status', false],
        ['git checkout -qb topic; git gc -q', false],
        [`${GIT} commit -qam Mine`, true],
        ['git checkout -q main; git gc -q', true],
      ];
      const { session } = await openSession({
        security,
        project: forked(),
        script: steps.flatMap(([line]) => [shell(line), say('.')]),
      });
      for (const [line, holds] of steps) {
        await session.run('Go on.', { mode: 'quick' });
        assert.equal(await session.holdsCommits(), holds, line);
      }
    });

    it("keeps the model's commit through the user's status and idle fetch, and follows what they stage", async () => {
      const project = cloneOf(forked());
      const look = shell('git log -1 --format=%s; git diff --cached --name-only');
      const script = [shell(`${GIT} commit -q --allow-empty -m Mine`), say('.'), look, say('.'), look];
      const { session, model } = await afterRun({ security, project, script });
      fs.utimesSync(project.at('menu'), 1000, 1000);
      project.git('update-index', '--refresh');
      project.git('fetch');
      await session.run('Look.', { mode: 'quick' });
      project.write('menu', 'pie\n');
      project.git('add', 'menu');
      await session.run('Look.', { mode: 'quick' });
      assert.equal(model.results()[1], `Mine\n${OK}`);
      assert.match(model.results()[2], /^Serve salad\nmenu\n.*\n\[The user's repository has changed/);
    });

    it('follows a new remote and a branch in a folder', async () => {
      const project = forked();
      project.git('branch', 'topic/one');
      const look = shell('git remote; git branch --list "topic/*"');
      const { session, model } = await afterRun({ security, project, script: [look, say('.'), look, say('.'), look] });
      project.git('branch', 'topic/two');
      await session.run('Look.', { mode: 'quick' });
      project.git('remote', 'add', 'origin', 'https://example.invalid/a.git');
      await session.run('Look.', { mode: 'quick' });
      assert.deepEqual(model.results().slice(1), [
        `  topic/one\n  topic/two\n${OK}`,
        `origin\n  topic/one\n  topic/two\n${OK}`,
      ]);
    });

    it('says why a damaged repository is missing, and runs other commands', async () => {
      const project = forked();
      const id = project.git('rev-parse', 'HEAD^{tree}').trim();
      fs.rmSync(project.at(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`));
      const { model } = await afterRun({ security, project, script: [shell('cat menu; git status')] });
      assert.match(model.results()[0], /^salad\n.*repository could not be copied\. git .* failed/);
    });

    it('throws away what a check did to it', async () => {
      const { session } = await openSession({ security, project: forked() });
      const command = 'git tag once && ! git config my.mark && git config my.mark 1';
      assert.equal((await session.verify({ command })).outcome, 'passed');
      assert.equal((await session.verify({ command: `${command} && true` })).outcome, 'passed');
    });

    it('writes through no link that a command left in its .git, and runs nothing that it set up', async () => {
      const project = forked();
      const kept = folderOutside({ 'objects/keep': 'mine\n' });
      const trap = [
        `echo x > menu; ${GIT} stash -q; git config core.fsmonitor "touch '${kept}/ran'"`,
        `rm -r .git/objects; ln -s '${kept}/objects' .git/objects`,
      ];
      const script = [shell(trap.join('; ')), say('.'), shell('git status -s')];
      const { session, model } = await afterRun({ security, project, script });
      project.commit('Move on');
      await session.run('Look.', { mode: 'quick' });
      assert.equal(model.results()[1], OK);
      assert.deepEqual(fs.readdirSync(kept, { recursive: true }), ['objects', path.join('objects', 'keep')]);
    });
  });
}
