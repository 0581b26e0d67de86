import fs from 'node:fs';
import path from 'node:path';
import { git } from '../../exec/git.js';
import { unlessMissing } from '../../store/errors.js';

/** A replica's own .git: the user's refs and index, with no remote, borrowing the user's objects. */
export class GitCopy {
  /** The folder of the user's objects, if the workspace is the root of a repository. */
  objects: string | undefined;
  private copiedState: string | undefined;

  constructor(
    private readonly workspace: string,
    private readonly gitDir: string,
  ) {}

  /** Copies afresh if the user has committed, staged or switched since. `objectsAt` is where commands see the objects. */
  async sync(objectsAt: string | undefined): Promise<void> {
    const [paths, head] = await Promise.all([
      git(
        this.workspace,
        'rev-parse',
        '--show-cdup',
        '--git-path',
        'objects',
        '--git-path',
        'index',
        '--git-path',
        'info/exclude',
      ),
      git(this.workspace, 'rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
    ]);
    const [up, ...relative] = paths?.split('\n') ?? [];
    const [objects, index, exclude] = up === '' ? relative.map((file) => path.resolve(this.workspace, file)) : [];
    const state = `${head} ${index && unlessMissing(() => fs.statSync(index).mtimeMs)}`;
    if (state === this.copiedState && fs.existsSync(this.gitDir) === (this.objects !== undefined)) return;

    await fs.promises.rm(this.gitDir, { recursive: true, force: true });
    this.objects =
      objects && index && exclude && (await this.clone(index, exclude, objectsAt ?? objects)) ? objects : undefined;
    this.copiedState = state;
  }

  private async clone(index: string, exclude: string, objectsAt: string): Promise<boolean> {
    const { workspace, gitDir } = this;
    const cloned = await git(workspace, 'clone', '--mirror', '--shared', '--template=', '--origin=origin', '.', gitDir);
    if (cloned === undefined) return false;
    const config = ['config', '--file', path.join(gitDir, 'config')];
    await git(workspace, ...config, '--remove-section', 'remote.origin');
    await git(workspace, ...config, 'core.bare', 'false');
    fs.writeFileSync(path.join(gitDir, 'objects', 'info', 'alternates'), `${objectsAt}\n`);
    fs.mkdirSync(path.join(gitDir, 'info'), { recursive: true });
    unlessMissing(() => fs.copyFileSync(index, path.join(gitDir, 'index')));
    unlessMissing(() => fs.copyFileSync(exclude, path.join(gitDir, 'info', 'exclude')));
    return true;
  }
}
