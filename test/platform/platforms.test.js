// Each system's side of the interface, as far as any system can run it. test/windows runs the rest of Windows' side.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { usualPlaces } from '../../scripts/desktop-editor.js';
import { findProgram } from '../../scripts/programs.js';
import { bubblewrapRemedy } from '../../src/platform/linux/bubblewrap-remedy.js';
import { linux } from '../../src/platform/linux/linux.js';
import { macOs } from '../../src/platform/macos.js';
import { withFoldersOnPath } from '../../src/platform/search-path.js';
import { statementsOf } from '../../src/platform/windows/powershell-syntax.js';
import { powerShell } from '../../src/platform/windows/powershell.js';
import { hasOwnDistribution, windows } from '../../src/platform/windows/windows.js';
import { setEnv } from '../support/machine.js';
import { Project } from '../support/project.js';
import { onPosix } from '../support/systems.js';

const PROGRAM = { executable: '#!/bin/sh\n' };

onPosix(describe)('Linux', () => {
  it('keeps caches where XDG_CACHE_HOME says, unless that is no absolute path', () => {
    setEnv({ HOME: '/home/me', XDG_CACHE_HOME: '/fast/cache' });
    assert.equal(linux.cacheFolder(), '/fast/cache');
    setEnv({ XDG_CACHE_HOME: '.cache' });
    assert.equal(linux.cacheFolder(), '/home/me/.cache');
  });

  it('finds no program by a relative folder of the PATH', () => {
    setEnv({ PATH: '.:test/support/bin' });
    assert.equal(linux.findProgram('npm'), undefined);
  });

  function remedyOn(programs, restriction) {
    const machine = new Project(Object.fromEntries(programs.map((name) => [name, PROGRAM])));
    if (restriction) machine.write('kernel/apparmor_restrict_unprivileged_userns', restriction);
    // The project's own folder has a space, which AppArmor's syntax could not hold.
    fs.cpSync(machine.cwd, machine.shared, { recursive: true });
    setEnv({ PATH: machine.shared });
    const remedy = bubblewrapRemedy(machine.cwd);
    return remedy && { ...remedy, command: remedy.command.replaceAll('sudo ', ''), folder: machine.shared };
  }

  it("installs bubblewrap with the system's own package manager", () => {
    assert.equal(remedyOn(['apt-get']).command, 'apt-get update; apt-get install -y bubblewrap');
    assert.equal(remedyOn(['dnf'], '0\n').command, 'dnf install -y bubblewrap');
    assert.deepEqual([remedyOn([]), remedyOn(['apt-get', 'bwrap'])], [undefined, undefined]);
  });

  it('gives bubblewrap a profile where AppArmor restricts it, and installs it first if need be', () => {
    assert.match(
      remedyOn(['apt-get'], '1\n').command,
      /install -y bubblewrap && printf.* \/usr\/bin\/bwrap .* && apparmor_parser/,
    );
    const { command, addsProfile, folder } = remedyOn(['apt-get', 'bwrap'], '1\n');
    const written = execFileSync('/bin/sh', ['-c', command.replace(/\|.*/, '')], { encoding: 'utf8' });
    assert.equal(written, `abi <abi/4.0>,\nprofile tiller-bwrap ${folder}/bwrap flags=(unconfined) {\n  userns,\n}\n`);
    assert.equal(addsProfile, true);
  });
});

onPosix(describe)('macOS', () => {
  it('keeps caches in Library/Caches, whatever XDG_CACHE_HOME says', () => {
    setEnv({ HOME: '/Users/me', XDG_CACHE_HOME: '/elsewhere' });
    assert.equal(macOs.cacheFolder(), '/Users/me/Library/Caches');
  });

  it('copies a large file also where it cannot be cloned', async () => {
    const project = new Project({ large: 'content' });
    await macOs.copyLargeFile(project.at('large'), project.at('copy'));
    assert.equal(project.read('copy'), 'content');
  });

  it('has its editor found in Applications, though `code` is not on the PATH', () => {
    const [{ command }] = usualPlaces('darwin', {}, '/Users/me');
    assert.equal(command, '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code');
  });
});

describe('Windows', () => {
  function shellOn(files, searched) {
    const machine = new Project(Object.fromEntries(files.map((file) => [file, ''])));
    const PATH = [...searched, 'Windows/System32'].map((folder) => machine.at(folder)).join(path.delimiter);
    const home = machine.at('me');
    setEnv({ PATH, ProgramFiles: machine.at('Programs'), LOCALAPPDATA: home, HOME: home, USERPROFILE: home });
    const shell = windows.shell();
    const { argv, env } = shell.launch('a\\\\b', { env: { Path: 'own' } });
    const relative = (file) => path.relative(machine.cwd, file).replaceAll(path.sep, '/');
    return { name: shell.name, program: relative(argv[0]), argv, env, relative };
  }

  it("prefers Git Bash, wherever git is installed, and never takes WSL's bash", () => {
    const others = ['Windows/System32/bash.exe', 'ps/pwsh.exe'];
    for (const [root, searched] of [
      ['D/Git', ['D/Git/cmd', 'ps']],
      ['Programs/Git', ['ps']],
      ['me/scoop/apps/git/current', []],
    ])
      assert.equal(
        shellOn([...others, `${root}/cmd/git.exe`, `${root}/usr/bin/bash.exe`], searched).program,
        `${root}/usr/bin/bash.exe`,
      );
    assert.equal(shellOn(others, ['ps']).name, 'PowerShell 7');
    assert.equal(shellOn(others, []).name, 'Windows PowerShell 5.1');
  });

  it('hands Git Bash its line in a variable, and puts its tools before those of Windows', () => {
    const { argv, env, relative } = shellOn(['Programs/Git/usr/bin/bash.exe'], []);
    assert.deepEqual(
      [env.TILLER_LINE.split('; ').at(-1), argv.slice(1).join().includes('\\'), env.PATH],
      ['a\\\\b', false, undefined],
    );
    assert.equal(relative(env.Path.split(`${path.delimiter}own`)[0]), 'Programs/Git/usr/bin');
  });

  onPosix(it)("has Git Bash leave cmd's switches as they are, with one slash or two", () => {
    const bash = findProgram('bash');
    const { cwd } = new Project({ 'cmd.exe': { executable: '#!/bin/sh\necho "$MSYS2_ARG_CONV_EXCL $*"\n' } });
    shellOn(['Programs/Git/usr/bin/bash.exe'], []);
    const { argv, env } = windows.shell().launch('cmd /c a.bat x//y && cmd.exe //c b.bat', { env: { PATH: cwd } });
    assert.equal(
      execFileSync(bash, argv.slice(1), { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] }),
      '* /c a.bat x//y\n* /c b.bat\n',
    );
  });

  it('finds a program by its ending', () => {
    const machine = new Project({ uv: '', 'npm.cmd': '', 'git.exe': '' });
    setEnv({ PATH: machine.cwd });
    assert.deepEqual(['uv', 'npm', 'git'].map(windows.findProgram), [
      undefined,
      machine.at('npm.cmd'),
      machine.at('git.exe'),
    ]);
  });

  it('adds to the PATH under the name that it has', () => {
    assert.deepEqual(withFoldersOnPath({ Path: 'b' }, { first: ['a'], last: ['c'] }), {
      Path: ['a', 'b', 'c'].join(path.delimiter),
    });
  });

  it("offers WSL only with a distribution of the user's own", () => {
    const printed = (...names) => Buffer.from(names.map((name) => `${name}\r\n`).join(''), 'utf16le').toString();
    const listings = [
      printed('docker-desktop', 'Ubuntu'),
      'Debian\r\n',
      printed('docker-desktop', 'docker-desktop-data'),
      '',
    ];
    assert.deepEqual(listings.map(hasOwnDistribution), [true, true, false, false]);
  });
});

describe('a line for PowerShell', () => {
  const shell = powerShell('powershell.exe', 'PowerShell');
  const partsOf = (line) => statementsOf(line).map(({ parts }) => parts.map(({ text }) => text.trim()));

  it('keeps no operator that version 5.1 cannot parse', () => {
    for (const line of [
      'npm run lint && npm test',
      '(cd app && make) && make test',
      'a || b; c &&\n d',
      "cd 'a b' && x | y",
    ])
      assert.doesNotMatch(shell.launch(line, { env: {} }).argv.at(-1), /&&|\|\|/);
  });

  it('is split only outside quotes, comments and brackets', () => {
    assert.deepEqual(partsOf(`a 'x && y' && b "p \`" || $(q "r;")"; c # d && e`), [
      ["a 'x && y'", 'b "p `" || $(q "r;")"'],
      ['c # d && e'],
    ]);
    assert.deepEqual(partsOf('if (a) { b; c }\nd |\n  e `\n  f'), [['if (a) { b; c }'], ['d |\n  e `\n  f']]);
    assert.deepEqual(partsOf("x @'\nit's && ;\n'@ && y"), [["x @'\nit's && ;\n'@", 'y']]);
  });

  it('has quotes around the words that PowerShell would change', () => {
    const words = ['test/a.js', '--grep=x', '--', '-Da.b=c', "it's", '$x'];
    assert.deepEqual(words.map(shell.quote), ['test/a.js', '--grep=x', "'--'", "'-Da.b=c'", "'it''s'", "'$x'"]);
  });
});
