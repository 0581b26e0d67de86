// Runs the samples with the real runners, which must be on the PATH, and keeps their reports as fixtures.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { SAMPLES } from './runner-samples.js';

const FIXTURES = 'test/fixtures/reports';
const AS_IN_A_CHECK = {
  CI: 'true',
  NO_COLOR: '1',
  TERM: 'dumb',
  PYTEST_ADDOPTS: '-rpsxXEf',
  GOFLAGS: '-v',
  CTEST_OUTPUT_ON_FAILURE: '1',
};

const wanted = process.argv.slice(2);
fs.mkdirSync(FIXTURES, { recursive: true });
for (const [name, [files, command, reportFile]] of Object.entries(SAMPLES)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'sample-')));
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), text);
  }
  const { stdout } = await execa('bash', ['-c', `(${command}) 2>&1`], { cwd, env: AS_IN_A_CHECK, reject: false });
  const written = reportFile && fs.readdirSync(cwd, { recursive: true }).find((file) => reportFile.test(file));
  if (reportFile && !written) console.error(`${command} wrote no report:\n${stdout}`);
  else
    fs.writeFileSync(
      path.join(FIXTURES, name),
      neutral(written ? fs.readFileSync(path.join(cwd, written), 'utf8') : `${stdout}\n`, cwd),
    );
  fs.rmSync(cwd, { recursive: true });
}

/** Without anything that tells of the machine. */
function neutral(text, cwd) {
  return text
    .replaceAll(cwd, '/project')
    .replaceAll(cwd.toLowerCase(), '/project')
    .replace(/(\.\.|\/[\w.-]+)(\/[\w.-]+)*\/(node_modules|lib\/python[\d.]+)\//g, '/tools/$3/')
    .replaceAll(cwd.slice(1), 'project')
    .replaceAll('/usr/share/php/', '/tools/php/')
    .replace(/\/[\w./-]*\/bin\/(npm|phpunit)\b/g, '/tools/bin/$1')
    .replace(/<properties>[^]*?<\/properties>/g, '<properties/>')
    .replace(/^(plugins|benchmark): .*\n/gm, '')
    .replace(new RegExp(`(?<![a-z:])${os.hostname()}(?![a-z:])`, 'g'), 'machine');
}
