import { editTool } from './edit.js';
import { listTool } from './list.js';
import { readTool } from './read.js';
import { searchTool } from './search.js';
import { shellTool } from './shell.js';
import { ToolRegistry } from './tool.js';
import { writeTool } from './write.js';

export function createDefaultRegistry(): ToolRegistry {
  const registry = new ToolRegistry();
  for (const tool of [readTool, searchTool, listTool, editTool, writeTool, shellTool]) registry.register(tool);
  return registry;
}
