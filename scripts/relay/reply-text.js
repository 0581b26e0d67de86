// Reads a reply that was written by hand. CONTRIBUTING.md describes the form.
import YAML from 'yaml';

const END = /^=== end\s*$(?![^])/m;
const CALL = /^=== ([\w-]+)[ \t]*\n/m;
const BLOCK = /^--- (\w+)[ \t]*\n/m;
/** A name and a value on one line, unless the value opens a YAML block. */
const ONE_LINE = /^(\w+): (?![|>][-+\d]*$)(.+)$/gm;

/** Gives `{ text, calls: { name, input }[] }`, or throws an error that tells the writer what to change. */
export function parseReply(written, tools) {
  const whole = written.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  if (!END.test(whole)) throw new Error('The reply is sent once its last line is "=== end".');
  const { head, sections } = split(whole.replace(END, ''), CALL);
  const text = head.trim();
  if (text === '' && sections.length === 0) throw new Error('The reply has neither text nor a call.');
  return { text, calls: sections.map(({ name, body }) => ({ name, input: parseInput(body, toolNamed(name, tools)) })) };
}

/** A tool that is not offered is still called, since a model can do that too. */
function toolNamed(name, tools) {
  return tools.map((tool) => tool.function).find((candidate) => candidate.name === name) ?? { name };
}

function parseInput(body, tool) {
  const { head, sections } = split(body, BLOCK);
  const properties = tool.parameters?.properties ?? {};
  const quoted = head.replace(ONE_LINE, (line, name, value) =>
    properties[name]?.type === 'string' ? `${name}: ${JSON.stringify(value)}` : line,
  );
  const input = parseYaml(quoted, tool.name);
  for (const { name, body: text } of sections) {
    if (Object.hasOwn(input, name)) throw new Error(`The call of ${tool.name} gives ${name} twice.`);
    input[name] = text;
  }
  return input;
}

function parseYaml(text, toolName) {
  const refuse = (reason) => {
    throw new Error(`The arguments of ${toolName} cannot be read. ${reason}`);
  };
  const document = YAML.parseDocument(text);
  if (document.errors.length > 0) refuse(document.errors[0].message.trim());
  if (document.contents !== null && !YAML.isMap(document.contents)) refuse('Write each as "name: value".');
  YAML.visit(document, {
    Alias(_, { source }) {
      refuse(`YAML would take "*${source}" for an alias. Put the value in quotes.`);
    },
    Scalar(_, { comment }) {
      if (comment) refuse(`YAML would drop "#${comment}" as a comment. Put the value in quotes.`);
    },
  });
  return document.toJS() ?? {};
}

/** The text before the first marker line, and each marker's name with the lines up to the next. */
function split(text, marker) {
  const [head, ...rest] = text.split(marker);
  const sections = [];
  for (let index = 0; index < rest.length; index += 2) sections.push({ name: rest[index], body: rest[index + 1] });
  return { head, sections };
}
