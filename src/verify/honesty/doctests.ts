import { textAt } from '../../draft/files/project-text.js';
import { listInThread } from '../../draft/thread/list-in-thread.js';
import { ripgrep } from '../../exec/ripgrep.js';
import type { Check } from '../check/check.js';
import { isTestPath } from './paths.js';

const PYTEST_FILES = ['pyproject.toml', 'pytest.toml', 'pytest.ini', '.pytest.ini', 'setup.cfg', 'tox.ini'];
/** An option of `addopts`, whose value may go on over indented lines. */
const PYTEST_OPTION = /^addopts\s*=.*(?:\r?\n[ \t].*)*?--doctest-(?:modules|glob)/m;

/** Whether a check runs the `>>>` examples in Python's docstrings. Where it does not, they are documentation. */
export async function runsDoctests({ parsedCheck, root, signal }: Check): Promise<boolean> {
  const { commands } = parsedCheck;
  if (commands.flat().some((word) => word.includes('doctest'))) return true;
  const usesPytest = commands.some(([program = '']) => /(^|\/)(pytest|tox|nox)$/.test(program));
  if (usesPytest && PYTEST_FILES.some((file) => PYTEST_OPTION.test(textAt(root, file)))) return true;

  // pytest ignores the suites that unittest's `load_tests` adds.
  const call = usesPytest
    ? String.raw`doctest\.test(mod|file)\(`
    : String.raw`doctest\.test(mod|file)\(|Doc(Test|File)Suite`;
  const { files } = await listInThread({ root, from: '', withIgnored: false }, signal);
  const tests = files.filter((file) => file.endsWith('.py') && (isTestPath(file) || parsedCheck.files.includes(file)));
  return (await ripgrep({ pattern: call }, tests, { cwd: root, limit: 1, signal })).length > 0;
}
