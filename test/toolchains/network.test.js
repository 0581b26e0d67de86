// The real package managers install from registries on loopback, while a second server, which nobody allows, listens too.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import { afterTest } from '../support/clean-up.js';
import { answering, folderOutside, resolveOnly, setEnv, startProxy, startServer } from '../support/machine.js';
import { shell } from '../support/script.js';
import { afterRun } from '../support/session.js';

const HOST = 'registry.test';
const tarOf = (files) => execFileSync('tar', ['-cz', '-C', folderOutside(files), Object.keys(files)[0].split('/')[0]]);
const digestOf = (algorithm, bytes) => createHash(algorithm).update(bytes).digest('hex');

/** Each gives what its registry serves, the project's settings, and an install whose package tries to reach `other`. */
const MANAGERS = {
  npm(url, other) {
    const scripts = { postinstall: `node -e "http.get('${other}').on('error', () => {})"` };
    const manifest = { name: 'made-up', version: '1.0.0', scripts };
    const tarball = tarOf({
      'package/package.json': JSON.stringify(manifest),
      'package/index.js': "console.log('installed');",
    });
    const dist = { tarball: `${url}/made-up.tgz`, shasum: digestOf('sha1', tarball) };
    const versions = { '1.0.0': { ...manifest, dist, hasInstallScript: true } };
    return {
      served: {
        '/made-up': JSON.stringify({ name: 'made-up', 'dist-tags': { latest: '1.0.0' }, versions }),
        '/made-up.tgz': tarball,
      },
      files: { 'package.json': '{}', '.npmrc': `registry=${url}\n` },
      command: 'npm install --no-audit made-up && node node_modules/made-up',
    };
  },
  pip(url, other) {
    const info = 'made_up-1.0.dist-info';
    const folder = folderOutside({
      'made_up.py': `import urllib.request\ntry: urllib.request.urlopen('${other}')\nexcept OSError: print('installed')\n`,
      [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: made-up\nVersion: 1.0\n',
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/RECORD`]: '',
    });
    const wheel = 'made_up-1.0-py3-none-any.whl';
    execFileSync('python3', ['-m', 'zipfile', '-c', wheel, 'made_up.py', info], { cwd: folder });
    setEnv({ PIP_INDEX_URL: `${url}/simple` });
    return {
      served: {
        '/simple/made-up/': `<a href="/${wheel}">${wheel}</a>`,
        [`/${wheel}`]: fs.readFileSync(`${folder}/${wheel}`),
      },
      files: {},
      command: 'python3 -m venv target && target/bin/pip install made-up && target/bin/python -m made_up',
    };
  },
  cargo(url, other) {
    const crate = tarOf({
      'made_up-1.0.0/Cargo.toml': '[package]\nname = "made_up"\nversion = "1.0.0"\n',
      'made_up-1.0.0/build.rs': `use std::io::Write;\nfn main() { if let Ok(mut s) = std::net::TcpStream::connect("${new URL(other).host}") { let _ = s.write(b"GET / HTTP/1.0\\r\\n\\r\\n"); } }\n`,
      'made_up-1.0.0/src/lib.rs': 'pub const WORD: &str = "installed";\n',
    });
    const entry = {
      name: 'made_up',
      vers: '1.0.0',
      deps: [],
      features: {},
      cksum: digestOf('sha256', crate),
      yanked: false,
    };
    return {
      served: {
        '/config.json': JSON.stringify({ dl: `${url}/crates` }),
        '/ma/de/made_up': JSON.stringify(entry),
        '/crates/made_up/1.0.0/download': crate,
      },
      files: {
        '.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[source.ours]\nregistry = "sparse+${url}/"\n`,
        'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\nmade_up = "1"\n',
        'src/main.rs': 'fn main() { println!("{}", made_up::WORD); }\n',
      },
      command: 'cargo run -q',
    };
  },
};

/** A server with a certificate that only the user's variables vouch for. */
async function startTlsServer(handle) {
  const folder = folderOutside({ names: `subjectAltName=DNS:${HOST}\n` });
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'ignore' });
  openssl(
    'req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.crt -subj /CN=Company -addext keyUsage=keyCertSign',
  );
  openssl(`req -newkey rsa:2048 -nodes -keyout key -out request -subj /CN=${HOST}`);
  openssl('x509 -req -in request -CA ca.crt -CAkey ca.key -extfile names -out cert');
  const authority = `${folder}/ca.crt`;
  setEnv({
    NODE_EXTRA_CA_CERTS: authority,
    npm_config_cafile: authority,
    PIP_CERT: authority,
    REQUESTS_CA_BUNDLE: authority,
    CARGO_HTTP_CAINFO: authority,
  });
  const server = https.createServer(
    { key: fs.readFileSync(`${folder}/key`), cert: fs.readFileSync(`${folder}/cert`) },
    handle,
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return { url: `https://${HOST}:${server.address().port}` };
}

for (const [name, manager] of Object.entries(MANAGERS)) {
  describe(`an install with ${name}`, () => {
    for (const route of ['a port of this machine', "a host with the company's certificate", "the company's proxy"]) {
      it(`reaches the user's registry through ${route}, and nothing else`, async () => {
        const pages = {};
        const handle = ({ url }, response) =>
          response
            .writeHead(url in pages ? 200 : 404, {
              'content-type': url.endsWith('/') ? 'text/html' : 'application/json',
            })
            .end(pages[url]);
        const { url } = await (route.includes('port') ? startServer(handle) : startTlsServer(handle));
        const [other, proxy, approve] = [await startServer(), await startProxy(), answering(true)];
        const isProxied = route.includes('proxy');
        resolveOnly(...(isProxied ? [] : [HOST]));
        if (isProxied) setEnv({ https_proxy: `http://127.0.0.1:${proxy.port}`, no_proxy: '' });
        const { served, files, command } = manager(url, other.url);
        Object.assign(pages, served);

        const { model } = await afterRun({
          files: { '.gitignore': 'node_modules\ntarget\n', ...files },
          security: { requireApproval: true },
          approve,
          script: [shell(command), shell(command, { network: true })],
        });
        const { host, port } = new URL(url);
        assert.doesNotMatch(model.results()[0], /^installed/m);
        assert.match(model.results()[1], /^installed\n\[exit code 0\]/m);
        assert.deepEqual(
          approve.asked.map(({ destinations }) => destinations),
          [[route.includes('port') ? `localhost:${port}` : host]],
        );
        assert.deepEqual([other.asked, [...new Set(proxy.asked)]], [[], isProxied ? [host] : []]);
      });
    }
  });
}
