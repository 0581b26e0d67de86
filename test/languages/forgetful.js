// Makes an edit that starts a language server, and never disposes of its session.
import { createAgentSession, ModelRouter } from '../../src/index.js';

const input = { path: 'a.note', old_string: 'fine', new_string: 'a new bug' };
const replies = [{ text: '', calls: [{ id: 'one', name: 'edit', arguments: JSON.stringify(input) }] }];
const provider = { model: 'scripted', complete: async () => replies.shift() ?? { text: 'Done.', calls: [] } };
const config = {
  ...JSON.parse(process.argv[2]),
  router: new ModelRouter([provider]),
};
const session = createAgentSession(config);
await session.run('Do the task.', { mode: 'quick' });
console.log(session.state.pendingWork.errors[0].message);
