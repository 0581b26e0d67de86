// Reads and writes git's settings, and tells which of them hold credentials.
import { git } from './git.js';

/** As git lists it: the section and the name are in lower case. A key without a value stands for true. */
export type Setting = [key: string, value: string | undefined];

export interface ListedSetting {
  setting: Setting;
  scope: string;
  /** The path as git prints it, which may be relative to the folder that git ran in. */
  file: string | undefined;
}

/** A user name alone is a token only in a web address. In `ssh://git@host` it is needed. */
const USER_INFO = /(?<=\bhttps?:\/\/)[^\s/]+@|(?<=:\/\/[^\s/:@]*):[^\s/]+(?=@)/gi;
const IN_QUERY = /(?<=:\/\/\S{0,500}[?&]\w{0,50}(?:token|key|secret|password)=)[^\s&"']+/gi;
const IN_HEADER = /(?<=\b(?:authorization: *(?:basic|bearer|token)|private-token:) +)[\w.~+/=-]+/gi;
const SECRET_KEY = /(token|password|passwd|passphrase|secret|api-?key|access-?key|pass|\.pat|\.extraheader)$/i;
const IN_HELPER = /(?<=\bpassword=)[^\s"';$\\]+/g;

/** Every setting that applies in a folder, in the order in which git reads them. `flags` narrow that. */
export async function readSettings(cwd: string, ...flags: string[]): Promise<ListedSetting[]> {
  const output = await git(cwd, 'config', ...flags, '--list', '--show-scope', '--show-origin', '-z');
  return [...(output ?? '').matchAll(/([^\0]*)\0([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(
    ([, scope = '', origin = '', key = '', value]) => ({
      setting: [key, value],
      scope,
      file: origin.startsWith('file:') ? origin.slice('file:'.length) : undefined,
    }),
  );
}

export function formatSettings(settings: Setting[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  let lastHeader = '';
  return settings
    .map(([key, value]) => {
      const first = key.indexOf('.');
      const last = key.lastIndexOf('.');
      const header = `[${key.slice(0, first)}${first < last ? ` ${quoted(key.slice(first + 1, last))}` : ''}]\n`;
      const opening = header === lastHeader ? '' : header;
      lastHeader = header;
      return `${opening}\t${key.slice(last + 1)}${value === undefined ? '' : ` = ${quoted(value)}`}\n`;
    })
    .join('');
}

/** Text without the credentials in its URLs and HTTP headers. */
export function withoutCredentials(text: string): string {
  return text.replace(USER_INFO, '').replace(IN_QUERY, '').replace(IN_HEADER, '');
}

export function secretsInSetting([key, value = '']: Setting): string[] {
  const text = `${key} ${value}`;
  const inUrls = (text.match(USER_INFO) ?? []).flatMap((found) => {
    const [user = '', ...rest] = found.replace(/@$/, '').split(':');
    const password = rest.join(':');
    // A token may stand in the place of the user, with no password or a fixed one.
    return ['', 'x-oauth-basic'].includes(password) ? (user.length >= 20 ? [user] : []) : [password];
  });
  const inHeaders = (text.match(IN_HEADER) ?? []).flatMap((token) => [
    token,
    ...(/^[ -9;-~]*:([!-~]+)$/.exec(Buffer.from(token, 'base64').toString())?.slice(1) ?? []),
  ]);
  const whole = isSecretSetting([key, value])
    ? [key.endsWith('.extraheader') ? value.replace(/^.*?: */, '') : value]
    : [];
  const inHelper = key.startsWith('credential.') ? (value.match(IN_HELPER) ?? []) : [];
  return [...inUrls, ...inHeaders, ...(text.match(IN_QUERY) ?? []), ...whole, ...inHelper].filter(Boolean);
}

/** Whether the whole value is a credential. */
export function isSecretSetting([key, value = '']: Setting): boolean {
  return SECRET_KEY.test(key) && !/^(alias\.|core\.askpass$)/.test(key) && !/^(true|false|)$/i.test(value);
}

/** The credentials in the settings that apply to a workspace, the user's global ones included. */
export async function gitSecrets(workspace: string): Promise<string[]> {
  return (await readSettings(workspace)).flatMap(({ setting }) => secretsInSetting(setting));
}
