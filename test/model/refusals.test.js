import assert from 'node:assert/strict';
import { classifyError } from '../../src/model/classify-error.js';
import { serverFromEnvironment } from '../../src/model/environment.js';
import { ask } from '../support/provider-suite.js';
import { read, say, scriptedModel } from '../support/script.js';
import { afterRun, providerFor } from '../support/session.js';

const classify = (status, whole) => classifyError({ status, whole, message: whole }, { name: 's', model: 'm' });

describe('a rate limit', () => {
  for (const [text, ms] of [
    ['Please try again in 11.054s.', 11_054],
    ['Please try again in 7m12s. Need more tokens?', 432_000],
    ['Please retry after 6 seconds.', 6000],
    ['Try again in 2 minutes', 120_000],
    ['{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"14s"}', 14_000],
    ['Try again in a moment', undefined],
  ]) {
    it(`has the wait of: ${text}`, () => assert.equal(classify(429, text).response.retryAfterMs, ms));
  }

  it('is found inside a stream that began well', async () => {
    const error = { code: 'rate_limit_exceeded', message: 'Limit reached. Please try again in 11.054s.' };
    const model = await scriptedModel([{ chunks: [{ type: 'response.failed', response: { error } }] }]);
    const { response } = await ask(providerFor(model, { api: 'responses' })).catch((thrown) => thrown);
    assert.deepEqual([response.status, response.retryAfterMs], [429, 11_054]);
  });

  it('is not waited for where no wait helps', () => {
    const daily = '{"quotaId":"GenerateRequestsPerDayPerProjectPerModel-FreeTier"},{"retryDelay":"34s"}';
    const tooLarge = 'Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000.';
    const faults = [daily, 'Rate limit exceeded: free-models-per-day.', tooLarge].map(
      (said) => classify(429, said).fault,
    );
    assert.deepEqual(faults, ['quota', 'quota', 'overflow']);
  });

  it('is read from a request to wait', () => {
    assert.equal(classify(429, 'Please wait 42 seconds before retrying.').response.retryAfterMs, 42_000);
  });

  it("is told apart from Anthropic's limit on the input and the reply together", () => {
    const { fault, response } = classify(
      400,
      'input length and `max_tokens` exceed context limit: 197000 + 8192 > 200000',
    );
    assert.deepEqual([fault, response.contextWindow], ['overflow', 200_000]);
  });
});

describe('a refused request', () => {
  const afford = (tokens) => ({
    status: 402,
    message: `You requested up to 64000 tokens, but can only afford ${tokens}.`,
  });

  it('is sent again with as long a reply as the credit pays for, and the next one without that limit', async () => {
    const model = await scriptedModel([afford(9000)]);
    const provider = providerFor(model);
    await ask(provider);
    await ask(provider);
    assert.deepEqual(
      model.requests.map((request) => request.max_tokens),
      [undefined, 9000, undefined],
    );
  });

  it('names the spent credit if that pays for no useful reply', async () => {
    await assert.rejects(ask(providerFor(await scriptedModel([afford(40)]))), { fault: 'quota' });
  });

  it('recovers beside others that are refused for the same field', async () => {
    const refusal = { status: 400, message: 'Unknown field: stream_options' };
    const provider = providerFor(await scriptedModel((request) => (request.stream_options ? refusal : say('Hi'))));
    const replies = await Promise.all([ask(provider), ask(provider), ask(provider)]);
    assert.deepEqual(
      replies.map(({ text }) => text),
      ['Hi', 'Hi', 'Hi'],
    );
  });

  it('teaches nothing if giving a field up did not help', async () => {
    const refusal = { status: 400, message: 'The tool "reasoning" has a bad schema.' };
    const model = await scriptedModel([refusal, refusal]);
    const provider = providerFor(model, { effort: 'high' });
    await assert.rejects(ask(provider), { fault: 'request' });
    await ask(provider);
    assert.equal(model.requests.at(-1).reasoning_effort, 'high');
  });

  describe('in words that no list has', () => {
    const files = Object.fromEntries([0, 1, 2, 3].map((n) => [`f${n}`, `some words of file ${n}\n`.repeat(350)]));
    const refusal = { status: 400, message: 'Nope.' };
    const reads = [read('f0'), read('f1'), read('f2')];

    it('leads to one compaction, which sets no limit for later turns', async () => {
      const script = [...reads, refusal, read('f3'), read('f0'), read('f1'), say('End')];
      const { result, eventsOf } = await afterRun({ files, script });
      assert.deepEqual([result.status, eventsOf('pruned').length], ['done', 1]);
    });

    it('is reported as it is if the compaction does not help', async () => {
      const { result, model } = await afterRun({ files, script: [...reads, refusal, refusal, refusal] });
      assert.deepEqual([result.cause, model.requests.length], ['request', 5]);
    });
  });
});

describe('the server in the environment', () => {
  const keys = { OPENAI_API_KEY: 'o', ANTHROPIC_API_KEY: 'a' };
  for (const [model, env, expected] of [
    ['claude-sonnet-4-6', keys, ['https://api.anthropic.com/v1', 'a']],
    ['claude-sonnet-4-6', { ...keys, OPENAI_BASE_URL: 'https://gateway.example' }, ['https://gateway.example', 'o']],
    ['gpt-5.2', keys, ['https://api.openai.com/v1', 'o']],
  ]) {
    it(`for ${model} is ${expected[0]}, with that vendor's key`, () => {
      const { baseURL, apiKey } = serverFromEnvironment(model, env);
      assert.deepEqual([baseURL, apiKey], expected);
    });
  }
});
