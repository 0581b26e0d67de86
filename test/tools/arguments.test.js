import assert from 'node:assert/strict';
import path from 'node:path';
import * as z from 'zod';
import { defineTool, ToolRegistry } from '../../src/tools/tool.js';
import { call, shell } from '../support/script.js';
import { afterRun } from '../support/session.js';

const files = { 'a.txt': 'old\n' };

describe('an argument that a tool does not have', () => {
  for (const [name, reply, refusal] of [
    ['append', call('write', { path: 'a.txt', content: 'x', append: true }), /write has no append.*use edit/],
    ['overwrite: false', call('write', { path: 'a.txt', content: 'x', overwrite: false }), /no overwrite/],
    ['line: 0', call('edit', { path: 'a.txt', old_string: 'old', new_string: 'x', line: 0 }), /no line/],
    ['dry_run', shell('rm a.txt', { dry_run: true }), /no dry_run.*It takes command/],
    ['a second path', call('write', { path: 'a.txt', file_path: 'b.txt', content: 'x' }), /no file_path/],
    ['constructor', call('write', { path: 'a.txt', content: 'x', constructor: 1 }), /no constructor/],
    ['cwd', call('handoff', { command: 'rm a.txt', cwd: 'web' }), /handoff has no cwd/],
    ['a nested one', call('delegate', { tasks: [{ role: 'explore', task: 'x', only: 'b' }] }), /no tasks\[0\]\.only/],
  ]) {
    it(`stops the call if it may change its meaning: ${name}`, async () => {
      const { model, pending, project } = await afterRun({ files, approveHandoff: () => true, script: [reply] });
      assert.match(model.results()[0], refusal);
      assert.match(model.results()[0], /was not run/);
      assert.deepEqual([await pending(), project.read('a.txt')], [[], 'old\n']);
    });
  }

  for (const reply of [
    call('edit', { filePath: 'a.txt', oldString: 'old', newString: 'new', replaceAll: true }),
    call('edit', { file_path: 'a.txt', old_str: 'old', new_str: 'new' }),
    call('write', { path: 'a.txt', contents: 'new\n', append: false, encoding: 'utf-8', mode: '' }),
    call('shell', { cmd: 'echo new > a.txt', description: 'Renew it', run_in_background: false }),
  ]) {
    it(`is obeyed under another name, or ignored if harmless: ${JSON.stringify(reply).slice(0, 90)}`, async () => {
      assert.equal(await (await afterRun({ files, script: [reply] })).draftOf('a.txt'), 'new\n');
    });
  }

  it('that gives a time limit in milliseconds is obeyed as such', async () => {
    const { model } = await afterRun({ script: [shell('sleep 60', { timeout_ms: 200 })] });
    assert.match(model.results()[0], /time limit of 0\.2 s/);
  });

  it("is told from one that a host's own schema renames, keeps open, or has in another branch", async () => {
    const echo = (name, schema) =>
      defineTool({
        ...{ name, schema, description: name, subject: () => name, action: () => ({ kind: 'read' }) },
        execute: async (input) => ({ content: JSON.stringify(input) }),
      });
    const either = z.union([z.object({ a: z.number() }), z.object({ b: z.number() })]);
    const tools = new ToolRegistry()
      .register(
        echo(
          'renames',
          z.object({ a: z.number() }).transform(({ a }) => ({ b: a })),
        ),
      )
      .register(echo('open', z.looseObject({ map: z.record(z.string(), z.number()) })))
      .register(echo('either', z.object({ one: either })));
    const { model } = await afterRun({
      tools,
      script: [
        call('renames', { a: 1 }),
        call('open', { map: { x: 1 }, y: 2 }),
        call('either', { one: { a: 1, b: 2 } }),
      ],
    });
    assert.deepEqual(model.results().slice(0, 2), ['{"b":1}', '{"map":{"x":1},"y":2}']);
    assert.match(model.results()[2], /either has no one\.b/);
  });

  it('does not reach an MCP server, which would drop it', async () => {
    const server = path.resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
    const writing = { path: 'a.txt', content: 'new\n' };
    const { model, project } = await afterRun({
      files: {
        ...files,
        '.mcp.json': JSON.stringify({ mcpServers: { fs: { command: 'node', args: [server, '.'] } } }),
      },
      trust: () => true,
      script: [call('mcp_call', { server: 'fs', tool: 'write_file', arguments: { ...writing, append: true } })],
    });
    assert.match(model.results()[0], /fs\/write_file has no append.*"content"/);
    assert.equal(project.read('a.txt'), 'old\n');
  });
});
