import type { Mode } from '../events/events.js';

const COURTESY =
  /^(?:请问?|麻烦|帮我|帮忙|给我|能不能|可不可以|能否|可以|能|你|先|再|也|就|那|直接|我想|我要|需要|有的话|是的话|如果有)+/;
const HANDS_OFF = /(?:不要|不用|不需要|别|无需|暂时不|先不)(?:修?改|动|修|写)(?:任何)?(?:代码|东西|$)/;
const RESTRAINT = /^(?:不要|不用|不需要|别|无需|暂时不|不改)/;
const QUESTION =
  /为什么|为啥|为何|什么|啥|怎么|怎样|咋|如何|哪|是否|是不是|有没有|有无|会不会|对不对|要不要|多少|多大|干嘛/;
const INQUIRY =
  /(?:解释|讲|说说|说一?下|介绍|分析|审查|评审|审核|审计|审一|检查|排查|诊断|定位|调查|调研|总结|概括|梳理|捋|评估|评价|对比|比较|列出|列一|找出|找一|找找|查一?下|查查|看看|看一?下|过一遍|告诉|科普|画一?[个张下]|\breview)(?!页|功能|模块|接口|按钮|器|逻辑|表|服务)/;
const WORDS_WANTED = /[吗呢么]$|区别|优缺点|利弊|原理|原因|作用|思路|建议|意见|看不懂|不明白|不理解|没看懂/;

const VERB =
  '(?:修复|修改|修|改|增加|添加|加|删除|删|实现|重构|重写|新增|新建|创建|编写|写|替换|换|迁移|升级|优化|移除|去|拆分|拆|合并|提取|抽|封装|支持|接入|集成|更新|补充|补|整理|生成|翻译|润色|完善|调整|解决|处理|清理|重命名|做|弄|搞|多)';
/** A verb that opens the clause, follows its object, or has a softener. Elsewhere it tells what happened. */
const ORDER = new RegExp(
  `^${VERB}(?![载密入的后过完了]|.{0,6}(?:失败|报错|很慢|之后|的时候))|^[把将给].*${VERB}|${VERB}(?:一?下|一?个|一?份|点|掉|成|上|好)(?![了的])|(?:就|的话|顺便|直接).{0,4}${VERB}`,
);
const DOCUMENT =
  /(?:文档|注释|说明|手册|指南|教程|更新日志|变更日志|报告|总结|readme|changelog|docstring|jsdoc|\.md\b)(?!生成|上传|导出|搜索|功能|按钮|页面|接口|模块|组件|列表|解析)/;

/** Undefined for a clause that asks for nothing, such as the description of a bug. */
export function chineseMode(whole: string): Mode | undefined {
  const clause = whole.replace(COURTESY, '');
  if (HANDS_OFF.test(clause)) return 'quick';
  if (RESTRAINT.test(clause)) return undefined;
  const order = ORDER.exec(clause);
  const inquiry = INQUIRY.exec(clause);
  const isConditional = /就|的话|直接/.test(order?.[0] ?? '');
  if (
    !isConditional &&
    (QUESTION.test(clause) ||
      (inquiry && (!order || inquiry.index <= order.index || (/^[把将给]/.test(clause) && DOCUMENT.test(clause)))))
  )
    return 'quick';
  if (order)
    return DOCUMENT.test(clause.replace(/^(?:按照?|根据|参考).*?(?:文档|说明|readme)/, '')) && !clause.includes('实现')
      ? 'quick'
      : 'normal';
  return WORDS_WANTED.test(clause) ? 'quick' : undefined;
}
