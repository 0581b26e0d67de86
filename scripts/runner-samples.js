// One small suite for each test runner: "adds" and "alone" pass, "subtracts" fails, and "later" is skipped.

const spec = (imports, equal) => `${imports}
describe('sums', () => {
  it('adds', () => ${equal('1 + 1', 2)});
  it('subtracts', () => ${equal('3 - 1', 1)});
  it.skip('later', () => {});
});
it('alone', () => {});
`;
const withAssert = (a, b) => `require('node:assert').strictEqual(${a}, ${b})`;
const withExpect = (a, b) => `expect(${a}).toBe(${b})`;
const UNLOADABLE = { 'test/broken.test.js': "throw new Error('cannot load');\n" };

const node = { 'test/sums.test.js': spec("const { describe, it } = require('node:test');", withAssert) };
const mocha = { 'test/sums.test.js': spec('', withAssert) };
const jest = { 'package.json': '{}', 'test/sums.test.js': spec('', withExpect) };
const vitest = {
  'package.json': '{}',
  'test/sums.test.js': spec("import { describe, expect, it } from 'vitest';", withExpect),
};

const python = {
  'test_sums.py': `import unittest

class Sums(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(1 + 1, 2)

    def test_subtracts(self):
        """It takes one from the other."""
        self.assertEqual(3 - 1, 1)

    @unittest.skip("not yet")
    def test_later(self):
        pass

class Others(unittest.TestCase):
    def test_alone(self):
        pass
`,
};
const unloadablePython = { ...python, 'test_broken.py': 'import nothing_here\n' };

const cargo = {
  'Cargo.toml': '[package]\nname = "sums"\nversion = "1.0.0"\nedition = "2021"\n',
  'src/lib.rs': `/// \`\`\`
/// assert_eq!(sums::alone(), 1);
/// \`\`\`
pub fn alone() -> i32 { 1 }

#[cfg(test)]
mod sums {
    #[test]
    fn adds() { assert_eq!(1 + 1, 2); }
    #[test]
    fn subtracts() { assert_eq!(3 - 1, 1); }
    #[test]
    #[ignore = "not yet"]
    fn later() {}
}
`,
};

const go = {
  'go.mod': 'module sums\n\ngo 1.21\n',
  'sums_test.go': `package sums

import "testing"

func TestSums(t *testing.T) {
	t.Run("adds", func(t *testing.T) {})
	t.Run("subtracts", func(t *testing.T) { t.Errorf("got %d, want 1", 3-1) })
	t.Run("later", func(t *testing.T) { t.Skip("not yet") })
}

func TestAlone(t *testing.T) {}
`,
};

/** The test platform writes the TRX. An adapter of our own stands in for a framework, so that no package is needed. */
const dotnet = {
  'Sums.csproj': `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework><OutputType>Exe</OutputType>
<AssemblyName>Sums.TestAdapter</AssemblyName><IsTestProject>true</IsTestProject><ImplicitUsings>enable</ImplicitUsings><GenerateDependencyFile>false</GenerateDependencyFile><NuGetAudit>false</NuGetAudit></PropertyGroup>
<ItemGroup><Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
<None Include="$(MSBuildExtensionsPath)testhost.dll;$(MSBuildExtensionsPath)Microsoft.*Test*.dll;$(MSBuildExtensionsPath)Newtonsoft.Json.dll" CopyToOutputDirectory="Always" Link="%(Filename)%(Extension)" /></ItemGroup></Project>`,
  'Sums.cs': `using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[ExtensionUri(Id), DefaultExecutorUri(Id), FileExtension(".dll")]
public class Adapter : ITestExecutor, ITestDiscoverer {
  const string Id = "executor://sums";
  static void Main() {}
  public void Cancel() {}
  public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
  public void RunTests(IEnumerable<TestCase> t, IRunContext c, IFrameworkHandle h) {}
  public void RunTests(IEnumerable<string> sources, IRunContext c, IFrameworkHandle handle) {
    foreach (var name in new[] { "adds", "subtracts", "later", "alone" }) {
      var result = new TestResult(new TestCase("Sums." + name, new Uri(Id), sources.First()));
      result.Outcome = name == "later" ? TestOutcome.Skipped : TestOutcome.Passed;
      try { if (name == "subtracts") throw new Exception("got 2, want 1"); }
      catch (Exception e) { (result.Outcome, result.ErrorMessage, result.ErrorStackTrace) = (TestOutcome.Failed, e.Message, e.StackTrace); }
      handle.RecordResult(result);
    }
  }
}
`,
};

const tape = {
  'sums.js': `const test = require('tape');
test('sums', (t) => {
  t.equal(1 + 1, 2, 'adds');
  t.equal(3 - 1, 1, 'subtracts');
  t.pass('later', { skip: true });
  t.pass('alone');
  t.end();
});
`,
};

const playwright = {
  'package.json': '{}',
  'test/sums.test.js': spec("const { test: it, expect } = require('@playwright/test'), { describe } = it;", withExpect),
};
const flakyPlaywright = {
  ...playwright,
  'playwright.config.js': "module.exports = { retries: 1, projects: [{ name: 'wide' }, { name: 'narrow' }] };\n",
  'test/flaky.test.js': `const { test, expect } = require('@playwright/test');
test('wavers', ({}, { retry }) => expect(retry).toBe(1));
test.fail('is known to fail', () => expect(1).toBe(2));
`,
};
const bun = {
  'test/sums.test.js': spec("import { describe, expect, it } from 'bun:test';", (a, b) => `{ ${withExpect(a, b)}; }`),
};

const deno = {
  'test/sums.test.js': `import { strictEqual } from 'node:assert';
Deno.test('sums', async (t) => {
  await t.step('adds', () => strictEqual(1 + 1, 2));
  await t.step('subtracts', () => strictEqual(3 - 1, 1));
  await t.step({ name: 'later', ignore: true, fn() {} });
});
Deno.test('alone', () => console.log('printed'));
`,
};

const rspec = {
  'spec/sums_spec.rb': `RSpec.describe 'sums' do
  it('adds') { expect(1 + 1).to eq(2) }
  it('subtracts') { expect(3 - 1).to eq(1) }
  xit('later') {}
  context('others') { it('alone') {} }
end
`,
};

const phpunit = {
  'tests/SumsTest.php': `<?php
class SumsTest extends PHPUnit\\Framework\\TestCase {
  function test_adds() { $this->assertSame(2, 1 + 1); }
  function test_subtracts() { $this->assertSame(1, 3 - 1); }
  function test_later() { $this->markTestSkipped('not yet'); }
  function test_alone() { $this->assertTrue(true); }
}
`,
};
const phpunitCases = {
  'tests/CasesTest.php': `<?php
class CasesTest extends PHPUnit\\Framework\\TestCase {
  static function sizes() { return [[1], [2], 'too large' => [3]]; }
  /** @dataProvider sizes */
  function test_small($size) { $this->assertLessThan(2, $size); }
  function test_throws() { throw new Exception('no way'); }
  function test_unfinished() { $this->markTestIncomplete('not yet'); }
  function test_risky() {}
}
`,
};

const ctest = (more = '') => ({
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(sums C)
enable_testing()
add_executable(sums sums.c)
add_test(NAME adds COMMAND sums 2)
add_test(NAME subtracts COMMAND sums 1)
add_test(NAME later COMMAND sums 0)
set_tests_properties(later PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME alone COMMAND sums 2)
${more}`,
  'sums.c': `#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
  int want = atoi(words[1]);
  if (want == 0) return 77;
  if (want != 2) printf("%s:%d: got 2, want %d\\n", __FILE__, __LINE__, want);
  return want != 2;
}
`,
});
const CTEST = 'cmake -B build > /dev/null && cmake --build build > /dev/null && ctest --test-dir build';
const UNBUILT = `add_executable(broken EXCLUDE_FROM_ALL sums.c)
add_test(NAME broken COMMAND broken)
add_test(NAME off COMMAND sums 2)
set_tests_properties(off PROPERTIES DISABLED TRUE)
`;

const subtests = {
  'test_cases.py': `import unittest

class Cases(unittest.TestCase):
    def test_small(self):
        for size in range(3):
            with self.subTest(size=size):
                self.assertLess(size, 1)

    def test_whole(self):
        pass
`,
};

/** Two packages with the same tests, which take turns to print. "subtracts" fails only in the second. */
function monorepo(packageManager, script = 'node --test') {
  const files = {
    'package.json': JSON.stringify({ name: 'root', private: true, packageManager, workspaces: ['packages/*'] }),
    'pnpm-workspace.yaml': "packages: ['packages/*']\n",
    'turbo.json': '{ "tasks": { "test": {} } }',
    'nx.json': '{ "targetDefaults": { "test": { "cache": true } } }',
    'lerna.json': '{ "version": "1.0.0" }',
    '.gitignore': 'node_modules\n.turbo\n.nx\n',
  };
  for (const [name, difference] of Object.entries({ a: 2, b: 1 })) {
    const manifest = { name: `@sums/${name}`, version: '1.0.0', scripts: { test: script } };
    files[`packages/${name}/package.json`] = JSON.stringify(manifest);
    files[`packages/${name}/test/sums.test.js`] = spec(
      script === 'node --test' ? "const { describe, it } = require('node:test');" : '',
      (a, b) => `new Promise((go) => setTimeout(go, 600)).then(() => ${withAssert(a, b === 1 ? difference : b)})`,
    );
  }
  return files;
}
const NPM = 'npm@11.0.0';
/** nx and lerna load themselves from the project. */
const WITH_NX = 'ln -s "$(dirname "$(dirname "$(command -v nx)")")" node_modules &&';
const TURBO = 'turbo run test --continue --output-logs';
const WITH_LOCK = 'npm install --offline --silent &&';

/** By the name of its capture: the files, the command, and the file that it reports in, if it does. */
export const SAMPLES = {
  'node-tap.txt': [node, 'node --test'],
  'node-tap-unloadable.txt': [{ ...node, ...UNLOADABLE }, 'node --test'],
  'node-spec.txt': [node, 'node --test --test-reporter=spec'],
  'node-spec-unloadable.txt': [{ ...node, ...UNLOADABLE }, 'node --test --test-reporter=spec'],
  'node-22-spec.txt': [{ ...node, ...UNLOADABLE }, 'node --test --test-reporter=spec'],
  'tape.txt': [tape, 'node sums.js'],
  'mocha.txt': [mocha, 'mocha'],
  'mocha-dot.txt': [mocha, 'mocha -R dot'],
  'jest.txt': [jest, 'jest --verbose=false'],
  'jest-verbose.txt': [jest, 'jest --verbose'],
  'jest-unloadable.txt': [{ ...jest, ...UNLOADABLE }, 'jest'],
  'vitest.txt': [vitest, 'vitest run'],
  'vitest-verbose.txt': [vitest, 'vitest run --reporter=verbose'],
  'vitest-unloadable.txt': [{ ...vitest, ...UNLOADABLE }, 'vitest run'],
  'pytest.txt': [python, 'pytest'],
  'pytest-quiet.txt': [python, 'pytest -q -rf --tb=short'],
  'pytest-unloadable.txt': [unloadablePython, 'pytest'],
  'unittest.txt': [python, 'python3 -m unittest'],
  'unittest-verbose.txt': [python, 'python3 -m unittest -v'],
  'unittest-unloadable.txt': [unloadablePython, 'python3 -m unittest'],
  'cargo.txt': [cargo, 'cargo test --no-fail-fast'],
  'cargo-quiet.txt': [cargo, 'cargo test -q --no-fail-fast'],
  'go.txt': [go, 'go test ./...'],
  'go-unloadable.txt': [{ ...go, 'broken/broken_test.go': 'package broken\n\nvar a int = "a"\n' }, 'go test ./...'],
  'pytest-subtests.txt': [subtests, 'pytest'],
  'unittest-subtests.txt': [subtests, 'python3 -m unittest -v'],
  'playwright.txt': [playwright, 'playwright test'],
  'playwright-list.txt': [playwright, 'playwright test --reporter=list'],
  'playwright-line.txt': [playwright, 'playwright test --reporter=line'],
  'playwright-retries.txt': [flakyPlaywright, 'playwright test --reporter=list'],
  'playwright-unloadable.txt': [{ ...playwright, ...UNLOADABLE }, 'playwright test'],
  'bun.txt': [bun, 'bun test'],
  'bun-dots.txt': [bun, 'bun test --dots'],
  'bun-colour.txt': [bun, 'FORCE_COLOR=1 bun test'],
  'bun-unloadable.txt': [{ ...bun, ...UNLOADABLE }, 'bun test'],
  'deno.txt': [deno, 'deno test'],
  'deno-parallel.txt': [deno, 'deno test --parallel'],
  'deno-dot.txt': [deno, 'deno test --reporter=dot'],
  'deno-unloadable.txt': [{ ...deno, ...UNLOADABLE }, 'deno test'],
  'rspec.txt': [rspec, 'rspec'],
  'rspec-documentation.txt': [rspec, 'rspec --format documentation'],
  'rspec-unloadable.txt': [{ ...rspec, 'spec/broken_spec.rb': "raise 'cannot load'\n" }, 'rspec'],
  'phpunit.txt': [phpunit, 'phpunit tests'],
  'phpunit-testdox.txt': [phpunit, 'phpunit --testdox tests'],
  'phpunit-cases.txt': [phpunitCases, 'phpunit tests'],
  'phpunit-passing.txt': [phpunit, "phpunit --filter 'adds|alone' tests"],
  'phpunit-unloadable.txt': [
    { ...phpunit, 'tests/BrokenTest.php': "<?php\nthrow new Exception('cannot load');\n" },
    'phpunit tests',
  ],
  'ctest.txt': [ctest(), CTEST],
  'ctest-unloadable.txt': [ctest(UNBUILT), CTEST],
  'packages-pnpm.txt': [monorepo(), 'pnpm -r --no-bail test'],
  'packages-pnpm-mocha.txt': [monorepo(undefined, 'mocha'), 'pnpm -r --no-bail test'],
  'packages-turbo.txt': [monorepo(NPM), `${WITH_LOCK} turbo run test --continue`],
  'packages-turbo-jest.txt': [monorepo(NPM, 'jest'), `${WITH_LOCK} turbo run test --continue`],
  'packages-turbo-grouped.txt': [monorepo(NPM), `${WITH_LOCK} GITHUB_ACTIONS=true turbo run test --continue`],
  'packages-turbo-colour.txt': [monorepo(NPM), `${WITH_LOCK} env -u NO_COLOR FORCE_COLOR=1 turbo run test --continue`],
  'turbo-cached.txt': [monorepo(NPM), `${WITH_LOCK} (${TURBO}=full > /dev/null 2>&1; ${TURBO}=new-only)`],
  'turbo-errors-only.txt': [monorepo(NPM), `${WITH_LOCK} ${TURBO}=errors-only`],
  'turbo-silent.txt': [monorepo(NPM), `${WITH_LOCK} ${TURBO}=errors-only --filter=@sums/a`],
  'packages-nx.txt': [monorepo(), `${WITH_NX} nx run-many -t test`],
  'packages-nx-stream.txt': [monorepo(), `${WITH_NX} nx run-many -t test --output-style=stream`],
  'packages-lerna.txt': [monorepo(), `${WITH_NX} lerna run test --stream --no-bail`],
  'packages-yarn.txt': [
    monorepo(),
    'yarn install --no-immutable > /dev/null && yarn workspaces foreach -Apiv run test',
  ],
  'packages-bun.txt': [monorepo(), "bun run --filter '*' test"],
  'packages-npm.txt': [monorepo(), 'npm test --workspaces'],
  'packages-concurrently.txt': [
    monorepo(),
    "concurrently -n a,b 'cd packages/a && npm test' 'cd packages/b && npm test'",
  ],
  'node.xml': [node, 'node --test --test-reporter=junit > junit.xml', /junit\.xml$/],
  'pytest.xml': [python, 'pytest --junitxml=junit.xml', /junit\.xml$/],
  'dotnet.trx': [dotnet, 'dotnet build && dotnet test bin/Debug/net10.0/Sums.TestAdapter.dll --logger trx', /\.trx$/],
};
