// These tests read what macOS would be given. A stand-in for sandbox-exec records that, and confines nothing.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../../scripts/programs.js';
import { NetworkAccess } from '../../../src/exec/network/network-access.js';
import { refusalsOf } from '../../../src/exec/network/refusals.js';
import { socketsInNetstat } from '../../../src/exec/network/tcp-table.js';
import { denialIn } from '../../../src/exec/sandbox/denials.js';
import { seatbeltFlags } from '../../../src/exec/sandbox/seatbelt-profile.js';
import { Seatbelt } from '../../../src/exec/sandbox/seatbelt.js';
import { sandboxHints } from '../../../src/tools/commands/command-hints.js';
import { afterTest } from '../../support/clean-up.js';
import { freePort, setEnv, startServer } from '../../support/machine.js';
import { Project } from '../../support/project.js';
import { eventually } from '../../support/script.js';

const RECORDER = '#!/bin/sh\nprintf %s "$2" > "$0.profile"\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n';

function sandbox(files) {
  const project = new Project({ ...files, '../sandbox-exec': { executable: RECORDER } });
  const program = path.join(project.parent, 'sandbox-exec');
  const seatbelt = new Seatbelt(project.shared, program);
  const run = async (command, policy, signal = new AbortController().signal) => {
    const network = new NetworkAccess({ allowed: [], denied: [], ...policy });
    const mounts = [{ source: project.cwd, target: project.cwd, writable: true }];
    const request = { command, cwd: project.cwd, env: process.env, mounts, hidden: [], loginCopies: [], network };
    const { output } = await seatbelt.run(request, { timeoutMs: 20_000, signal });
    return { output: output.trim(), network, profile: fs.readFileSync(`${program}.profile`, 'utf8') };
  };
  return { project, run };
}

/** What a profile says of a port of the loopback. The last rule that matches wins. */
function verdictOn(profile, port) {
  const rules = [...profile.matchAll(/\((\w+) network-outbound \(remote tcp "localhost:(.+)"/g)];
  return rules.findLast(([, , named]) => named === '*' || named === String(port))?.[1] ?? 'deny';
}

describe("macOS's sandbox", () => {
  it('takes paths as parameters, and shows the replica through the hidden cache, with Unix sockets only there', () => {
    const replica = '/cache/") (allow default';
    const mounts = [{ source: replica, target: replica, writable: true }];
    const [, profile, ...parameters] = seatbeltFlags({ mounts, hidden: ['/cache'], openPorts: [], closedPorts: [] });
    assert.deepEqual(parameters, ['-DP0=/cache', `-DP1=${replica}`, '-DA0=/cache']);
    assert.match(profile, /\(deny file-read-data.*"P0".*\n\(allow file-read-data file-write\*.*"P1"/);
    assert.deepEqual(
      profile.match(/\w+ unix-socket.*/g),
      ['local', 'remote'].map((end) => `${end} unix-socket (subpath (param "P1"))))`),
    );
    for (const rule of profile.split('\n')) assert.equal(rule.split('(').length, rule.split(')').length, rule);
  });

  it("opens the loopback for a test's own server, and closes the user's services unless they are allowed", async () => {
    const [allowed, other, free] = [(await startServer()).port, (await startServer()).port, await freePort()];
    const { profile } = await sandbox().run('true', { allowed: [`localhost:${allowed}`] });
    assert.deepEqual(
      [allowed, other, free].map((port) => verdictOn(profile, port)),
      ['allow', 'deny', 'allow'],
    );
  });

  it("does not show the arguments and variables of the user's other processes", () => {
    const [, profile] = seatbeltFlags({ mounts: [], hidden: [], openPorts: [], closedPorts: [] });
    const [rule, ...others] = profile.match(/.*sysctl-read.*/g);
    const starts = rule.match(/(?<=prefix ")[^"]+/g);
    const isReadable = (name) => starts.some((start) => name.startsWith(start));
    assert.deepEqual(
      [others, ['hw.ncpu', 'kern.osrelease', 'kern.procargs2'].map(isReadable)],
      [[], [true, true, false]],
    );
    assert.match(profile, /\(deny process-info\*\)\n.*process-info\* \(target same-sandbox\)/);
  });

  it('closes the whole loopback if the system does not say what listens', () => {
    const [, profile] = seatbeltFlags({ mounts: [], hidden: [], openPorts: [80], closedPorts: undefined });
    assert.deepEqual(
      [80, 81].map((port) => verdictOn(profile, port)),
      ['allow', 'deny'],
    );
  });

  (findProgram('lsof') ? it : it.skip)('lets a later command reach the server of an earlier one', async () => {
    const [{ run, project }, port, stopper] = [sandbox(), await freePort(), new AbortController()];
    const serving = run(
      `node -e "net.createServer().listen(${port}, () => fs.writeFileSync('up', ''))" | cat`,
      {},
      stopper.signal,
    );
    afterTest(() => (stopper.abort(), serving));
    await eventually(() => project.has('up'));
    assert.equal(verdictOn((await run('true')).profile, port), 'allow');
    assert.equal(verdictOn((await sandbox().run('true')).profile, port), 'deny');
  });

  it('gives a proxy and the services for TLS only to a command that may reach a host', async () => {
    setEnv({ HTTPS_PROXY: '' });
    const { run } = sandbox();
    const [offline, online] = [
      await run('echo "[$HTTPS_PROXY]"'),
      await run('echo $HTTPS_PROXY', { allowed: ['example.org'] }),
    ];
    assert.deepEqual(
      [offline, online].map(({ profile }) => /trustd.*SecurityServer/.test(profile)),
      [false, true],
    );
    assert.deepEqual([offline.output, verdictOn(online.profile, new URL(online.output).port)], ['[]', 'allow']);
  });

  it("leads mktemp, Java and Apple's tools to the command's own temporary folder", async () => {
    const { run, project } = sandbox();
    const { output } = await run(
      'mktemp -d; mktemp -t name; mktemp ./own.XXXX; echo $xcrun_db; echo $JAVA_TOOL_OPTIONS',
    );
    const lines = output
      .replaceAll(`${project.shared}/t`, 'TMP')
      .replace(/(?<=(tmp|name|own)\.)\w+/g, '*')
      .split('\n');
    assert.deepEqual(lines, [
      'TMP/tmp.*',
      'TMP/name.*',
      './own.*',
      'TMP/xcrun_db',
      '-Djava.io.tmpdir=TMP -Djava.net.preferIPv4Stack=true',
    ]);
  });

  it("keeps the user's store of crates until a command may download, and then one that it can add to", async () => {
    const { run, project } = sandbox({ '../home/.cargo/config.toml': '# mine' });
    setEnv({ HOME: project.home, CARGO_HOME: path.join(project.home, '.cargo') });
    const isPrivate = async (policy) =>
      (await run('cd $CARGO_HOME; cat config.toml; pwd', policy)).output ===
      `# mine${project.shared}/stores/CARGO_HOME`;
    const policies = [{}, { allowed: ['example.org'] }, { allowed: ['index.crates.io'] }, {}];
    const found = [];
    for (const policy of policies) found.push(await isPrivate(policy));
    assert.deepEqual(found, [false, false, true, true]);
  });

  it('reads the ports in the netstat of macOS and of Windows', () => {
    const table = [
      'tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN',
      'tcp46      0      0  *.3000                 *.*                    LISTEN',
      'tcp6       0      0  ::1.50001              ::1.3000               ESTABLISHED',
      'udp4       0      0  *.5353                 *.*',
      '  TCP    [::]:445               [::]:0                 ABHÖREN',
    ];
    const sockets = socketsInNetstat(table.join('\n')).map(({ port, isListening }) => [port, isListening]);
    assert.deepEqual(sockets, [
      [5432, true],
      [3000, true],
      [50001, false],
      [445, true],
    ]);
  });
});

describe("a refusal by macOS's sandbox", () => {
  async function refusalsIn(output, policy) {
    const { run, project } = sandbox({
      '.env': `DATABASE_URL=postgres://localhost:${policy?.watchedPorts[0] ?? 1}/app\n`,
    });
    return refusalsOf((await run('true', policy)).network, output, project.cwd);
  }
  const OF_PYTHON = '    sock.connect(sa)\n    ~~~~~~~~~~~~^^^^\nPermissionError: [Errno 1] Operation not permitted';

  it("names the user's service, or the host", async () => {
    const { port } = await startServer();
    for (const [output, destination] of [
      [`Error: connect EPERM 127.0.0.1:${port} - Local (0.0.0.0:0)`, `localhost:${port}`],
      [`dial tcp [::1]:${port}: connect: operation not permitted`, `localhost:${port}`],
      [
        `connection to server at "localhost" (127.0.0.1), port ${port} failed: Operation not permitted`,
        `localhost:${port}`,
      ],
      ['Error: getaddrinfo ENOTFOUND api.example.org', 'api.example.org'],
      [
        'ssh: Could not resolve hostname git.example.org: nodename nor servname provided, or not known',
        'git.example.org',
      ],
    ])
      assert.deepEqual((await refusalsIn(output)).destinations, [destination], output);
  });

  it('that names nothing gets a hint, and leads to a run that is watched', async () => {
    for (const output of ['socket.gaierror: [Errno 8] nodename nor servname provided, or not known', OF_PYTHON]) {
      const refusals = await refusalsIn(output);
      assert.deepEqual(refusals, { destinations: [], isInOutput: true, hasUnknownPort: true });
      assert.match(sandboxHints({ refusals }).join(), /set port.*set hosts/);
    }
  });

  it("is named in that run, by the proxy or by the project's settings", async () => {
    const { run, project } = sandbox();
    const { network, output } = await run(
      'python3 -c "import urllib.request as r; r.urlopen(\'https://api.example.org\')"',
      { watchedPorts: [] },
    );
    assert.deepEqual((await refusalsOf(network, output, project.cwd)).destinations, ['api.example.org']);
    assert.deepEqual((await refusalsIn(OF_PYTHON, { watchedPorts: [5433, 7000] })).destinations, ['localhost:5433']);
  });

  it('is told from a failure of the work itself', async () => {
    for (const output of [
      'AssertionError: expected EPERM',
      'Error: getaddrinfo ENOTFOUND no.invalid',
      'kill: Operation not permitted',
    ])
      assert.deepEqual(
        [await refusalsIn(output), denialIn(output, { kind: 'seatbelt' })],
        [undefined, undefined],
        output,
      );
  });

  it('of a write or a Unix socket is recognised', () => {
    const outputs = [
      'touch: /Users/me/x: Operation not permitted',
      "Error: EPERM: operation not permitted, mkdir '/Users/me/.tool'",
      "PermissionError: [Errno 1] Operation not permitted: '/tmp/x'",
      'Error: connect EPERM /var/run/docker.sock',
    ];
    assert.deepEqual(
      outputs.map((output) => denialIn(output, { kind: 'seatbelt' })),
      ['write', 'write', 'write', 'socket'],
    );
    assert.equal(denialIn(outputs[0], { kind: 'bubblewrap' }), undefined);
  });
});
