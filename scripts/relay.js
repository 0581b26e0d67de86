// Lets a person, or any program that can write a file, be Tiller's model. See "The relay" in CONTRIBUTING.md.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { RELAY_MODEL, startRelay } from './relay/server.js';

const options = { folder: { type: 'string', default: 'out/relay' }, port: { type: 'string', default: '4747' } };

try {
  const { values } = parseArgs({ options });
  const folder = path.resolve(values.folder);
  const relay = await startRelay({ folder, port: Number(values.port), log: console.log });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void relay.close());
  console.log(`Requests go to ${folder}. Give Tiller this model:\n`);
  console.log(`  OPENAI_BASE_URL=${relay.url} TILLER_MODEL=${RELAY_MODEL}\n`);
} catch (error) {
  console.error(`The relay cannot start. ${error.message}\nUsage: npm run relay -- [--folder FOLDER] [--port PORT]`);
  process.exitCode = 1;
}
