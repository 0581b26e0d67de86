/** Leaves out the middle of a long path, since its start and its end say the most. */
export function shortenPath(path: string, maxLength: number): string {
  const names = path.split('/');
  for (let left = 1; path.length > maxLength && left < names.length; left++) {
    const head = names.slice(0, Math.floor((names.length - left) / 2));
    const short = [...head, '…', ...names.slice(head.length + left)].join('/');
    if (short.length <= maxLength || left === names.length - 1) return short;
  }
  return path;
}
