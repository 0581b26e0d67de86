// One measurement for search.js, in a process of its own so that warm-up is its own too.
import { measured, scriptedSession } from './scripted-session.js';

const [cwd, home, calls] = process.argv.slice(2);
const { session, call } = scriptedSession(cwd, home);
// The first call also starts the file thread and reads git's index.
await call('list', { path: 'src/part0' });

const results = {};
for (const [what, [name, input]] of Object.entries(JSON.parse(calls)))
  results[what] = await measured(() => call(name, input));
console.log(JSON.stringify(results));
await session.dispose();
