// The package as others get it. Its dependencies come from the registry, so this needs the network.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { Project } from '../support/project.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { jsonLines, setUp } from './tiller.js';

const PROGRAM = `import { createAgentSession, ModelRouter, OpenAICompatibleProvider, type GoalResult } from 'tiller';

const provider = new OpenAICompatibleProvider({ baseURL: process.env.OPENAI_BASE_URL ?? '', model: 'scripted' });
const session = createAgentSession({ cwd: process.cwd(), router: new ModelRouter([provider]) });
const result: GoalResult = await session.goal('npm test passes');
// @ts-expect-error With no types, this would be no error.
result.nothingOfTheKind;
await session.dispose();
console.log(result.status);
`;

/** What npm tells a script of this package would send the inner npm here too. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_prefix|loglevel))/.test(name)),
);
const npm = (cwd, ...args) => execa('npm', [...args, '--no-audit', '--no-fund'], { cwd, env, extendEnv: false });

/** To build from a git URL, npm installs every package for development. These are large, and no part of the build. */
const NOT_FOR_BUILD = /eslint|^ox|^prettier|^mocha|^playwright|^axe|^@vscode\/(vsce|test|l10n-dev)|^gpt-|\/server-/;

/** The working tree as a repository of its own, so that the test sees changes that are not committed. */
async function repository() {
  const { stdout } = await execa`git ls-files -z --cached --others --exclude-standard`;
  const copy = new Project();
  for (const file of stdout.split('\0').filter(fs.existsSync)) fs.cpSync(file, copy.at(file));
  const manifest = JSON.parse(copy.read('package.json'));
  for (const name of Object.keys(manifest.devDependencies))
    if (NOT_FOR_BUILD.test(name)) delete manifest.devDependencies[name];
  copy.write('package.json', JSON.stringify(manifest));
  copy.git('init');
  copy.commit('Copy');
  return copy;
}

const SOURCES = {
  async 'npm pack'(copy) {
    fs.symlinkSync(path.resolve('node_modules'), copy.at('node_modules'), 'junction');
    await npm(copy.cwd, 'pack');
    return copy.at(fs.readdirSync(copy.cwd).find((name) => name.endsWith('.tgz')));
  },
  'a git URL'(copy) {
    copy.git('clone', '--bare', '.', '../tiller.git');
    return `git+${pathToFileURL(path.join(copy.parent, 'tiller.git'))}`;
  },
};

describe('the package', function () {
  this.timeout(15 * 60_000);

  for (const [name, sourceOf] of Object.entries(SOURCES))
    it(`runs a goal and imports with its types, when installed from ${name}`, async () => {
      const { devDependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
      const user = new Project({ 'package.json': '{ "type": "module" }', 'main.ts': PROGRAM });
      const nodeTypes = `@types/node@${devDependencies['@types/node']}`;
      await npm(user.cwd, 'install', '--prefer-offline', await sourceOf(await repository()), nodeTypes);

      const byCommand = await setUp(brokenSums, [fixAdd]);
      const { stdout } = await execa(
        user.at('node_modules/.bin/tiller'),
        ['goal', 'npm test passes', '--apply', '--json'],
        {
          cwd: byCommand.project.cwd,
          env: byCommand.env,
        },
      );
      assert.equal(jsonLines(stdout).at(-1).status, 'achieved');
      assert.match(byCommand.project.read(ADD), /a \+ b/);

      const tsc = execa({ cwd: user.cwd, preferLocal: true, localDir: process.cwd() });
      await tsc`tsc main.ts --strict --module nodenext --types node`;
      const byLibrary = await setUp(brokenSums, [fixAdd]);
      const ran = await execa(process.execPath, [user.at('main.js')], {
        cwd: byLibrary.project.cwd,
        env: byLibrary.env,
      });
      assert.equal(ran.stdout, 'achieved');
    });
});
