// Most shells hold a token for some service. It is of no use to a check that can reach none and that never names it.
import { textAt } from '../draft/files/project-text.js';
import { filesWithAny } from '../exec/ripgrep.js';

/** Only service logins can be unused. A local tool may read a password or licence key without naming it. */
const SERVICE_LOGIN = /(TOKEN|API_?KEY|ACCESS_KEY|CLIENT_SECRET|_PAT|_PROXY)$/i;
/** No check reads what only the docs or the CI's settings name. */
const NOT_RUN = /^\.(github|circleci|gitlab-ci\.yml|travis\.yml)(\/|$)|\.(md|mdx|rst)$/;

/** The secret variables that log in to a service, and that neither the project's files nor its checks name. */
export class UnusedTokens {
  /** A name stays used for the whole session, since a check may have left its real value in /tmp. */
  private readonly used = new Set<string>();
  private search: Promise<void> | undefined;

  constructor(
    private readonly root: string,
    private readonly secretVariables: () => string[],
  ) {}

  /** Discards the last search, since the user may have changed the files. */
  searchAgain(): void {
    this.search = undefined;
  }

  async for(command: string): Promise<string[]> {
    this.noteNamesIn(command);
    await (this.search ??= this.searchFiles());
    return this.unused;
  }

  private get unused(): string[] {
    return this.secretVariables().filter((name) => SERVICE_LOGIN.test(name) && !this.used.has(name));
  }

  private noteNamesIn(text: string, names = this.unused): void {
    for (const name of names) if (text.includes(name)) this.used.add(name);
  }

  private async searchFiles(): Promise<void> {
    const { root, unused } = this;
    if (unused.length === 0) return;
    try {
      for (const file of await filesWithAny(unused, root))
        if (!NOT_RUN.test(file)) this.noteNamesIn(textAt(root, file), unused);
    } catch {
      // The real values are always right for a check, and cost only time.
      for (const name of unused) this.used.add(name);
    }
  }
}
