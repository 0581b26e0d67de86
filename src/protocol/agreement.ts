// Whether typed words only say yes to a plan.

const ENGLISH_YES = [
  'y|yes|yeah|yep|yup|sure|alright|all right|agreed|i agree|lgtm|no problem',
  '(?:(?:that|this|it|the plan) )?(?:(?:looks|sounds|is) )?(?:good|great|fine|perfect|ok|okay)(?: to me| by me| plan)?',
  "(?:that's|it's) (?:good|great|fine|perfect|ok|okay)",
  '(?:i )?approved?(?: it| the plan)?',
  "(?:(?:and|then|just|let's|you can) )?(?:go for it|do (?:it|that|so)|start|(?:go(?: ahead| on)?|proceed|continue|carry on)(?: with (?:it|that|this|the plan))?)",
].join('|');
const ENGLISH_POLITE = 'please|thanks|thank you|now';

const CHINESE_YES = [
  '(?:好|行)[的啊呀吧]?|可以[的啊]?|是的?|对的?|嗯|没问题|同意|批准|确认|通过|👍',
  '(?:那?就|请)?(?:继续|开始|执行|动手|去?做|这样做?|这么[办做]|[按照](?:这个)?(?:计划|方案)(?:执行|进行|做|来))吧?',
].join('|');
const CHINESE_POLITE = '谢谢|麻烦了';

const YES = `(?:${ENGLISH_YES})(?![a-z'])|${CHINESE_YES}`;
const POLITE = `(?:${ENGLISH_POLITE})(?![a-z'])|${CHINESE_POLITE}`;
const AGREEMENT = new RegExp(`^(?:(?:${POLITE}) ?)*(?:${YES})(?: ?(?:${YES}|${POLITE}))*$`, 'u');

/** Nobody needs more to say yes. The limit also keeps the pattern quick. */
const MAX_CHARACTERS = 60;

/** Any word outside the lists above makes it false, as does a question mark or an ellipsis. */
export function isPlainAgreement(typed: string): boolean {
  const text = typed.normalize('NFKC').toLowerCase().replaceAll('’', "'");
  if (text.length > MAX_CHARACTERS || /\.\.|。。/.test(text)) return false;
  return AGREEMENT.test(text.replace(/[\s,.!;~。、—–-]+/g, ' ').trim());
}
