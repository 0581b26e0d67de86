// What a file's path says of its part in a check.

export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'm');

const TEST_PATH = anyOf(
  /(^|\/)(_*([tT]ests?|specs?|snapshots?|mocks|fixtures?)_*|test[-_]?(data|cases|utils|support)|e2e|goldens?|expected|[\w.]+\.Tests?)\//,
  /(^|[/._-])tests?\.\w+$|[._-]spec\.\w+$|(^|\/)test[-_][^/]+$|[a-z]Tests?\.\w+$/,
  /\.(snap|snapshot|ambr|golden|expected|approved)(\.\w+)?$|(^|[/._-])(expected|golden|cases|fixtures?)([._-][^/]*)?\.(json|ya?ml|txt|csv|tsv|out)$/,
);
const CHECK_PATH = anyOf(
  /(^|\/)(jest|vitest|vite|ava|karma|playwright|cypress|eslint|babel)\.(config|setup|workspace)\.[\w.]+$|(^|\/)(tsconfig[\w.]*|jsconfig|biome)\.json$/,
  /(^|\/)\.(mocharc|nycrc|c8rc|taprc|eslintrc|eslintignore|prettierrc|prettierignore|npmrc|yarnrc|coveragerc|flake8|pylintrc|golangci)[\w.]*$/,
  /(^|\/)(\.?(pytest|tox|mypy|ruff|clippy|nextest)\.(ini|toml)|(conftest|noxfile|sitecustomize|usercustomize|pytest|unittest)\.py|(GNUm|M|m)akefile|justfile)$/,
  /(^|\/)(\.cargo|node_modules|_?pytest|unittest)\/|\.(pth|runsettings)$/,
);

const DOCUMENT =
  /\.(?:mdx?|markdown|rst|adoc|png|jpe?g|gif|webp)$|(?:^|\/)(?!requirements|constraints|CMakeLists)[^/]*\.txt$|(?:^|\/)(?:LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|README)$/i;

/** Whether a file is only read by people. */
export function isDocumentPath(path: string): boolean {
  return DOCUMENT.test(path) && !isTestPath(path);
}

export function isTestPath(path: string): boolean {
  return TEST_PATH.test(path);
}

/** Whether a test file is named after a source file, as `test_timed.py` is after `timed.py`. */
export function isTestOf(source: string, test: string): boolean {
  const stemOf = (path: string): string => path.replace(/^.*\/|\..*$/g, '');
  return stemOf(test).replace(/^test[-_]|[-_](test|spec)$|Tests?$/, '') === stemOf(source);
}

export function isCheckPath(path: string): boolean {
  return CHECK_PATH.test(path);
}
