// Which of the user's git settings a replica gets, and what it gets in place of the others.
import path from 'node:path';
import { isSecretSetting, withoutCredentials, type ListedSetting, type Setting } from '../../../exec/git-config.js';
import type { GitSource } from './source.js';

/** Git names this in its error: "transport 'no-push-from-draft' not allowed". */
const NO_PUSH = 'no-push-from-draft';
const NO_TRANSPORT: Setting = [`protocol.${NO_PUSH}.allow`, 'never'];

export const SIGNS = /^((commit|tag|push)\.gpgsign|tag\.forcesignannotated)$/;
export const GIVES_CREDENTIALS = /^(credential\.(.*\.)?helper|core\.askpass|http\.(.*\.)?cookiefile)$/;
export const PROXY = /^(http\.(.*\.)?proxy|remote\..*\.proxy)$/;
export const INCLUDES = /^(include|includeif\..*)\.path$/;
const REWRITES = /^url\..*\.insteadof$/;
/** Git ranks these settings above the rules of `noPushTo`. */
export const ROUTES_PUSH = /^(url\..*\.pushinsteadof|remote\..*\.(pushurl|lfspushurl))$/;
/** These settings lead to the user's own folders, or describe a layout that the copy does not have. */
const OF_THE_ORIGINAL = /^(core\.worktree|extensions\.(worktreeconfig|refstorage)|lfs\.storage)$/;

const OVERRIDES: Setting[] = [
  ['core.bare', 'false'],
  ['core.fsmonitor', ''],
  ['core.untrackedcache', 'false'],
  // A copied file keeps only its size and its time, so git would otherwise read every file again.
  ['core.checkstat', 'minimal'],
  ['core.trustctime', 'false'],
  ['sparse.expectfilesoutsideofpatterns', 'true'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  ['credential.helper', ''],
  ['user.signingkey', 'no-signing-in-draft'],
  ...['commit.gpgsign', 'tag.gpgsign', 'tag.forcesignannotated', 'push.gpgsign'].map((key): Setting => [key, 'false']),
  ['lfs.pushurl', `file:///${NO_PUSH}`],
  // For a folder, Git LFS goes by the remote's own address. This takes away the program that would upload there.
  ['lfs.customtransfer.lfs-standalone-file.path', 'false'],
  ['lfs.customtransfer.lfs-standalone-file.direction', 'upload'],
];

/** Settings that hold and fetch no credentials, sign nothing, and name no route for a push. */
export function safeSettings(settings: Setting[]): Setting[] {
  return settings
    .filter((setting) => !isSecretSetting(setting))
    .filter(([key]) => !REWRITES.test(key) || key === withoutCredentials(key))
    .filter(([key]) => ![SIGNS, GIVES_CREDENTIALS, PROXY, ROUTES_PUSH].some((unsafe) => unsafe.test(key)))
    .map(([key, value]) => [withoutCredentials(key), value && withoutCredentials(value)]);
}

/**
 * What `safeSettings` takes away and a fetch needs, with rules that keep a push from using it. Plain HTTP is left open for the
 * servers of test suites. A repository's own headers and addresses stay out, since these settings apply to every clone.
 */
export function loginSettings(listed: ListedSetting[]): Setting[] {
  const outer = listed.filter((entry) => !isOwn(entry)).map(({ setting }) => setting);
  const rewrites = outer.filter(([key]) => REWRITES.test(key));
  const shorthands = rewrites.flatMap(([key, value]) => (value && /[:@]/.test(key) ? value : []));
  return [
    ...listed.map(({ setting }) => setting).filter(([key]) => GIVES_CREDENTIALS.test(key)),
    ...outer.filter(([key]) => /^http\.(.*\.)?extraheader$/.test(key)),
    ...rewrites.filter(([key]) => key !== withoutCredentials(key)),
    ...noPushTo(['https://', 'ssh://', 'git@', ...shorthands]),
  ];
}

/** Makes a push fail to every address that starts with one of these. */
export function noPushTo(prefixes: string[]): Setting[] {
  return [NO_TRANSPORT, ...prefixes.map((prefix): Setting => [`url.${NO_PUSH}::${prefix}.pushinsteadof`, prefix])];
}

/**
 * The config of a replica's repository. It also takes the global settings, since the conditions of their includes, or
 * the files themselves, may not hold where commands run. `replaced` take the place of the settings with their keys.
 */
export function replicaSettings(listed: ListedSetting[], replaced: Setting[]): Setting[] {
  const own = listed.filter(isOwn).map(({ setting }) => setting);
  const outer = new Map(listed.filter((entry) => !isOwn(entry)).map(({ setting }) => setting));
  for (const [key] of own) outer.delete(key);
  const inherited = [...outer].filter(([key]) => !/^(extensions\.|safe\.|core\.repositoryformatversion)/.test(key));
  const remotes = own.flatMap(([key]) => /^(remote\..*)\.url$/.exec(key)?.[1] ?? []);
  const overrides = new Map([
    ...OVERRIDES,
    ...noPushTo(['']),
    ...remotes.map((remote): Setting => [`${remote}.receivepack`, 'false']),
    ...replaced,
  ]);
  const isKept = ([key]: Setting): boolean => !overrides.has(key) && !INCLUDES.test(key) && !OF_THE_ORIGINAL.test(key);
  return [...safeSettings([...inherited, ...own]).filter(isKept), ...overrides];
}

/** How the addresses of a repository's remotes start, in their usual spellings and without credentials. */
export function remoteAddresses({ settings, workTree }: GitSource): string[] {
  return settings
    .flatMap(({ setting: [key, value] }) =>
      /^remote\..*\.(push)?url$/.test(key) && value ? withoutCredentials(value) : [],
    )
    .filter((url) => url !== '.')
    .map((url) => (isRelativeAddress(url) ? path.resolve(workTree, url) : url).replace(/(?<=\w)\.git\/?$/, ''))
    .flatMap((url) => (path.isAbsolute(url) ? [url, `file://${url}`] : url));
}

export function isOwn({ scope }: ListedSetting): boolean {
  return scope === 'local' || scope === 'worktree';
}

export function isRelativeAddress(url: string): boolean {
  return url !== '.' && !url.includes(':') && !path.isAbsolute(url);
}
