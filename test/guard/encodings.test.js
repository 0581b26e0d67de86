import assert from 'node:assert/strict';
import iconv from 'iconv-lite';
import { readConfig } from '../../src/guard/config-file.js';
import { Grants } from '../../src/guard/grants.js';
import { REDACTED } from '../../src/guard/secrets.js';
import { decodeLines } from '../../src/text/decode.js';
import { withStandIns } from '../../src/secrets/stand-ins.js';
import { variablesIn } from '../../src/mcp/config.js';
import { Project } from '../support/project.js';
import { read } from '../support/script.js';
import { afterRun } from '../support/session.js';

const encoded = (encoding, addBOM) => (text) => iconv.encode(text.replaceAll('\n', '\r\n'), encoding, { addBOM });
const SAVED = {
  'with lone CRs': (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'with CR CR LF': (text) => Buffer.from(text.replaceAll('\n', '\r\r\n')),
  'as UTF-8 with a mark': encoded('utf8', true),
  ...Object.fromEntries(
    ['utf-16le', 'utf-16be', 'utf-32le', 'utf-32be'].flatMap((encoding) => [
      [`as ${encoding} with a mark`, encoded(encoding, true)],
      [`as ${encoding} without a mark`, encoded(encoding, false)],
    ]),
  ),
  'with lines appended in UTF-16': (text) => {
    const end = text.indexOf('\n') + 1;
    return Buffer.concat([Buffer.from(text.slice(0, end)), encoded('utf-16le', false)(text.slice(end))]);
  },
};

describe('a file that guards something', () => {
  for (const [how, save] of Object.entries(SAVED)) {
    it(`means the same when it is saved ${how}`, async () => {
      const dotEnv = 'A_TOKEN=first-secret\n# A note.\nB_TOKEN=second-secret\n';
      const project = new Project({
        'policy.json': save('{ // Ours.\n"deny": ["git push *"] // All.\n}\n'),
        grants: save('"npm test"\n{"kind":"port","name":"80"}\n'),
        '.env': save(dotEnv),
        '.npmrc': save('fund=false\n//example.test/:_authToken=third-secret\naudit=false\n'),
        notes: 'first-secret second-secret third-secret false',
      });
      assert.deepEqual(readConfig(project.at('policy.json')), { deny: ['git push *'] });
      assert.deepEqual(new Grants(project.at('grants')).stored(), [
        { kind: 'command', name: 'npm test' },
        { kind: 'port', name: '80' },
      ]);
      assert.deepEqual({ ...variablesIn(project.at('.env')) }, { A_TOKEN: 'first-secret', B_TOKEN: 'second-secret' });
      const standIns = (bytes) => decodeLines(withStandIns(bytes, { key: 'a key', publicValues: [] }));
      assert.equal(standIns(save(dotEnv)), standIns(Buffer.from(dotEnv)));
      const { model } = await afterRun({ project, script: [read('notes')] });
      assert.equal(model.results()[0], `1\t${REDACTED} ${REDACTED} ${REDACTED} false`);
    });
  }

  it('stops the run if a value is in a legacy encoding, and not if only a comment is', () => {
    const project = new Project({
      rule: Buffer.from('{ "hidden": ["~/données"] }', 'latin1'),
      comment: Buffer.from('// Données\n{ "deny": [] }', 'latin1'),
      vars: Buffer.from('A=données', 'latin1'),
    });
    assert.throws(() => readConfig(project.at('rule')), /rule: .*Save the file as UTF-8/);
    assert.throws(() => variablesIn(project.at('vars')), /vars: .*Save the file as UTF-8/);
    assert.deepEqual(readConfig(project.at('comment')), { deny: [] });
  });

  it('loses no variable to a line of spaces', () => {
    assert.deepEqual({ ...variablesIn(new Project({ vars: 'A=1\n  \nB=2\n' }).at('vars')) }, { A: '1', B: '2' });
  });
});
