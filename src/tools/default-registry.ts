import { handoffTool } from './commands/handoff.js';
import { processTool } from './commands/process.js';
import { shellTool } from './commands/shell.js';
import { fetchTool } from './fetch.js';
import { editTool } from './files/edit.js';
import { listTool } from './files/list.js';
import { readTool } from './files/read.js';
import { searchTool } from './files/search.js';
import { writeTool } from './files/write.js';
import { applyPatchTool } from './patch/apply-patch.js';
import { releaseTool } from './release.js';
import { ToolRegistry } from './tool.js';

export function createDefaultRegistry(): ToolRegistry {
  return new ToolRegistry().with([
    readTool,
    searchTool,
    listTool,
    editTool,
    writeTool,
    applyPatchTool,
    shellTool,
    processTool,
    handoffTool,
    releaseTool,
    fetchTool,
  ]);
}
