// A language server that finds the word "bug", and publishes its errors unasked. Its first argument makes it misbehave.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';

const [habit, sign] = process.argv.slice(2);
const connection = createMessageConnection(
  new StreamMessageReader(process.stdin),
  new StreamMessageWriter(process.stdout),
);

async function publish({ uri, version }, text) {
  if (habit === 'crashes' || text.includes('poison')) {
    console.error('panic: out of ideas');
    process.exit(3);
  }
  if (habit === 'hangs') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  while (habit === 'waits' && !fs.existsSync(sign)) await sleep(20);
  const diagnostics = text.split('\n').flatMap((line, index) => {
    const start = { line: index, character: line.indexOf('bug') };
    return start.character < 0 ? [] : { range: { start, end: start }, message: `Found: ${line}` };
  });
  await connection.sendNotification('textDocument/publishDiagnostics', { uri, version, diagnostics });
}

if (habit === 'writes') fs.writeFile('cache.txt', 'Written by the server.', () => {});
if (habit === 'ticks') setInterval(() => fs.writeFileSync(sign, String(process.hrtime.bigint())), 10);
connection.onRequest('initialize', () => ({ capabilities: {} }));
connection.onNotification('textDocument/didOpen', ({ textDocument }) => publish(textDocument, textDocument.text));
connection.listen();
