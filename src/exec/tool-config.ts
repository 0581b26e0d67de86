// Reads the settings files of package managers and of git, roughly.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { orUndefined } from '../base/errors.js';
import { decodeLines } from '../text/decode.js';

export const GO_SETTINGS = ['~/.config/go/env', '~/Library/Application Support/go/env'];

/** A simple setting, as INI, TOML and YAML all write it. */
const SETTING = /^[ \t]*["']?(@[\w.-]+:registry|[\w-]+)["']?[ \t]*[=:][ \t]*(.*(?:\n[ \t]+\w+:\/\/.*)*)/gm;
const XML_SETTING = /<(\w+)>([^<]+)<\/\1>/g;
/** A section of git's settings such as `[http "https://example.com"]`, or a comment in XML. */
const SKIPPED = /^[ \t]*\[\w+ "[^[]*|<!--[^]*?-->/gm;

/** The names and unquoted values in a file. Its path starts with `~`, or is relative to `root`. */
export function settingsIn(file: string, root = '/'): [name: string, value: string][] {
  const config = process.env.XDG_CONFIG_HOME || '~/.config';
  const absolute = path.resolve(root, withHome(file.replace(/^~\/\.config(?=\/)/, () => config)));
  // A file that cannot be read has no effect on the tool either.
  const text = (fs.existsSync(absolute) && orUndefined(() => decodeLines(fs.readFileSync(absolute)))) || '';
  const found = text.replace(SKIPPED, '').matchAll(file.endsWith('.xml') ? XML_SETTING : SETTING);
  return [...found].map(([, name = '', value = '']) => [name, value.trim().replace(/^["']|["']$/g, '')]);
}

export function withHome(file: string): string {
  return file.replace(/^(?:~|\$\{(?:HOME|user\.home)\})(?=[\\/])/, () => os.homedir());
}
