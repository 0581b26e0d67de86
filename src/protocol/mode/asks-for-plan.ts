const ASKS =
  /\b(?:make|write|draft|propose|present|suggest|create|give me|show me|want|need|see|(?:start|begin|come up) with) (?:a|your|the|an? (?!(?:test|query|execution|pricing|billing|payment|subscription|free|paid|pro|premium) )[\w-]+) plan(?=[.,:;!?]|$|\s+(?:first|before|for|to|and|of|that|on)\b)|\bplan (?:first|it|this|that|out|how|before)\b|^plan\b|先.{0,6}(?:计划|方案)|(?:给出?|制定|写|列)(?:一?个|一?份)?(?:计划|方案)/im;
const DECLINES = /\b(?:no|not|without|skip|don['’]t)\b[^.\n]{0,20}\bplan\b|不(?:用|要|需要).{0,6}(?:计划|方案)/i;

/** Whether the user's words ask to see a plan before anything is changed. */
export function asksForPlan(text: string): boolean {
  return ASKS.test(text) && !DECLINES.test(text);
}
