// Arguments that a tool does not have. A synonym is renamed, and a harmless argument is ignored. Any other argument
// stops the call, which would otherwise do something that the model did not ask for.

/** As much of a JSON Schema as says which arguments there are. */
export interface Shape {
  properties?: Record<string, unknown> | undefined;
  additionalProperties?: unknown;
  patternProperties?: unknown;
  items?: unknown;
  allOf?: unknown;
  anyOf?: unknown;
  oneOf?: unknown;
}

interface UnknownArgument {
  /** Such as "append" or "tasks[0].model". */
  path: string;
  name: string;
  value: unknown;
}

/** The names that models know from other agents' tools. All names here are in the form that `plainName` gives. */
const SYNONYMS = new Map(
  Object.entries({
    path: ['filepath', 'targetfile', 'absolutepath', 'dirpath', 'directory', 'targetdirectory', 'file', 'filename'],
    content: ['contents', 'filetext'],
    offset: ['startline'],
    edits: ['replacements'],
    replaceall: ['allowmultiple'],
    input: ['patch', 'patchtext'],
    pattern: ['query', 'regex'],
    ignorecase: ['i', 'caseinsensitive'],
    context: ['c', 'contextlines'],
    before: ['b'],
    after: ['a'],
    filesonly: ['l', 'namesonly'],
    literal: ['fixedstrings'],
    exclude: ['excludepattern'],
    limit: ['headlimit', 'maxresults', 'totalmaxmatches'],
    oldstring: ['oldstr', 'oldtext'],
    newstring: ['newstr', 'newtext'],
    glob: ['include', 'includepattern', 'globpattern', 'pattern'],
    command: ['cmd'],
    id: ['bashid', 'shellid', 'taskid', 'sessionid'],
    task: ['prompt'],
    role: ['subagenttype'],
    workdir: ['cwd', 'directory', 'dirpath', 'workingdirectory', 'workingdir'],
    background: ['runinbackground', 'isbackground'],
    timeout: ['timeoutms', 'timeoutseconds'],
  }),
);
/** Arguments that only explain a call, or set how soon or how much of its output comes. */
const HARMLESS = new Set([
  ...['description', 'explanation', 'justification', 'reason', 'reasoning', 'rationale', 'thought', 'purpose'],
  ...['intent', 'instruction', 'yieldtimems', 'maxoutputtokens'],
]);
/** Values that ask for what a tool does anyway. False is not always neutral: think of `overwrite`. */
const NEUTRAL = new Map<string, unknown[]>([
  ...[
    ...['append', 'dryrun', 'tty', 'multiline', 'i', 'o', 'ignorecase', 'caseinsensitive', 'noignore'],
    ...['dangerouslydisablesandbox', 'withescalatedpermissions', 'includeignoredfiles'],
  ].map((name): [string, unknown[]] => [name, [false]]),
  ...['overwrite', 'createdirs', 'casesensitive', 'n', 'respectgitignore'].map((name): [string, unknown[]] => [
    name,
    [true],
  ]),
  ['encoding', ['utf8', 'utf-8', 'UTF-8']],
  ['sandboxpermissions', ['use_default']],
  ['method', ['GET', 'get']],
]);

/** Renames synonyms to the tool's own argument names. A synonym that contradicts its argument stays. */
export function withOwnNames(input: unknown, { properties = {}, additionalProperties }: Shape): unknown {
  if (!isObject(input) || additionalProperties) return input;
  const renamed = new Map(Object.entries(input));
  for (const [name, value] of Object.entries(input).filter(([given]) => !Object.hasOwn(properties, given))) {
    const plain = plainName(name);
    const own = Object.keys(properties).find(
      (candidate) => plainName(candidate) === plain || SYNONYMS.get(plainName(candidate))?.includes(plain),
    );
    if (own === undefined || (renamed.has(own) && renamed.get(own) !== value)) continue;
    renamed.delete(name);
    renamed.set(own, plain === 'timeoutms' && plainName(own) !== plain ? Number(value) / 1000 : value);
  }
  for (const [name, value] of renamed) {
    const { items }: Shape = isObject(properties[name]) ? properties[name] : {};
    if (Array.isArray(value) && isObject(items))
      renamed.set(
        name,
        value.map((item) => withOwnNames(item, items)),
      );
  }
  return Object.fromEntries(renamed);
}

/**
 * The arguments, at any depth, that the schema does not name. `taken` is what parsing made of them, if Tiller parsed
 * them: it shows what a union has dropped, and what an open object has kept.
 */
export function unknownArguments(given: unknown, shape: unknown, taken?: unknown, at = ''): UnknownArgument[] {
  const { properties, additionalProperties, patternProperties, items, ...more }: Shape = isObject(shape) ? shape : {};
  const takenAt = (key: string | number): unknown =>
    typeof taken === 'object' && taken !== null ? Reflect.get(taken, key) : undefined;
  if (Array.isArray(given))
    return given.flatMap((item, index) => unknownArguments(item, items, takenAt(index), `${at}[${index}]`));
  if (!isObject(given)) return [];
  const isListed = properties !== undefined && !(more.allOf ?? more.anyOf ?? more.oneOf);
  const isOpen = Boolean(additionalProperties || patternProperties) || (!isListed && !isObject(taken));
  return Object.entries(given).flatMap(([name, value]) => {
    const path = at ? `${at}.${name}` : name;
    const isNamed = properties !== undefined && Object.hasOwn(properties, name);
    if (!isNamed && !isOpen && !(isObject(taken) && Object.hasOwn(taken, name))) return [{ path, name, value }];
    return unknownArguments(value, isNamed ? properties[name] : additionalProperties, takenAt(name), path);
  });
}

/** Whether the call may be made without an argument. `harmless` adds names for this tool alone. */
export function isHarmless({ name, value }: UnknownArgument, harmless: string[] = []): boolean {
  const plain = plainName(name);
  const isEmpty = value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
  const isNeutral = NEUTRAL.get(plain)?.includes(value) ?? false;
  return isEmpty || HARMLESS.has(plain) || harmless.map(plainName).includes(plain) || isNeutral;
}

/** The start of a refusal. */
export function notRunFor(tool: string, unknown: UnknownArgument[]): string {
  return `${tool} has no ${unknown.map(({ path }) => path).join(' or ')}, so the call was not run.`;
}

/** "file_path", "filePath" and "-file-path" are all "filepath". */
function plainName(name: string): string {
  return name.toLowerCase().replace(/[_-]/g, '');
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
