import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Mount } from '../../../exec/bind.js';
import {
  formatSettings,
  readSettings,
  secretsInSetting,
  type ListedSetting,
  type Setting,
} from '../../../exec/git-config.js';
import { realPaths } from '../../../exec/sandbox/hidden.js';
import { stampAt } from '../../files/repository.js';
import { GIVES_CREDENTIALS, safeSettings, INCLUDES, isOwn, ROUTES_PUSH, SIGNS } from './safe-settings.js';

/** What commands get in place of the settings that apply to every repository, such as one that a test makes. */
export interface SafeGlobals {
  /** A safe copy of each config file that has unsafe settings. */
  copies: Mount[];
  withSecrets: string[];
  /** The files with a route for a push, which git would rank above any rule in the environment. */
  withRoutes: string[];
  /** One safe file in place of all, for where nothing can be mounted. */
  merged: string;
  /** Settings to pass in the environment, which outranks every file. */
  overrides: Setting[];
  /** The settings as the user has them. */
  listed: ListedSetting[];
}

/** The system's and the user's git config, and the files that they include under any condition. */
export class GlobalConfig {
  private known: { globals: SafeGlobals; files: string[]; stamp: string } | undefined;

  constructor(private readonly folder: string) {}

  /** Changes whenever the settings do. */
  get stamp(): string {
    return this.known?.stamp ?? '';
  }

  async sync(): Promise<SafeGlobals> {
    const { folder, known } = this;
    if (known && known.stamp === stampOf(known.files)) return known.globals;

    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    const listed = (await readSettings(folder)).filter((entry) => !isOwn(entry));
    const files = new Set(listed.flatMap(({ file }) => (file ? path.resolve(folder, file) : [])));
    const settings = listed.map(({ setting }) => setting);
    const given = listed.filter(({ scope }) => scope === 'command').map(({ setting }) => setting);
    const globals: SafeGlobals = {
      copies: [],
      withSecrets: [],
      withRoutes: [],
      merged: this.write('merged', safeSettings(settings.filter(([key]) => !INCLUDES.test(key)))),
      overrides: safeSettings(given),
      listed,
    };
    const keys = new Set(given.map(([key]) => key));
    for (const file of files) {
      const own = (await readSettings(folder, '--file', file)).map(({ setting }) => setting);
      for (const [key, value] of own) {
        keys.add(key);
        if (value && INCLUDES.test(key)) files.add(path.resolve(path.dirname(file), withHome(value)));
      }
      const [target] = realPaths([file]);
      const safe = safeSettings(own);
      if (!target || isDeepStrictEqual(safe, own)) continue;
      globals.copies.push({ source: this.write(`${globals.copies.length}`, safe), target, writable: false });
      if (own.flatMap(secretsInSetting).length > 0) globals.withSecrets.push(target);
      if (own.some(([key]) => ROUTES_PUSH.test(key))) globals.withRoutes.push(target);
    }
    for (const key of keys) {
      if (SIGNS.test(key)) globals.overrides.push([key, 'false']);
      if (GIVES_CREDENTIALS.test(key)) globals.overrides.push([key, '']);
    }
    this.known = { globals, files: [...files], stamp: stampOf([...files]) };
    return globals;
  }

  private write(name: string, settings: Setting[]): string {
    const file = path.join(this.folder, name);
    fs.writeFileSync(file, formatSettings(settings));
    return file;
  }
}

/** The usual files count even while they do not exist. */
function stampOf(files: string[]): string {
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME = withHome('~/.config') } = process.env;
  const usual = [GIT_CONFIG_GLOBAL ?? withHome('~/.gitconfig'), path.join(XDG_CONFIG_HOME, 'git', 'config')];
  return [...usual, ...files].map(stampAt).join();
}

function withHome(file: string): string {
  return file.replace(/^~(?=\/)/, () => process.env.HOME ?? os.homedir());
}
