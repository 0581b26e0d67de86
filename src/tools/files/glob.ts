import picomatch from 'picomatch';

/** A glob without a slash matches a name at any depth. A glob with a slash starts at `folder` or the root. */
export function globFilter(glob: string | undefined, folder: string): (file: string) => boolean {
  if (!glob) return () => true;
  const matches = picomatch(glob, { dot: true, basename: !glob.includes('/') });
  const matchesFromFolder = (file: string): boolean =>
    matches(file.slice(folder === '' ? 0 : folder.length + 1) || file);
  const isExclusion = glob.startsWith('!');
  return (file) => (isExclusion ? matches(file) && matchesFromFolder(file) : matches(file) || matchesFromFolder(file));
}
