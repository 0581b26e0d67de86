// Most shells hold a token for some service. It is of no use to a check that can reach none and that never names it.
import { textAt } from '../draft/project-text.js';
import { filesWithAny } from '../exec/ripgrep.js';

/** A password, a licence or a key of another kind may unlock something on this machine, for a tool that reads it by itself. */
const SERVICE_LOGIN = /(TOKEN|API_?KEY|ACCESS_KEY|CLIENT_SECRET|_PAT|_PROXY)$/i;
/** No check reads what only the docs or the CI's settings name. */
const NOT_RUN = /^\.(github|circleci|gitlab-ci\.yml|travis\.yml)(\/|$)|\.(md|mdx|rst)$/;

/** Those of the variables that log in to a service, and that none of the project's files names. */
export async function unusedTokens(variables: string[], root: string): Promise<string[]> {
  let unused = variables.filter((name) => SERVICE_LOGIN.test(name));
  if (unused.length === 0) return [];
  for (const file of await filesWithAny(unused, root)) {
    const text = NOT_RUN.test(file) ? '' : textAt(root, file);
    unused = unused.filter((name) => !text.includes(name));
    if (unused.length === 0) break;
  }
  return unused;
}
