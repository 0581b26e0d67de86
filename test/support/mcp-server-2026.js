// An MCP server that speaks only the protocol of 2026-07-28.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

serveStdio(
  () => {
    const server = new McpServer({ name: 'modern', version: '1' });
    server.registerTool('hello', {}, () => ({ content: [{ type: 'text', text: 'Hello from 2026' }] }));
    return server;
  },
  { legacy: 'reject' },
);
