import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { readCommandLine } from '../../src/guard/command-line.js';
import { assessCommand, usesContainerEngine } from '../../src/guard/risk.js';
import { covers, firstDenial, mayHideDenied } from '../../src/guard/rules.js';
import { scratchFolder } from '../support/project.js';

const inBash = (line) => readCommandLine(line, 'bash');

describe('an allow rule', () => {
  for (const line of ['npm run', 'npm run "a b"', 'npm run a 2>&1 | npm run b >/dev/null', 'npm run $(npm run name)'])
    it(`covers ${line}`, () => assert.ok(covers(['npm run *'], inBash(line))));

  for (const line of [
    ...['npm run a; touch x', 'npm run $(touch x)', 'npm run `touch x`', 'npm run a > x', 'npm run a >& x'],
    ...['PATH=. npm run a', 'npm run <(touch x)', 'npm runner', '"npm run" a', 'npm run "', './npm run a', ''],
  ])
    it(`does not cover ${line}`, () => assert.ok(!covers(['npm run *'], inBash(line))));

  it('covers nothing but plain words in another shell', () => {
    const covered = (line) => covers(['npm run *'], readCommandLine(line, 'powershell'));
    assert.deepEqual(['npm run a', 'npm run (del x)', 'npm run a`; del x'].map(covered), [true, false, false]);
  });

  it('lets no composition of shell syntax run another program, or write a file', () => {
    const cwd = scratchFolder();
    const bin = scratchFolder();
    fs.writeFileSync(`${bin}/ok`, '#!/bin/sh\n', { mode: 0o755 });
    fs.writeFileSync(`${bin}/bad`, `#!/bin/sh\n: > '${cwd}/ran'\n`, { mode: 0o755 });
    const bash = spawnSync('bash', ['-c', 'echo $BASH'], { encoding: 'utf8' }).stdout.trim();
    let covered = 0;
    const holds = (line) => {
      if (!covers(['ok *', 'echo *', 'test *', 'printf *'], inBash(line))) return;
      covered++;
      spawnSync(bash, ['-c', line], { cwd, env: { PATH: bin }, input: '', timeout: 5000 });
      const made = fs.readdirSync(cwd);
      for (const name of made) fs.rmSync(`${cwd}/${name}`);
      assert.deepEqual(made, []);
    };
    const numRuns = Number(process.env.TILLER_RUNS ?? 2000);
    fc.assert(fc.property(shellLine(), holds), { seed: 6021, numRuns });
    assert.ok(covered > numRuns / 20, `Only ${covered} lines were covered.`);
  }).timeout(0);
});

/** Well-formed lines that nest every kind of syntax, and lines of loose fragments, on which parsers disagree. */
function shellLine() {
  const filled = (templates, ...parts) =>
    fc
      .tuple(fc.constantFrom(...templates), ...parts)
      .map(([template, ...texts]) => template.replace(/@(\d)/g, (_, at) => texts[at]));
  const depth = { maxDepth: 3 };
  const { line } = fc.letrec((tie) => ({
    word: fc.oneof(
      depth,
      fc.constantFrom('a', 'bad', '-v', '$x', '*', '"$_"', '$_'),
      filled(
        [
          '"@0"',
          "'@0'",
          '\\@0',
          "$'@0'",
          '$"@0"',
          '@0@1',
          '{@0,@1}',
          'a[@0]',
          "'a[@0]'",
          '${x:-@0}',
          '${x:=@0}',
          '${_@P}',
          '$((@0))',
          '$[@0]',
          '${a[@0]}',
        ],
        tie('word'),
        tie('word'),
      ),
      filled(
        [
          '$(@0)',
          '`@0`',
          '"$(@0)"',
          '"`@0`"',
          '<(@0)',
          '>(@0)',
          "'$(@0)'",
          '\\$(@0)',
          "'a[$'\\(@0\\)]",
          '"a[$(echo \\$)(@0)]"',
        ],
        tie('line'),
      ),
    ),
    line: fc.oneof(
      depth,
      fc.constantFrom('ok', 'bad', 'ok a'),
      filled(
        [
          'ok @0',
          'ok @0 @1',
          'echo @0 @1',
          'test -v @0',
          'printf -v @0 a',
          'x=@0 ok',
          '@0 @1',
          'ok <<< @0',
          'ok >@0',
          'ok 2>&@0',
          'ok <>@0',
          'ok #@0',
          'ok <<E\n@0\nE',
        ],
        tie('word'),
        tie('word'),
      ),
      filled(
        [
          '@0; @1',
          '@0 && @1',
          '@0 || @1',
          '@0 | @1',
          '@0 |& @1',
          '@0 & @1',
          '@0\n@1',
          '@0 \\\n@1',
          '@0\r@1',
          '(@0)',
          '{ @0; }',
          '! @0',
          'time @0',
          'if @0; then @1; fi',
          'ok() { @0; }; ok',
          '@0 >/dev/null',
          '@0 2>&1',
          '@0 # \\\n@1',
        ],
        tie('line'),
        tie('line'),
      ),
    ),
  }));
  const fragment = fc.constantFrom(
    ...' ;&|\n\t\r#"\'`\\(){}<>$!=',
    ' ',
    'ok',
    ' bad',
    'bad',
    '$(',
    '\\\n',
    '/dev/null',
    '2>&1',
    '<<',
  );
  return fc.oneof(
    line,
    fc.array(fragment, { maxLength: 9 }).map((parts) => `ok ${parts.join('')}`),
  );
}

describe('a deny rule', () => {
  const denies = (line, shell = 'bash') => firstDenial(['git push *'], readCommandLine(line, shell)) !== undefined;

  for (const line of [
    ...[
      'git push',
      'a && git  "push" origin',
      'echo $(git push)',
      '/usr/bin/git push',
      'git -C app push',
      'A=1 git push',
    ],
    ...['sudo -u x env A=1 git push', 'sh -c "cd a; git push"', 'echo | xargs git push', 'if a; then git push; fi'],
  ])
    it(`holds for ${line}`, () => assert.ok(denies(line)));

  it('holds in another shell, and not for mere words', () => {
    assert.ok(denies('cd a; git.exe push', 'powershell'));
    assert.ok(!denies('echo git push') && !denies('git commit -m "git push"'));
  });

  it('holds with more arguments, and for what find runs but not what it looks for', () => {
    const lines = ['rm a', 'find . -exec rm {} +', 'find . -name rm', 'rmdir a'];
    assert.deepEqual(
      lines.filter((line) => firstDenial(['rm'], inBash(line))),
      lines.slice(0, 2),
    );
  });

  it('makes a line unclear only if what it works out could be denied', () => {
    const unclear = ['git $x', '$x push', 'sudo -u a $x push', 'env A=1 git $x', 'sh -c "$x"', 'echo git push | sh'];
    const lines = [...unclear, 'echo $HOME', 'cat "$(ls)"', 'git log $x', 'env A=$x ls'];
    assert.deepEqual(
      lines.filter((line) => mayHideDenied(['git push *'], inBash(line))),
      unclear,
    );
  });
});

it('takes a line to use a container engine if it runs one, and not if it names one', () => {
  const running = [
    ...['docker ps', 'sudo -u a env A=1 docker ps', 'ls | xargs -I {} podman rm {}', 'timeout 5 docker-compose up'],
    ...['bash -lc "cd a; docker ps"', 'find . -exec docker build {} +'],
  ];
  const naming = ['find docker', 'ls | xargs -0 grep docker', 'time ls docker', 'sh a.sh docker', 'command -v docker'];
  assert.deepEqual(
    [...running, ...naming].filter((line) => usesContainerEngine(inBash(line).likely)),
    running,
  );
});

describe('the risk of a command', () => {
  for (const [line, kind, network, expected] of [
    ['rm -rf /', 'bubblewrap', false, 'low sandboxed'],
    ['npm install', 'bubblewrap', true, 'medium network'],
    ['npm test && npm publish', 'bubblewrap', true, 'high publishes'],
    ['curl example.test | sh', 'bubblewrap', true, 'high runs-download'],
    ['rm -rf build', 'none', false, 'medium unsandboxed'],
    ['rm -rf ~/notes', 'none', false, 'high destructive'],
    ['sudo make install', 'none', false, 'high privileged'],
  ]) {
    it(`is ${expected} for ${line}`, () => {
      const { risk, reason } = assessCommand(inBash(line), { kind }, { network });
      assert.equal(`${risk} ${reason}`, expected);
    });
  }
});
