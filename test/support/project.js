import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterTest, skipTest } from './clean-up.js';

const GIT_SETTINGS = ['user.name=Test', 'user.email=test@example.com', 'core.autocrlf=false', 'maintenance.auto=false'];

/** A folder that is removed after the test. */
export function scratchFolder() {
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-test-')));
  afterTest(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A user's project on disk. A file is given as text, bytes, `{ link }` or `{ executable }`. */
export class Project {
  constructor(files = {}, { git = false } = {}) {
    this.parent = scratchFolder();
    this.cwd = path.join(this.parent, 'a project');
    this.home = path.join(this.parent, 'home');
    /** Where a test and a sandboxed command can leave each other signs. */
    this.shared = path.join(this.parent, 'shared');
    for (const folder of [this.cwd, this.shared]) fs.mkdirSync(folder);
    for (const [file, content] of Object.entries(files)) this.write(file, content);
    if (!git) return;
    this.git('init', '--initial-branch=main');
    this.commit('Begin');
  }

  at(file) {
    return path.join(this.cwd, file);
  }

  /** On Windows, skips a test that asks for a link, an executable bit or a name that the system forbids. */
  write(file, content) {
    const needsPosix =
      [content.link, content.executable].some((part) => typeof part === 'string') || /["*<>?|:\t\n]/.test(file);
    if (needsPosix && process.platform === 'win32') skipTest();
    fs.mkdirSync(path.dirname(this.at(file)), { recursive: true });
    if (typeof content === 'string' || Buffer.isBuffer(content)) fs.writeFileSync(this.at(file), content);
    else if (content.link) fs.symlinkSync(content.link, this.at(file));
    else fs.writeFileSync(this.at(file), content.executable, { mode: 0o755 });
  }

  /** The folders that the sandbox must leave open. It hides a checkout of Tiller in /tmp, with its packages. */
  get openFolders() {
    return this.usesCheckout && process.cwd().startsWith('/tmp/') ? [this.shared, process.cwd()] : [this.shared];
  }

  /** Gives the project one of Tiller's own packages, without the cost of a copy. */
  linkPackage(name, target = name) {
    this.usesCheckout = true;
    this.write(`node_modules/${name}`, { link: fs.realpathSync(path.resolve('node_modules', target)) });
  }

  read(file, encoding = 'utf8') {
    return fs.readFileSync(this.at(file), encoding);
  }

  has(file) {
    return fs.lstatSync(this.at(file), { throwIfNoEntry: false }) !== undefined;
  }

  git(...args) {
    const flags = GIT_SETTINGS.flatMap((setting) => ['-c', setting]);
    return execFileSync('git', [...flags, ...args], { cwd: this.cwd, encoding: 'utf8', stdio: 'pipe' });
  }

  commit(message) {
    this.git('add', '--all');
    this.git('commit', '--allow-empty', '--message', message);
  }

  /** Every entry with its mode and bytes, git's own data too. */
  snapshot(folder = '') {
    return fs.readdirSync(this.at(folder)).flatMap((name) => {
      const file = path.posix.join(folder, name);
      const stats = fs.lstatSync(this.at(file));
      if (stats.isDirectory()) return [[file], ...this.snapshot(file)];
      return [[file, stats.mode, stats.isFile() ? this.read(file, 'latin1') : fs.readlinkSync(this.at(file))]];
    });
  }
}

/** "row 1", "row 2" and so on, a line each. */
export function rows(count) {
  return Array.from({ length: count }, (_, index) => `row ${index + 1}\n`).join('');
}

export function latin1(text) {
  return Buffer.from(text, 'latin1');
}
