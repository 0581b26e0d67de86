import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Replica } from '../../../src/draft/replica/replica.js';
import { WindowFolders } from '../../../src/draft/files/window-folders.js';
import { findProgram } from '../../../scripts/programs.js';
import { afterTest } from '../../support/clean-up.js';
import { setEnv } from '../../support/machine.js';
import { Project } from '../../support/project.js';
import { edit, say, shell, write } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const security = { isolation: 'off' };

describe("the workspace's absolute path, without a sandbox", () => {
  for (const cache of ['cache', 'My Cache']) {
    it(`leads to the draft however a command spells it, with the cache in "${cache}"`, async () => {
      const project = new Project({ 'sub/keep': '', '../short': { link: 'a project' } });
      const { parent, cwd } = project;
      setEnv({ HOME: parent, PROJECT: cwd, XDG_CACHE_HOME: path.join(parent, cache) });
      const spellings = [
        ...[
          `'${cwd}'`,
          `"${cwd}/"`,
          `${parent}/a\\ project`,
          `${parent}/"a project"`,
          `"${parent}"/'a project'/sub/..`,
        ],
        ...[
          `'${parent}//./shared/../a project'`,
          `${parent}/short`,
          '~/a\\ project',
          '"$HOME/a project"',
          '"${HOME}"/short',
          '"$PROJECT"',
        ],
      ];
      const lines = spellings.map((spelling, index) => `(cd ${spelling} && touch f${index})`);
      lines.push(
        `printf $'it\\'s' > ~/short/escaped && echo 'done'`,
        `sh -c "touch \\"${cwd}/nested\\""`,
        `node -e "fs.writeFileSync(new URL('file://${encodeURI(cwd)}/url'), '')"`,
      );
      const { pending, before, model } = await afterRun({ security, project, script: [shell(lines.join('\n'))] });
      assert.deepEqual(project.snapshot(), before);
      assert.equal((await pending()).length, lines.length, model.results()[0]);
    });
  }

  it('is told from longer paths that start or end with it', async () => {
    const project = new Project({ f: 'draft\n', '../a project2/f': 'two\n', '../a project copy/f': 'copy\n' });
    project.write(`../shared${project.cwd}/f`, 'backup\n');
    const others = [`${project.cwd}2`, `${project.cwd} copy`, `${project.shared}${project.cwd}`];
    const command = `cat ${others.map((folder) => `'${folder}/f'`).join(' ')}`;
    const { model } = await afterRun({
      security,
      project,
      script: [write('run.sh', command), shell(`${command}; sh run.sh`)],
    });
    assert.equal(model.results()[1], `${'two\ncopy\nbackup\n'.repeat(2)}[exit code 0]`);
  });

  it("leads to the draft in a script under review, and hunks have the user's path", async () => {
    const project = new Project({ a: 'mine\n' });
    const script = `echo new > '${project.at('a')}'\n`;
    const { draftOf, before } = await afterRun({
      security,
      project,
      script: [
        write('run.sh', script),
        shell(`sh run.sh; echo : >> run.sh; pwd > where; echo '${project.cwd}' >> where; ln -s "$PWD/a" link`),
      ],
    });
    assert.deepEqual(project.snapshot(), before);
    assert.deepEqual(await Promise.all(['a', 'run.sh', 'where', 'link'].map(draftOf)), [
      'new\n',
      `${script}:\n`,
      `${project.cwd}\n`.repeat(2),
      project.at('a'),
    ]);
  });

  it('is shown in output and in hunks beside any other text, and leaves devices alone', async () => {
    const command = 'echo "at$PWD. $(dirname "$PWD")/lib" | tee where; echo -n "" > /dev/null; test -e /dev/stderr';
    const { model, project, draftOf } = await afterRun({ security, script: [shell(command)] });
    const text = `at${project.cwd}. ${project.parent}/lib\n`;
    assert.deepEqual(
      [model.results()[0], await draftOf('where')],
      [`${text}[exit code 0]\n[Changed in the draft: where]`, text],
    );
  });

  it('is rewritten in a build folder that names it by the link through which it was opened', async () => {
    const project = new Project({ '.gitignore': 'build', value: 'old\n', '../short': { link: 'a project' } });
    const cwd = project.at('../short');
    project.write('build/show.sh', `cat ${cwd}/value`);
    const script = [edit('value', 'old', 'new'), shell('sh build/show.sh')];
    assert.equal((await afterRun({ security, project, cwd, script })).model.results()[1], 'new\n[exit code 0]');
  });

  it('is rewritten in any ignored text file, also a large or a wide one', async () => {
    const project = new Project({ '.gitignore': 'build', value: 'old\n' });
    const line = `cat '${project.at('value')}'\n`;
    project.write('build/large.sh', `${'#\n'.repeat(600_000)}${line}`);
    project.write('build/wide.txt', Buffer.from(`\ufeff${line}`, 'utf16le'));
    const script = [
      edit('value', 'old', 'new'),
      shell('sh build/large.sh; iconv -f utf-16 -t utf-8 build/wide.txt | sh'),
    ];
    assert.equal((await afterRun({ security, project, script })).model.results()[1], 'new\nnew\n[exit code 0]');
  });
});

describe('a build folder of the real workspace, without a sandbox', () => {
  const files = {
    '.gitignore': 'build\n',
    'CMakeLists.txt': [
      'cmake_minimum_required(VERSION 3.16)\nproject(sums C)\nenable_testing()',
      'add_library(add SHARED add.c)\nadd_executable(check check.c)\ntarget_link_libraries(check add)',
      'target_compile_definitions(check PRIVATE EXPECTED="${CMAKE_SOURCE_DIR}/expected")\nadd_test(NAME check COMMAND check)\n',
    ].join('\n'),
    'add.c': 'int add(int a, int b) { return a + b; }\n',
    'check.c':
      '#include <stdio.h>\nint add(int, int);\nint main(void) { return fgetc(fopen(EXPECTED, "r")) != \'0\' + add(2, 3); }\n',
    expected: '5',
  };
  const built = (generator) => {
    const project = new Project(files);
    execSync(`cmake -B build -G '${generator}' -DCMAKE_BUILD_TYPE=Debug && cmake --build build`, { cwd: project.cwd });
    return project;
  };

  for (const [generator, program] of [
    ['Unix Makefiles', 'make'],
    ['Ninja', 'ninja'],
  ]) {
    (['cmake', 'cc', program].every((name) => findProgram(name)) ? it : it.skip)(
      `builds the draft with CMake and ${generator}`,
      async () => {
        const project = built(generator);
        const script = [edit('expected', '5', '6'), say('Done.'), edit('add.c', 'a + b', 'a * b')];
        const { session, before } = await afterRun({ security, project, script });
        const outcome = async () =>
          (await session.verify({ command: 'cmake --build build && cd build && ctest' })).outcome;
        assert.equal(await outcome(), 'failed');
        await session.run('Multiply.', { mode: 'quick' });
        assert.equal(await outcome(), 'passed');
        assert.deepEqual(project.snapshot(), before);
      },
    );
  }

  (['cmake', 'cc', 'make'].every((name) => findProgram(name)) ? it : it.skip)(
    'does not believe the pass of a program that was not built again',
    async () => {
      const project = built('Unix Makefiles');
      const { session } = await afterRun({ security, project, script: [edit('expected', '5', '6')] });
      const verdict = await session.verify({ command: 'cd build && ctest' });
      assert.equal(verdict.level, 'unproven');
      assert.match(JSON.stringify(verdict.findings), /build\/check/);
    },
  );

  (findProgram('cc') ? it : it.skip)(
    'has its programs named if a check ran them and they hold the real path',
    async () => {
      const project = new Project({
        '.gitignore': 'build',
        'build/.keep': '',
        'main.c': 'int puts(const char *);\nint main(void) { return puts(AT) < 0; }\n',
      });
      for (const [name, text] of [
        ['reads', project.cwd],
        ['unused', project.cwd],
        ['debug', 'nothing'],
      ])
        execSync(`cc -g -DAT='"${text}"' main.c -o build/${name}`, { cwd: project.cwd });
      const parts = {
        changes: {},
        events: { show() {} },
        folders: new WindowFolders(project.cwd),
        budget: { leftOut: [] },
      };
      const replica = await Replica.lease(
        { workspace: project.cwd, pool: project.shared, store: project.home, purpose: 'check', isBound: false },
        parts,
      );
      afterTest(() => replica.release());
      const after = async (command) => {
        await replica.sync(new Map([['a', { type: 'file', bytes: Buffer.from('a') }]]), new AbortController().signal);
        execSync(command, { cwd: replica.cwd });
        return replica.unmappedPrograms();
      };
      assert.deepEqual(await after('build/reads && build/debug'), ['build/reads']);
      assert.deepEqual(await after('build/debug'), []);
      assert.deepEqual(await after(`cc -DAT='"x"' main.c -o build/reads && build/reads`), []);
    },
  );
});

describe('a dependency beside the workspace, without a sandbox', () => {
  const lib = { '../lib/package.json': '{}', '../lib/index.js': 'console.log("one");\n' };

  for (const [name, link] of [
    ['a relative', () => '../../lib'],
    ['an absolute', (project) => project.at('../lib')],
  ]) {
    it(`is found through ${name} link, follows the user's edits, and keeps no edit of a command`, async () => {
      const project = new Project(lib);
      project.write('node_modules/lib', { link: link(project) });
      const use = shell(`node -e "require('lib')"`);
      const script = [use, shell('echo "broken(" > node_modules/lib/index.js'), use, say('Done.'), use];
      const { model, session, pending } = await afterRun({ security, project, script });
      assert.equal(project.read('../lib/index.js'), lib['../lib/index.js']);
      project.write('../lib/index.js', 'console.log("two");\n');
      await session.run('Again.', { mode: 'quick' });
      const [first, told, second, third] = model.results();
      assert.match(told, /dropped: \.\.\/lib\/index\.js\]$/);
      assert.deepEqual(
        [first, second, third, await pending()],
        [...['one', 'one', 'two'].map((word) => `${word}\n[exit code 0]`), []],
      );
      assert.equal((await session.verify({ command: `node -e "require('lib')"` })).outcome, 'passed');
    });
  }

  it('is found by the path in a manifest, with the packages of its own monorepo, and as a single file', async () => {
    const project = new Project({
      'Cargo.toml': 'lib = { path = "../lib" }',
      ...lib,
      '../mono/node_modules/hoisted/index.js': 'console.log("hoisted");\n',
      '../mono/packages/ui/index.js': 'require("hoisted");\n',
      'node_modules/ui': { link: '../../mono/packages/ui' },
      '../rules.json': 'rules\n',
      'rules.json': { link: '../rules.json' },
    });
    const script = [shell(`node ../lib; node -e "require('ui')"; cat rules.json; echo x > rules.json`)];
    const { model } = await afterRun({ security, project, script });
    assert.match(model.results()[0], /^one\nhoisted\nrules\n\[exit code 0\]\n.*dropped: \.\.\/rules\.json\]$/);
    assert.equal(fs.readFileSync(project.at('../rules.json'), 'utf8'), 'rules\n');
  });
});
