/** How models spell a call in their own templates. A server that cannot parse it leaves it in the text. */
const MARKUP =
  /<tool_call>|<function[=_ >]|<invoke |<tool_use>|\[TOOL_CALLS\]|\[TOOL_REQUEST\]|<\|python_tag\|>|<[|｜](DSML|tool.calls?.(begin|section))|to=functions\./;
const CODE = /```[^]*?```|`[^`\n]*`/g;
const JSON_CALL = /^[[ \t]{0,8}\{\s{0,40}"(?:name|tool)": ?"(\w+)",\s{0,40}"(?:arguments|parameters|args)":/m;

/** The tool that a reply tried to call in its text, if it did. A reply that only quotes such markup did not. */
export function toolCalledInText(text: string, tools: string[]): string | undefined {
  const prose = text.replace(CODE, '');
  const at = prose.search(MARKUP);
  const words = at >= 0 ? prose.slice(at, at + 200).split(/[^\w-]+/) : [nameInClosingJson(text)];
  return words.find((word) => word !== undefined && tools.includes(word));
}

/** A call as JSON counts only if it ends the reply, bare or fenced. */
function nameInClosingJson(text: string): string | undefined {
  const lastPart = text.trimEnd().replace(/```$/, '').split('```').at(-1)?.trimEnd() ?? '';
  return /[}\]]$/.test(lastPart) ? JSON_CALL.exec(lastPart)?.[1] : undefined;
}
