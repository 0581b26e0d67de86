import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../base/absolute-paths.js';
import { Refusal, unlessMissing } from '../../base/errors.js';
import { statBelow } from './disk.js';
import { childOf, parentOf, pathWithin } from './paths.js';

/** A folder that the user has open, with the name that their editor shows for it and its absolute path. */
export interface WindowFolder {
  name: string;
  path: string;
}

/** A path as it is inside one of the window's folders. */
interface Place {
  folder: WindowFolder;
  file: string;
}

/**
 * The folders of the user's window, of which a session changes one. The editor writes a file of the folder `backend` as
 * `backend/src/a.js`. Taken as a path in the session's own folder, that would make a new folder which looks like the real one.
 */
export class WindowFolders {
  /** `root` is the workspace's real path. */
  constructor(
    private readonly root: string,
    private readonly list: () => WindowFolder[] = () => [],
  ) {}

  get own(): WindowFolder {
    const listed = this.all().find((folder) => folder.path === this.root);
    return listed ?? { name: path.basename(this.root), path: this.root };
  }

  /** The folders that the session cannot change. A folder inside the session's own folder is not among them. */
  get others(): WindowFolder[] {
    return this.all().filter((folder) => !isWithin(this.root, folder.path));
  }

  /** The relative path from the workspace to a folder, such as `../backend`. */
  pathTo(folder: WindowFolder): string {
    return path.relative(this.root, folder.path).split(path.sep).join('/');
  }

  /** The innermost of the other folders that holds this absolute path. */
  otherHolding(absolute: string): WindowFolder | undefined {
    const holders = this.others.filter((other) => isWithin(other.path, withoutLinks(absolute)));
    return holders.sort((a, b) => b.path.length - a.path.length)[0];
  }

  /** Throws for an absolute path in one of the other folders. */
  requireNotInOther(given: string, absolute: string): void {
    const folder = this.otherHolding(absolute);
    if (folder) throw new Refusal(this.explain(given, folder), { fault: 'denied' });
  }

  /** Throws for a path of the draft that starts with the name of a folder of the window, and not of a subfolder. */
  requirePlaced(file: string): void {
    const [meant] = this.placesMeantBy(file, this.all());
    if (!meant) return;
    const inside = pathWithin(this.root, path.join(meant.folder.path, meant.file));
    if (inside === undefined) throw new Refusal(this.explain(file, meant.folder), { fault: 'denied' });
    throw new Refusal(`Paths start inside the folder ${this.own.name}, so write ${inside || '.'} for ${file}.`, {
      fault: 'path',
    });
  }

  /** The paths that `requirePlaced` refuses. */
  misplacedAmong(files: string[]): string[] {
    const folders = this.all();
    return files.filter((file) => this.placesMeantBy(file, folders).length > 0);
  }

  /** For a path that leads nowhere: a sentence that names the other folder which has it, if one does. */
  hintAbout(file: string): string | undefined {
    const folder = this.others.find((other) => statBelow(other.path, file));
    if (!folder) return undefined;
    const there = `${this.pathTo(folder)}/${file}`;
    return `You may mean ${there}. ${this.explain('That', folder)}`;
  }

  private explain(given: string, { name }: WindowFolder): string {
    return (
      `${given} is in ${name}, another folder of the user's window. This chat reads and changes only ${this.own.name}. ` +
      `Create nothing here in its place. Tell the user that this part needs a chat for ${name}.`
    );
  }

  private placesMeantBy(file: string, folders: WindowFolder[]): Place[] {
    return folders.flatMap((folder) =>
      this.prefixesOf(folder)
        .filter((prefix) => `${file}/`.toLowerCase().startsWith(`${prefix}/`.toLowerCase()))
        .map((prefix) => ({ folder, file: file.slice(prefix.length + 1), prefix: file.slice(0, prefix.length) }))
        .filter((place) => this.isMeant(place, place.prefix)),
    );
  }

  /** The ways in which a folder is written at the start of a path. */
  private prefixesOf(folder: WindowFolder): string[] {
    const withoutDots = this.pathTo(folder).replace(/^(\.\.(\/|$))+/, '');
    return [folder.name, path.basename(folder.path), withoutDots].filter(Boolean);
  }

  private isMeant({ folder, file }: Place, prefix: string): boolean {
    const asGiven = file === '' ? prefix : childOf(prefix, file);
    if (pathWithin(this.root, folder.path) === prefix || statBelow(this.root, asGiven)) return false;
    // A real subfolder of that name keeps working, except for a file of the other folder that has no place in it.
    if (statBelow(this.root, prefix))
      return !statBelow(this.root, parentOf(asGiven)) && statBelow(folder.path, file)?.isFile() === true;
    // A project may begin a subfolder of its own name, as a Python package does.
    return folder.path !== this.root || (file !== '' && statBelow(this.root, file.split('/')[0] ?? '') !== undefined);
  }

  /** The window's folders, with real paths. Empty in a window of one folder, whose editor puts no name before a path. */
  private all(): WindowFolder[] {
    const folders = this.list();
    return folders.length < 2 ? [] : folders.map((folder) => ({ ...folder, path: withoutLinks(folder.path) }));
  }
}

/** The real path, also of a path whose end does not exist yet. */
function withoutLinks(absolute: string): string {
  const parent = path.dirname(absolute);
  if (parent === absolute) return absolute;
  const real = unlessMissing(() => fs.realpathSync.native(absolute));
  return real ?? path.join(withoutLinks(parent), path.basename(absolute));
}
