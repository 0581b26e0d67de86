/** How models spell a call in their own templates. A server that cannot parse it leaves it in the text. */
const MARKUP =
  /<tool_call>|<function[=_ >]|<invoke |<tool_use>|\[TOOL_CALLS\]|\[TOOL_REQUEST\]|<\|python_tag\|>|<[|｜](DSML|tool.calls?.(begin|section))|to=functions\./;
const CODE = /```[^]*?```|`[^`\n]*`/g;
/** JSON that ends the reply, bare or fenced. */
const CLOSING_JSON =
  /^[[\s]*\{\s*"(?:name|tool)"\s*:\s*"(\w+)"\s*,\s*"(?:arguments|parameters|args)"\s*:(?:(?!```)[^])*\}[\]\s]*(?:```)?$(?![^])/m;

/** The tool that a reply tried to call in its text, if it did. A reply that only quotes such markup did not. */
export function toolCalledInText(text: string, tools: string[]): string | undefined {
  const prose = text.replace(CODE, '');
  const at = prose.search(MARKUP);
  const words = at >= 0 ? prose.slice(at, at + 200).split(/[^\w-]+/) : [CLOSING_JSON.exec(text.trimEnd())?.[1]];
  return words.find((word) => word !== undefined && tools.includes(word));
}
