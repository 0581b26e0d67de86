import { isByproduct } from '../files/byproducts.js';
import { ancestorsOf, childOf } from '../files/paths.js';
import { walkNames } from '../files/walk.js';

/** No build makes these folders from the project's sources. */
const NOT_OUTPUT = /^(?:\.git|node_modules|vendor|\.?venv|\.tox|\.gradle|.*\.egg-info)$/;
const MAX_PATHS = 50;

interface Tests {
  isIgnored: (file: string, isFolder: boolean) => boolean;
  /** False if nothing at or below a path was written. */
  mayDiffer: (file: string) => boolean;
  wasWritten: (file: string) => boolean;
}

/** The outermost ignored paths below `root` that are, or hold, a file that was written. */
export async function builtPaths(root: string, { isIgnored, mayDiffer, wasWritten }: Tests): Promise<string[]> {
  const ignoredFolders = new Set<string>();
  const built = new Set<string>();
  await walkNames(root, (folder, entries) => {
    const outermost = [...ancestorsOf(folder), folder].find((above) => ignoredFolders.has(above));
    const below: string[] = [];
    for (const entry of entries.filter(({ name }) => !NOT_OUTPUT.test(name) && !isByproduct(name))) {
      if (built.size >= MAX_PATHS || (outermost !== undefined && built.has(outermost))) return [];
      const file = childOf(folder, entry.name);
      if (!mayDiffer(file)) continue;
      const isOutput = outermost !== undefined || isIgnored(file, entry.isDirectory());
      if (entry.isDirectory()) below.push(file);
      if (entry.isDirectory() && isOutput) ignoredFolders.add(file);
      if (entry.isFile() && isOutput && wasWritten(file)) built.add(outermost ?? file);
    }
    return below;
  });
  return [...built].sort();
}
