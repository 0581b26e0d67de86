// The ways in which programs write an absolute path.
import type path from 'node:path';

/** Node's functions for the paths of one system. */
export type Paths = typeof path;
export type Spelling = (file: string) => string;

/** Where two spellings of one path are equal, the earlier one decides how its replacement is spelled. */
export function spellingsOn({ sep }: Paths): Spelling[] {
  const slashed: Spelling = (file) => file.replaceAll(sep, '/');
  const inUrl: Spelling = (file) => encodeURI(slashed(file)).replace(/[#?]/g, encodeURIComponent);
  const byName: Spelling = (file) => slashed(file).split('/').map(encodeURIComponent).join('/');
  return [
    (file) => file,
    // In JSON.
    (file) => file.replaceAll('\\', '\\\\'),
    slashed,
    (file) => slashed(file).replaceAll('/', '\\/'),
    // In Make and in shells, and then in Ninja.
    (file) => slashed(file).replaceAll(' ', '\\ '),
    (file) => slashed(file).replace(/[ :$]/g, '$$$&'),
    // In the URLs of Node, of Python and of the editor.
    inUrl,
    // A plain path looks the same in a URL, and its replacement may not.
    (file) => inUrl(file).replace(/^\/|^(?=\w:)/, 'file:///'),
    (file) => byName(file).replace(/^(\w)%3A/, '$1:'),
    byName,
    // In Git Bash.
    (file) => slashed(file).replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}`),
  ];
}
