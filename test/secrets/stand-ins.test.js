import assert from 'node:assert/strict';
import { withStandIns } from '../../src/secrets/stand-ins.js';

const shown = (line) =>
  withStandIns(Buffer.from(`${line}\n`), { key: 'k', publicValues: [] })
    .toString()
    .trimEnd();

describe('the stand-in for a line of .env', () => {
  for (const [before, secret, after = ''] of [
    ['DBPASS=', 'Summer2024!'],
    ['API_KEY_PRODUCTION=', 'sunshinevalley42'],
    ['API_KEYS=', 'sunshinevalley'],
    ['ADMIN_PASSWORDS=', 'sunshinevalley'],
    ['MNEMONIC="', 'apple river stone cloud', '"'],
    ['MYSQL=app:', 'Spring2024!', '@tcp(db:3306)/shop'],
    ['DB_DSN=postgres://app:', 'sunshinevalley', '@db:5432/shop'],
    ['# prod password: ', 'Winter2024'],
    ['STRIPE=', 'Autumn2024!'],
  ]) {
    it(`replaces the secret of ${before}, and only that`, () => {
      const line = shown(before + secret + after);
      assert.deepEqual([line.includes(secret), line.startsWith(before), line.endsWith(after)], [false, true, true]);
    });
  }

  it('keeps the settings that a program needs', () => {
    const settings = [
      'AWS_REGION=us-east-1',
      'MODEL=Llama3-8B-Instruct',
      'TZ=Europe/Berlin',
      'PORT=3000',
      'MAX_TOKENS=10000000',
      'BYPASS=everything',
      '# The key: see the wiki',
      'DB_HOST=db1.Internal.corp',
    ];
    assert.deepEqual(settings.map(shown), settings);
  });
});
