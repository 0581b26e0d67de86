import path from 'node:path';
import { platform } from '../platform/platform.js';

/**
 * The path by which Tiller starts a program of its own. A bare name could be found in a project: Windows looks in the
 * current folder first, and a command's PATH has the project's Python environment. A missing program gets a path
 * that leads nowhere, so that starting it fails as usual.
 */
export function programPath(name: string): string {
  if (path.isAbsolute(name)) return name;
  return platform.findProgram(name) ?? path.join(process.execPath, '..', 'not installed', name);
}
