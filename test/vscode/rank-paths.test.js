import assert from 'node:assert/strict';
import { rankPaths } from '../../src/vscode/input/rank-paths.js';

it('ranks the best paths first, wherever they are in long lists', async () => {
  const others = Array.from({ length: 3000 }, (_, n) => `src/part${n}/old-parser-notes.js`);
  const ranked = await rankPaths('parser', [[...others, 'src/parser.js', ...others], ['parser/']], 3);
  assert.deepEqual(
    ranked.slice(0, 2).map(({ target }) => target),
    ['parser/', 'src/parser.js'],
  );
  assert.equal(ranked.length, 3);
});
