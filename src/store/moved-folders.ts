// What Tiller stores for a workspace is filed under the folder's path. This makes it follow the folder when that moves.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { orUndefined, unlessMissing } from '../base/errors.js';
import {
  identityOf,
  identitySchema,
  inodeOf,
  isSameFolder,
  isSameProject,
  looksLikeSameProject,
  looksMovedAcrossDisks,
  type FolderIdentity,
} from './folder-identity.js';
import { namesIn } from './names-in.js';

const ownerSchema = z.object({
  path: z.string(),
  identity: identitySchema,
  /** The folders that this folder replaced, with their sessions. A folder that turns up again gets its sessions back. */
  predecessors: z.array(z.object({ identity: identitySchema, runIds: z.array(z.string()) })),
});
/** The folder that a store belongs to. */
type Owner = z.infer<typeof ownerSchema>;

interface Store {
  root: string;
  owner: Owner;
}

export const GRANTS_FILE = 'allowed-commands.jsonl';
const OWNER_FILE = 'folder.json';
const MAX_PREDECESSORS = 8;
const MAX_FOLDERS_SEARCHED = 2000;
const SEARCH_DEPTH = 3;

/** Makes the store at `root` hold the data of the folder that is now at `workspace`, and of no other folder. */
export function claimStore(root: string, workspace: string): void {
  const identity = identityOf(workspace);
  const owner = ownerOf(root);
  const isKnown = owner && isSameFolder(owner.identity, identity);
  const predecessors = isKnown ? owner.predecessors : followMove(root, owner, workspace, identity);
  const restored = adoptRestored(root, workspace, identity);
  const current: Owner = { path: workspace, identity, predecessors: [...predecessors, ...restored] };
  if (!isDeepStrictEqual(JSON.parse(JSON.stringify(current)), owner)) storeOwner(root, current);
}

function followMove(
  root: string,
  owner: Owner | undefined,
  workspace: string,
  identity: FolderIdentity,
): Owner['predecessors'] {
  const others = storesBeside(root);
  const source = others.find((store) => hasMovedFrom(store.owner, identity));
  const isThisFolder = (earlier: { identity: FolderIdentity }): boolean => isSame(earlier.identity, identity);
  const borrower = others.find((store) => store !== source && store.owner.predecessors.some(isThisFolder));
  let predecessors: Owner['predecessors'] = [];

  if (owner) {
    const isSuccessor =
      !source && !borrower && looksLikeSameProject(owner.identity, identity) && !isNear(workspace, owner.identity);
    if (isSuccessor) predecessors = withOwner({ root, owner });
    else setAside({ root, owner }, identity);
    if (!isSameProject(owner.identity, identity)) fs.rmSync(path.join(root, GRANTS_FILE), { force: true });
  }
  if (source) {
    const isCertain = isSameFolder(source.owner.identity, identity) && identity.createdAt !== '0';
    predecessors = isCertain ? source.owner.predecessors : withOwner(source);
    // The user's grants move only with a folder that is certainly the same.
    if (!isCertain) fs.rmSync(path.join(source.root, GRANTS_FILE), { force: true });
    moveData(source.root, root);
  }
  if (borrower) returnSessions(borrower, identity, root);
  return predecessors.slice(-MAX_PREDECESSORS);
}

/** A folder may be empty when it is first seen, and get the files of its predecessor later. It then gets the chats too. */
function adoptRestored(root: string, workspace: string, identity: FolderIdentity): Owner['predecessors'] {
  const setAsideHere = storesBeside(root, (name) => name.startsWith(`${path.basename(root)}-`));
  return setAsideHere.flatMap((store) => {
    const { identity: earlier } = store.owner;
    if (earlier.names.length === 0 || !looksLikeSameProject(earlier, identity)) return [];
    const predecessors = withOwner(store);
    const runIds = namesIn(path.join(store.root, 'sessions'));
    if (runIds.length === 0 || isNear(workspace, earlier)) return [];
    moveSessions(runIds, store.root, root);
    return predecessors;
  });
}

/** Without a time of creation, the inode may be that of a deleted folder. */
function isSame(then: FolderIdentity, now: FolderIdentity): boolean {
  return isSameFolder(then, now) && (now.createdAt !== '0' || looksLikeSameProject(then, now));
}

/** A folder that is mounted at a second path has not moved. */
function hasMovedFrom({ path: earlier, identity }: Owner, now: FolderIdentity): boolean {
  if (isSame(identity, now)) return !isSameFolder(now, inodeOf(earlier)) || realPathOf(earlier) !== earlier;
  return looksMovedAcrossDisks(identity, now) && !isSameFolder(identity, inodeOf(earlier)) && isGone(earlier, identity);
}

/** A link may have replaced the folder. If its parent is missing too, its disk may only be unplugged. */
function isGone(folder: string, identity: FolderIdentity): boolean {
  const isOnSameDisk = inodeOf(path.dirname(folder))?.device === identity.device;
  return isOnSameDisk && realPathOf(folder) !== folder && !isNear(folder, identity);
}

function realPathOf(folder: string): string | undefined {
  return orUndefined(() => fs.realpathSync.native(folder));
}

/** Whether the folder with this identity is beside a path, or a little below. */
function isNear(place: string, identity: FolderIdentity): boolean {
  const folders = [{ folder: path.dirname(place), depth: 0 }];
  for (const { folder, depth } of folders) {
    if (depth > 0 && isSameFolder(identity, inodeOf(folder))) return true;
    if (depth === SEARCH_DEPTH || folders.length > MAX_FOLDERS_SEARCHED) continue;
    for (const entry of orUndefined(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name))
        folders.push({ folder: path.join(folder, entry.name), depth: depth + 1 });
    }
  }
  return false;
}

/** The predecessors of a folder that takes over this store. */
function withOwner({ root, owner: { identity, predecessors } }: Store): Owner['predecessors'] {
  const inherited = new Set(predecessors.flatMap((predecessor) => predecessor.runIds));
  const own = namesIn(path.join(root, 'sessions')).filter((runId) => !inherited.has(runId));
  return own.length > 0 ? [...predecessors, { identity, runIds: own }] : predecessors;
}

/** Keeps a store's data for its owner, under a name that no path leads to. Sessions that came from `successor` stay. */
function setAside({ root, owner }: Store, successor: FolderIdentity): void {
  const aside = `${root}-${randomUUID()}`;
  fs.mkdirSync(aside, { mode: 0o700 });
  fs.copyFileSync(path.join(root, OWNER_FILE), path.join(aside, OWNER_FILE));
  moveData(root, aside);
  returnSessions({ root: aside, owner }, successor, root);
}

function returnSessions({ root, owner }: Store, identity: FolderIdentity, to: string): void {
  const own = owner.predecessors.filter((predecessor) => isSame(predecessor.identity, identity));
  if (own.length === 0) return;
  const runIds = own.flatMap((predecessor) => predecessor.runIds);
  moveSessions(runIds, root, to);
  storeOwner(root, { ...owner, predecessors: owner.predecessors.filter((predecessor) => !own.includes(predecessor)) });
}

/** Replicas stay, since they name the old path. The owner's file goes last, so that an interrupted move resumes. */
function moveData(from: string, to: string): void {
  moveSessions(namesIn(path.join(from, 'sessions')), from, to);
  for (const name of namesIn(from).filter((entry) => !['sessions', 'replicas', OWNER_FILE].includes(entry)))
    unlessMissing(() => fs.renameSync(path.join(from, name), path.join(to, name)));
  fs.rmSync(path.join(from, OWNER_FILE), { force: true });
}

function moveSessions(runIds: string[], from: string, to: string): void {
  fs.mkdirSync(path.join(to, 'sessions'), { recursive: true, mode: 0o700 });
  for (const runId of runIds) {
    const target = path.join(to, 'sessions', runId);
    if (!fs.existsSync(target)) unlessMissing(() => fs.renameSync(path.join(from, 'sessions', runId), target));
  }
}

function storesBeside(root: string, isWanted: (name: string) => boolean = () => true): Store[] {
  return namesIn(path.dirname(root))
    .filter(isWanted)
    .flatMap((name) => {
      const other = path.join(path.dirname(root), name);
      const owner = other === root ? undefined : ownerOf(other);
      return owner ? { root: other, owner } : [];
    });
}

/** A store without an owner's file belongs to whatever folder is at its path. */
function ownerOf(root: string): Owner | undefined {
  return orUndefined(() => ownerSchema.parse(JSON.parse(fs.readFileSync(path.join(root, OWNER_FILE), 'utf8'))));
}

/** A full disk must not keep the user from their chats. The next opening tries again. */
function storeOwner(root: string, owner: Owner): void {
  const unfinished = path.join(root, `${OWNER_FILE}.${randomUUID()}`);
  orUndefined(() => {
    fs.writeFileSync(unfinished, JSON.stringify(owner), { mode: 0o600 });
    fs.renameSync(unfinished, path.join(root, OWNER_FILE));
  });
  fs.rmSync(unfinished, { force: true });
}
