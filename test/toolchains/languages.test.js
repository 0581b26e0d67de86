// The built-in language servers that are too large for the everyday suites. Each runs where it is installed.
import assert from 'node:assert/strict';
import { execa } from 'execa';
import { skipTest } from '../support/clean-up.js';
import { afterWork } from '../support/languages.js';
import { Project } from '../support/project.js';
import { call, edit, shell, together } from '../support/script.js';

const CASES = {
  gopls: {
    probe: 'version',
    files: {
      'go.mod': 'module example.com/shop\n\ngo 1.21\n',
      'price/price.go': 'package price\n\nfunc Amount() int {\n\treturn 1\n}\n',
      'main.go':
        'package main\n\nimport "example.com/shop/price"\n\nvar total int = price.Amount()\nvar old = neverDeclared\n\nfunc main() {}\n',
    },
    breaks: edit('price/price.go', 'Amount()', 'Amount(tax int)'),
    broken: 'main.go:5',
    adds: shell('echo "package main" > more.go'),
    name: 'Amount',
  },
  'rust-analyzer': {
    probe: '--version',
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/price.rs': 'pub fn amount() -> u32 {\n    1\n}\n',
      'src/lib.rs':
        'mod price;\npub fn total() -> u32 {\n    price::amount()\n}\npub fn old() -> u32 {\n    total(1)\n}\n',
    },
    breaks: edit('src/price.rs', 'amount()', 'amount(_tax: u32)'),
    broken: 'src/lib.rs:3',
    adds: shell('echo "// Old." >> src/lib.rs'),
    name: 'amount',
  },
  clangd: {
    probe: '--version',
    files: {
      'compile_flags.txt': '-xc\n',
      'price.h': 'int amount(void);\n',
      'total.c': '#include "price.h"\nint total(void) { return amount(); }\nint old(void) { return never_declared; }\n',
    },
    breaks: edit('price.h', 'amount(void)', 'amount(int tax)'),
    broken: 'total.c:2',
    adds: shell('echo "// Old." >> total.c'),
    name: 'amount',
  },
};

for (const [server, { probe, files, breaks, broken, adds, name }] of Object.entries(CASES)) {
  describe(server, () => {
    beforeEach(async () => (await execa(server, [probe], { reject: false })).failed && skipTest());

    it('gives the error that an edit causes in another file, and no old one', async () => {
      const { errors, eventsOf, pending } = await afterWork(new Project(files), [
        together(breaks, adds),
        shell('true'),
      ]);
      assert.deepEqual([errors(), eventsOf('warning'), (await pending()).length], [[broken], [], 2]);
    });

    it('renames a symbol in both files', async () => {
      const rename = call('symbol', { action: 'rename', name, new_name: `${name}2` });
      const { model, pending, errors } = await afterWork(new Project(files), [rename]);
      assert.match(model.results()[0], /^Renamed /);
      assert.deepEqual([(await pending()).length, errors()], [2, []]);
    });
  });
}
