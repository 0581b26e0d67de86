import assert from 'node:assert/strict';
import { withEarlierSettings } from '../../src/vscode/model/model-config.js';

const price = { input: 1, output: 2 };
const earlier = [
  { nmae: 'a typo' },
  { name: 'other', baseUrl: 'http://a.test/v1', effort: 'low' },
  { name: 'm', baseUrl: 'http://a.test/v1/', effort: 'high', price, contextWindow: 100 },
  { name: 'gpt-5', baseUrl: '', effort: 'off', price },
];

describe('a model that is set up', () => {
  it('again keeps its settings, except for what the server has just told', () => {
    const config = { name: 'm', baseUrl: 'http://a.test/v1', contextWindow: 200 };
    assert.deepEqual(withEarlierSettings(config, earlier), { ...config, effort: 'high', price });
  });

  it('at the default address is the one that had no address', () => {
    const config = { name: 'gpt-5', baseUrl: 'https://api.openai.com/v1' };
    assert.deepEqual(withEarlierSettings(config, earlier), { ...config, effort: 'off', price });
  });

  it('on another server keeps only its effort', () => {
    const config = { name: 'm', baseUrl: 'http://b.test/v1' };
    assert.deepEqual(withEarlierSettings(config, earlier), { ...config, effort: 'high' });
  });

  it("for the first time gets none of another model's settings", () => {
    const config = { name: 'new', baseUrl: 'http://a.test/v1' };
    assert.deepEqual(withEarlierSettings(config, earlier), config);
  });
});
