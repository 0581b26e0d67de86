// The build bundles most packages, which must not change what the library does.
import assert from 'node:assert/strict';
import { isAscii } from 'node:buffer';
import fs from 'node:fs';
import { execa } from 'execa';
import { setUp } from './tiller.js';

const OPENING = `
  import * as tiller from ${JSON.stringify(new URL('../../dist/index.js', import.meta.url).href)};
  const provider = (baseURL) => new tiller.OpenAICompatibleProvider({ baseURL, model: 'gpt-4o' });
  const router = new tiller.ModelRouter([provider(process.env.OPENAI_BASE_URL)]);
  const session = tiller.createAgentSession({ cwd: process.cwd(), router, approve: () => true });`;

/** The value of an expression in a new process. */
async function evaluate(expression, files) {
  const { project, env } = await setUp(files);
  const program = `${OPENING}
    const value = ${expression};
    await session.dispose();
    console.log(JSON.stringify(value));`;
  const { stdout } = await execa(process.execPath, ['--input-type=module', '-e', program], { cwd: project.cwd, env });
  return JSON.parse(stdout);
}

describe('the built library', () => {
  it('answers a question on a local model without loading the price list, YAML or XML', async () => {
    const modules = "Object.keys((await import('node:module')).createRequire(import.meta.url).cache)";
    const loaded = await evaluate(`(await session.run('Hello', { mode: 'quick' }), ${modules})`);
    assert.ok(loaded.some((file) => file.includes('iconv-lite')));
    assert.deepEqual(
      loaded.filter((file) => /genai-prices|yaml|fast-xml/.test(file)),
      [],
    );
  });

  it('answers a question on a local model', async () => {
    assert.equal(await evaluate("(await session.run('Hello', { mode: 'quick' })).status"), 'done');
  });

  it('has the price list for a hosted model', async () => {
    assert.equal(await evaluate("provider('https://api.openai.com/v1').contextWindow"), 128_000);
  });

  it("reads the YAML of a skill's front matter", async () => {
    const prompt = await evaluate('(await session.getPrompt()).map(({ text }) => text).join()', {
      '.agents/skills/ship/SKILL.md': '---\ndescription: >\n  Cut a\n  release\n---\nTag it.',
    });
    assert.match(prompt, /Cut a release/);
  });

  it('reads the XML report that a check writes', async () => {
    const summary = await evaluate("(await session.verify({ command: 'sh run.sh' })).summary", {
      'run.sh': `echo '<testsuite><testcase name="one"/><testcase name="two"/></testsuite>' > out.xml\n`,
    });
    assert.match(summary, /2 tests/);
  });

  it('is ASCII, and its patterns still match Chinese', async () => {
    const bundles = fs.readdirSync('dist').filter((name) => /^(chunk-.*|index|cli)\.js$/.test(name));
    assert.deepEqual(new Set(bundles.map((name) => isAscii(fs.readFileSync(`dist/${name}`)))), new Set([true]));
    assert.deepEqual(await evaluate("['解释一下这个函数', '解释并修复这个函数'].map(tiller.inferMode)"), [
      'quick',
      'normal',
    ]);
  });
});
