// Which declarations an edit has touched. It goes by indentation, so that it needs no parser for any language.

const MODIFIERS =
  /^(export|default|declare|abstract|async|public|private|protected|readonly|static|override|get|set|pub|crate|super|unsafe|extern|inline|virtual|const|let|var|val|function|func|fn|def|class|interface|type|typedef|enum|struct|union|trait|impl|namespace|define|self)$/;
/** A line that starts with one of these is a statement, and declares nothing that another file can use. */
const STATEMENT = /^\s*(import|from|use|return|if|else|for|while|switch|match|try|throw|raise|await|this|case|with)\b/;
const LOCAL = /^\s+(const|let|var)\b/;
const NO_CODE = /^\s*($|\/\/|\/?\*|#(?!define)|[@)\]}])/;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

/** The names of the top-level declarations, and of their members, that hold a line which only one of two texts has. */
export function changedNames(before: string, after: string): string[] {
  const lines = { before: before.split('\n'), after: after.split('\n') };
  return [...new Set([...namesAround(lines.before, lines.after), ...namesAround(lines.after, lines.before)])];
}

function namesAround(lines: string[], others: string[]): string[] {
  const kept = new Set(others);
  const names: string[] = [];
  const enclosing: { indent: number; line: string }[] = [];
  for (const line of lines) {
    if (!NO_CODE.test(line)) {
      const indent = line.search(/\S/);
      while ((enclosing.at(-1)?.indent ?? -1) >= indent) enclosing.pop();
      enclosing.push({ indent, line });
    } else if (!/^\s*[)\]}]/.test(line)) continue;
    if (!kept.has(line)) names.push(...enclosing.slice(0, 2).flatMap((one) => declaredBy(one.line)));
  }
  return names;
}

/** The names before a line's parameters, type or value. A C function has its type among them. */
function declaredBy(line: string): string[] {
  if (STATEMENT.test(line) || LOCAL.test(line)) return [];
  const withoutReceiver = line.replace(/^func \([^)]*\)/, '');
  const [head = ''] = withoutReceiver.split(/[=:<{]|\((?!crate|super)/);
  const words = head.match(WORD) ?? [];
  const own = words.filter((word) => !MODIFIERS.test(word));
  // A member can have a keyword for its name.
  return own.length > 0 ? own : words.slice(-1).filter(() => /^\s/.test(line));
}
