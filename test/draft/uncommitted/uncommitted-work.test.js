import assert from 'node:assert/strict';
import fs from 'node:fs';
import { broken, CHECK, mend, openWithModels } from '../../support/agents.js';
import { Project, rows } from '../../support/project.js';
import { call, edit, eventually, say, shell, write } from '../../support/script.js';
import { openSession } from '../../support/session.js';

const GIT = 'git -c user.name=a -c user.email=a@example.com';
const CODE = 'const a = 1;\nconst b = 2;\n\nfunction sum() {\n  return a + b;\n}\n';
const WITH_WORK = `${CODE.replace('a = 1', 'a = 100')}\nfunction twice(value) {\n  return value * 2;\n}\n`;

/** A repository in which the user has edited `code.js` and begun `ideas.txt`. */
function withWork(files = {}) {
  const project = new Project({ 'code.js': CODE, 'clean.txt': 'clean\n', ...files }, { git: true });
  project.write('code.js', WITH_WORK);
  project.write('ideas.txt', 'first idea\nsecond idea\n');
  return project;
}

/** A session after a first task with this script. `doTask` plays another. */
async function afterRun({ script, ...options }) {
  const steps = [];
  const opened = await openSession({ ...options, script: () => steps.shift() ?? say('Done.') });
  const before = opened.project.snapshot();
  const doTask = (...more) => {
    steps.push(...more);
    return opened.session.run('Do the task.', { mode: 'quick' });
  };
  await doTask(...script);
  return { ...opened, before, doTask };
}

const flaggedFiles = ({ session }) =>
  session
    .flags()
    .filter(({ kind }) => kind === 'removed-work')
    .map(({ path }) => path)
    .sort();

const resultsOf = ({ eventsOf }) => eventsOf('tool-result').map(({ content }) => content);

const flaggedAfter = async (project, ...commands) =>
  flaggedFiles(await afterRun({ project, script: commands.map((command) => shell(command)) }));

describe('A command that takes away uncommitted work', () => {
  const SCRIPTS = {
    'tidy.sh': 'git checkout -q -- .\ngit clean -fdq\n',
    'retry.sh': "git checkout -q -- code.js\nsed -i 's/b = 2/b = 3/' code.js\n",
  };
  for (const [command, files] of [
    [`${GIT} stash && false && git stash pop`, ['code.js']],
    [`${GIT} stash -u`, ['code.js', 'ideas.txt']],
    ['git checkout -- code.js', ['code.js']],
    ['git restore .', ['code.js']],
    ['git reset --hard', ['code.js']],
    ['git clean -fd', ['ideas.txt']],
    ['git clean -f ideas.txt', ['ideas.txt']],
    ['git show HEAD:code.js > code.js', ['code.js']],
    ['git diff | git apply -R', ['code.js']],
    ['sh tidy.sh', ['code.js', 'ideas.txt']],
    ['sh retry.sh', ['code.js']],
    ["sh tidy.sh && sed -i 's/sum/total/' code.js", ['code.js', 'ideas.txt']],
    ['mv ideas.txt "$(mktemp)"', ['ideas.txt']],
    ['rm -f build/ideas.txt; git clean -fd', ['ideas.txt']],
    ['git add ideas.txt && git rm --cached ideas.txt && git clean -fd', ['ideas.txt']],
  ])
    it(`is flagged: ${command}`, async () => {
      assert.deepEqual(await flaggedAfter(withWork(SCRIPTS), command), files);
    });

  for (const command of ['git switch -f other', 'sh switch.sh'])
    it(`is flagged when another branch has other lines there: ${command}`, async () => {
      const project = new Project({ 'a.txt': 'one\n', 'switch.sh': 'git switch -f other\n' }, { git: true });
      project.git('switch', '-c', 'other');
      project.write('a.txt', 'two\n');
      project.commit('Other');
      project.git('switch', 'main');
      project.write('a.txt', 'mine\n');
      assert.deepEqual(await flaggedAfter(project, command), ['a.txt']);
    });

  for (const [move, command, file] of [
    ['mkdir docs && mv ideas.txt docs/', `${GIT} stash -u`, 'ideas.txt'],
    ['mv ideas.txt plan.txt && echo third >> plan.txt', 'sh tidy.sh', 'ideas.txt'],
    ['mv ideas.txt clean.txt', 'git checkout clean.txt', 'ideas.txt'],
    ['git mv code.js main.js', 'git checkout -- .', 'code.js'],
  ])
    it(`is flagged where it was moved from, until it is back: ${move}, then ${command}`, async () => {
      const first = await afterRun({ project: withWork(SCRIPTS), script: [shell(move), shell(command)] });
      assert.ok(flaggedFiles(first).includes(file));
      const [, wayBack] = /`(git cat-file .*?)`/.exec(resultsOf(first)[1]);
      await first.doTask(shell(wayBack));
      assert.deepEqual(flaggedFiles(first), []);
      await first.doTask(shell(command));
      await first.session.dispose();
      const second = await afterRun({ project: first.project, runId: first.session.runId, script: [] });
      assert.ok(flaggedFiles(second).includes(file));
    });

  it('is flagged when the same command then writes a third text there, also in a binary file', async () => {
    const project = new Project({ 'a.txt': 'version 1\n', 'b.bin': Buffer.from([0, 1]) }, { git: true });
    project.write('a.txt', 'version mine\n');
    project.write('b.bin', Buffer.from([0, 2]));
    const command = `${GIT} stash && sed -i s/1/2/ a.txt && echo >> b.bin && false && git stash pop`;
    assert.deepEqual(await flaggedAfter(project, command), ['a.txt', 'b.bin']);
  });

  it('is flagged for staged work, a deletion, a rename, a mode, a binary file and indentation', async () => {
    const files = { 'staged.txt': 'a\n', 'gone.txt': 'b\n', 'old.txt': rows(9), 'run.sh': 'true\n' };
    const project = new Project({ ...files, 'a.bin': Buffer.from([0, 1]), 'a.py': 'if a:\n  b\nc\n' }, { git: true });
    project.write('staged.txt', 'a\nstaged\n');
    project.write('new.txt', 'new\n');
    project.git('add', '--all');
    project.git('mv', 'old.txt', 'moved.txt');
    fs.rmSync(project.at('gone.txt'));
    fs.chmodSync(project.at('run.sh'), 0o755);
    project.write('a.bin', Buffer.from([0, 2]));
    project.write('a.py', 'if a:\n  b\n  c\n');
    const opened = await afterRun({ project, script: [shell('git reset --hard')] });
    const changed = await opened.changes.list();
    assert.equal(changed.length, 8);
    assert.deepEqual(flaggedFiles(opened), changed.map(({ path }) => path).sort());

    const [, wayBack] = /`(git cat-file .*?)`/.exec(resultsOf(opened)[0]);
    await opened.doTask(shell(wayBack));
    assert.deepEqual(await opened.pending(), []);
  });

  it('is flagged for lines that the user has deleted, and for those that are not staged', async () => {
    const project = new Project({ 'a.txt': rows(20), 'tidy.sh': 'git checkout -- a.txt\n' }, { git: true });
    project.write('a.txt', rows(20).replace('row 3\n', 'staged\n'));
    project.git('add', 'a.txt');
    project.write('a.txt', project.read('a.txt').replace('row 15\n', ''));
    assert.deepEqual(await flaggedAfter(project, 'sh tidy.sh'), ['a.txt']);
  });

  it('is flagged where git converts line ends, in a workspace below the top of its repository', async () => {
    const files = { '.gitattributes': '/web/*.txt eol=crlf\n', 'web/a.txt': 'a\r\nb\r\n', 'web/b.txt': 'b\r\n' };
    const project = new Project({ ...files, 'web/t.sh': 'git checkout -- .\necho c >> b.txt\n' }, { git: true });
    project.write('web/a.txt', 'a\r\nmine\r\nb\r\n');
    const opened = await afterRun({ project, cwd: project.at('web'), script: [shell('sh t.sh')] });
    assert.deepEqual(flaggedFiles(opened), ['a.txt']);
    await opened.doTask(shell(/`(git cat-file .*?)`/.exec(resultsOf(opened)[0])[1]));
    assert.deepEqual(await opened.pending(), ['modified b.txt']);
  });

  it('is flagged without a sandbox, and the command that the model is given brings it back', async () => {
    const script = [shell('git reset --hard && git clean -fd')];
    const opened = await afterRun({ project: withWork(), security: { isolation: 'off' }, script });
    assert.deepEqual(flaggedFiles(opened), ['code.js', 'ideas.txt']);
    await opened.doTask(shell(/`(git cat-file .*?)`/.exec(resultsOf(opened)[0])[1]));
    assert.deepEqual(await opened.pending(), []);
  });

  it('is flagged behind a filter, as of git-crypt, where a committed file may still be deleted', async () => {
    const project = new Project({ '.gitattributes': '*.txt filter=rot\n' }, { git: true });
    for (const way of ['clean', 'smudge']) project.git('config', `filter.rot.${way}`, 'tr a-z n-za-m');
    for (const file of ['a.txt', 'b.txt']) project.write(file, 'one\n');
    project.write('tidy.sh', 'git checkout a.txt\nrm b.txt\n');
    project.commit('Add');
    project.write('a.txt', 'one\nmine\n');
    assert.deepEqual(await flaggedAfter(project, 'sh tidy.sh'), ['a.txt']);
  });

  it('is flagged among long and oddly named files, of which a formatter keeps the others', async () => {
    const files = { '"a".txt': rows(8_000), 'b é.txt': rows(9_000), 'c.txt': 'no line end' };
    const tidy = "git checkout b*\nsed -i 's/$/;/' *.txt\n";
    const project = new Project({ ...files, 'tidy.sh': tidy }, { git: true });
    for (const [file, text] of Object.entries(files)) project.write(file, `mine\n${text}`);
    assert.deepEqual(await flaggedAfter(project, 'sh tidy.sh'), ['b é.txt']);
  });

  it('is flagged where it takes a whole nested repository', async () => {
    const project = new Project({ a: 'a\n' }, { git: true });
    project.write('tool/main.js', CODE);
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Begin']]) project.git('-C', 'tool', ...args);
    assert.deepEqual(await flaggedAfter(project, 'git clean -ffd'), ['tool/main.js']);
  });

  it('is flagged in a nested repository', async () => {
    const project = new Project({ 'a.txt': 'a\n' }, { git: true });
    project.write('lib/b.txt', 'b\n');
    for (const args of [['init'], ['add', '--all'], ['commit', '--message', 'Begin']])
      project.git('-C', 'lib', ...args);
    project.write('lib/b.txt', 'b\nmine\n');
    assert.deepEqual(await flaggedAfter(project, "printf 'b\\n' | sort > lib/b.txt"), ['lib/b.txt']);
  });

  it('is flagged for text that the user has not saved', async () => {
    const project = new Project({ 'a.txt': 'saved\n' }, { git: true });
    const workspace = {
      read: async () => ({ type: 'file', bytes: Buffer.from('saved\nunsaved\n') }),
      unsavedPaths: () => ['a.txt'],
      encodingOf: async () => 'utf8',
    };
    assert.deepEqual(flaggedFiles(await afterRun({ project, workspace, script: [shell('git checkout .')] })), [
      'a.txt',
    ]);
  });

  it('is flagged when it runs in the background, and the model is told', async () => {
    const script = [shell('git checkout -- .', { background: true }), call('process', { id: 1, wait: 20 })];
    const opened = await afterRun({ project: withWork(), script });
    assert.deepEqual(flaggedFiles(opened), ['code.js']);
    assert.match(resultsOf(opened).join('\n'), /uncommitted work in: code\.js\./);
  });

  it('is flagged though the model had edited those lines before', async () => {
    const script = [edit('code.js', 'value * 2', 'value + value'), shell('git checkout -- code.js')];
    assert.deepEqual(flaggedFiles(await afterRun({ project: withWork(), script })), ['code.js']);
  });

  it("flags only the hunks that take it away, and leaves the user's repository as it was", async () => {
    const project = new Project({ 'a.txt': rows(30) }, { git: true });
    project.write('a.txt', rows(30).replace('row 5\n', 'mine\n'));
    const opened = await afterRun({ project, script: [shell("git checkout a.txt && sed -i 's/row 25/new/' a.txt")] });
    const [first, second] = await opened.hunksOf('a.txt');
    assert.ok(second);
    assert.deepEqual(opened.session.flags()[0].hunks, [first]);
    assert.deepEqual(project.snapshot(), opened.before);
  });

  it('holds back what is unattended, and shows in the verdict of that task alone', async () => {
    const opened = await afterRun({ project: withWork(), script: [shell('git checkout -- .')] });
    const { session } = opened;
    assert.match((await session.reasonsToHold({ allowsNotes: true })).join('\n'), /code\.js:1: .*uncommitted work/);
    const verdict = await session.verify({ command: 'true' });
    assert.deepEqual([verdict.outcome, verdict.level], ['passed', 'rejected']);
    assert.equal(session.flags().length, 1);

    await opened.doTask(write('other.txt', 'other\n'));
    assert.deepEqual((await session.verify({ command: 'true' })).findings, []);
    assert.match((await session.reasonsToHold()).join('\n'), /uncommitted work/);
  });

  for (const [name, more, files] of [
    ['is flagged in the main draft when the work of another agent is taken', [], ['code.js']],
    ['is not flagged when that agent has brought it back', [shell('git stash pop'), edit('code.js', '100', '5')], []],
  ])
    it(name, async () => {
      const scripts = { stasher: [shell(`${GIT} stash`), mend, ...more], idler: [say('Done.')] };
      const opened = await openWithModels(scripts, { project: withWork(broken) });
      const { attempts } = await opened.session.compare('Mend it', { command: CHECK });
      if (files.length > 0) await opened.session.agents.take(attempts.find(({ model }) => model === 'stasher').id);
      assert.deepEqual(await opened.pending(), ['modified code.js', 'modified state.txt']);
      assert.deepEqual(flaggedFiles(opened), files);
    });

  it('is in no fix that a monitor offers', async () => {
    const project = new Project({ 'state.txt': 'mended\n' }, { git: true });
    const steps = [shell('git checkout .')];
    const { session, eventsOf } = await openSession({ project, script: () => steps.shift() ?? say('Done.') });
    const rests = (count) =>
      eventually(() => eventsOf('agent-state').filter(({ state }) => state === 'idle')[count - 1] !== undefined);
    session.agents.watch(CHECK, { quietMs: 1 });
    await rests(1);
    project.write('state.txt', 'broken\n');
    session.agents.saved('state.txt');
    await rests(2);
    assert.deepEqual([steps, eventsOf('offer')], [[], []]);
  });

  it('sends a goal back, which is achieved once the work is there again', async () => {
    const script = [shell(`${GIT} stash`), write('done.txt', 'done\n'), say('Done.'), shell('git stash pop')];
    const opened = await openSession({ project: withWork(), script });
    const { status } = await opened.session.goal('It is done', { command: 'test -f done.txt' });
    assert.equal(status, 'achieved');
    assert.match(opened.eventsOf('sent-back')[0].objections[0], /uncommitted work/);
    assert.deepEqual(await opened.pending(), ['added done.txt']);
  });
});

describe('The warning on uncommitted work', () => {
  const isAllFlagged = async (opened) =>
    assert.deepEqual(opened.session.flags()[0]?.hunks.toSorted(), (await opened.hunksOf('code.js')).toSorted());

  it('outlasts edits of the same lines, a reopening, later tasks and an edit by the user', async () => {
    const project = withWork();
    const first = await afterRun({ project, script: [shell(`${GIT} stash`), edit('code.js', 'a = 1', 'a = 7')] });
    await isAllFlagged(first);
    await first.session.dispose();
    const second = await afterRun({ project, runId: first.session.runId, script: [edit('code.js', 'a = 7', 'a = 8')] });
    await isAllFlagged(second);
    project.write('code.js', `// Sums.\n${WITH_WORK.replace('a = 100', 'a = 200')}`);
    await second.changes.list();
    await isAllFlagged(second);
  });

  it('ends with git stash pop, also where the model has edited the lines of the user', async () => {
    const script = [edit('code.js', 'value * 2', 'value + value'), shell(`${GIT} stash -u`), shell('git stash pop')];
    const opened = await afterRun({ project: withWork(), script: [...script, edit('code.js', 'a = 100', 'a = 5')] });
    assert.deepEqual([flaggedFiles(opened), await opened.pending()], [[], ['modified code.js']]);
  });

  it('ends when the model writes the lines again', async () => {
    const script = [shell('git checkout .'), write('code.js', WITH_WORK.replace('b = 2', 'b = 3'))];
    assert.deepEqual(flaggedFiles(await afterRun({ project: withWork(), script })), []);
  });

  it('is back when a decision is undone', async () => {
    const opened = await afterRun({ project: withWork(), script: [shell('git checkout .')] });
    const { changes } = opened;
    for (const decide of [changes.reject, changes.accept, changes.tryOut]) {
      await decide();
      assert.deepEqual(flaggedFiles(opened), []);
      await changes.undo();
      await isAllFlagged(opened);
    }
  });

  it('is not put on a later edit of lines whose hunk was rejected', async () => {
    const opened = await afterRun({ project: withWork(), script: [shell('git checkout .')] });
    await opened.changes.reject();
    await opened.doTask(edit('code.js', 'a = 100', 'a = 5'));
    assert.deepEqual([flaggedFiles(opened), await opened.pending()], [[], ['modified code.js']]);
  });
});

describe('An ordinary change of uncommitted lines', () => {
  const SCRIPTS = {
    'format.sh': `sed -i -z -e 's/;//g' -e 's/{\\n  /{ /g' -e 's/\\n}/ }/g' code.js\n`,
    'rename.sh': "sed -i -e 's/value/number/g' -e 's/twice/double/' -e 's/100/50/' code.js\n",
    'lint.sh': "sed -i 's/a = 100/a = 1/' code.js\n",
  };
  for (const command of [
    'sh format.sh',
    'sh rename.sh',
    'sh lint.sh',
    "sed -i -e 's/100/1/' -e '7,$d' code.js",
    'rm ideas.txt code.js && node --version',
    'mkdir docs && mv ideas.txt docs/ && git mv code.js main.js && echo >> main.js',
    "printf 'other\\n' > ideas.txt",
    `${GIT} stash -u && git stash pop && sh format.sh`,
    'git checkout -b feature && sh rename.sh',
    `git add --all && ${GIT} commit -m Work && sh format.sh`,
  ])
    it(`is not flagged: ${command}`, async () => {
      const opened = await afterRun({ project: withWork(SCRIPTS), script: [shell(command)] });
      assert.notDeepEqual(await opened.pending(), []);
      assert.deepEqual(flaggedFiles(opened), []);
      assert.doesNotMatch(resultsOf(opened)[0], /uncommitted/);
    });

  it('is not flagged when moved files are formatted, moved again, stashed and popped, or named to rm', async () => {
    const commands = ['git mv code.js a.js; mv ideas.txt b.txt', "sed -i 's/;//' a.js; mv b.txt c.txt; git status"];
    const stash = [`${GIT} stash -u`, 'git stash pop', 'rm c.txt'];
    assert.deepEqual(await flaggedAfter(withWork(), ...commands, ...stash), []);
  });

  it('is not flagged when git stash pop deletes again what the model had named to rm', async () => {
    assert.deepEqual(await flaggedAfter(withWork(), 'rm code.js', `${GIT} stash`, 'git stash pop'), []);
  });

  for (const git of ['git checkout -b release', 'git stash list', 'git restore --staged .', 'git log --grep reset'])
    it(`is not flagged when a tool rewrites the user's only line after ${git}`, async () => {
      const project = new Project({ 'a.txt': 'version 1\n', 'bump.sh': 'echo version 3 > a.txt\n' }, { git: true });
      project.write('a.txt', 'version 2\n');
      assert.deepEqual(await flaggedAfter(project, `${git} && sh bump.sh`), []);
    });

  it('is not flagged when a formatter or a fix makes the file the committed one again', async () => {
    const files = { 'a.js': "f('a');\n", 'b.js': 'a + b\n', 'format.sh': `sed -i -e 's/ *$//' -e "s/\\"/'/g" a.js\n` };
    const project = new Project(files, { git: true });
    project.write('a.js', 'f("a");  \n');
    project.write('b.js', 'a - b\n');
    const script = [shell("sh format.sh && sed -i 's/a - b/a + b/' b.js")];
    const opened = await afterRun({ project, script });
    assert.deepEqual([await opened.draftOf('a.js'), await opened.draftOf('b.js')], [files['a.js'], files['b.js']]);
    assert.deepEqual(flaggedFiles(opened), []);
  });

  it("is not flagged when git takes back the model's own work, or there is no repository", async () => {
    const script = [edit('clean.txt', 'clean', 'dirty'), write('b.txt', 'b\n'), shell('git checkout clean.txt; rm b*')];
    assert.deepEqual(flaggedFiles(await afterRun({ project: withWork(), script })), []);
    assert.deepEqual(await flaggedAfter(new Project({ 'a.txt': 'a\n' }), 'rm *.txt'), []);
  });

  it('is not flagged when a folder of untracked files is named, but is for one that hides them', async () => {
    const project = new Project({ 'old/a.txt': 'a\n' }, { git: true });
    project.write('old/mine.txt', 'mine\n');
    project.write('scratch/b.txt', 'b\n');
    assert.deepEqual(await flaggedAfter(project, 'rm -r old scratch/'), ['old/mine.txt']);
  });

  it('is not flagged for a conflict that the user has not begun to resolve', async () => {
    const project = new Project({ 'a.txt': 'a\n', 'b.txt': 'b\n' }, { git: true });
    for (const [branch, text] of [
      [['-c', 'other'], 'theirs\n'],
      [['main'], 'ours\n'],
    ]) {
      project.git('switch', ...branch);
      for (const file of ['a.txt', 'b.txt']) project.write(file, text);
      project.commit('Change');
    }
    assert.throws(() => project.git('merge', 'other'));
    project.write('b.txt', `${project.read('b.txt')}mine\n`);
    const takeOurs = 'git show HEAD:a.txt > a.txt && git show HEAD:b.txt > b.txt';
    assert.deepEqual(await flaggedAfter(project, takeOurs), ['b.txt']);
  });
});
