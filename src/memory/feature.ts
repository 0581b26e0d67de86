import lessonsPrompt from '../../prompts/layers/lessons.md';
import type { SubagentOptions } from '../agents/subagent.js';
import type { ProjectFiles } from '../loop/prompt/project-files.js';
import { listed } from '../loop/prompt/prompt-builder.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Feature } from '../runtime/feature.js';
import { LESSONS_FILE } from '../store/home.js';
import { modelScoresOf } from './insights.js';
import { lessonsIn, type Lesson } from './lessons-file.js';
import { recordStart } from './recorded-goals.js';
import { DEFAULT_LESSON_TOKENS, relevantLessons, Topic } from './relevance.js';

/** Puts the lessons that bear on the work into the prompt. The two sides of an A/B test differ only in the tested lesson. */
export function lessonsFeature({ log, config }: AgentContext, variant?: SubagentOptions['variant']): Feature {
  const topic = log.timeline.add(new Topic());
  const tested = variant?.kind === 'lesson' ? variant : undefined;
  return {
    async context(project) {
      const others = (await keptLessons(project)).filter(({ text }) => text !== tested?.text);
      const lessons = [
        ...(await relevantLessons(others, topic.text, config.lessonTokens ?? DEFAULT_LESSON_TOKENS)),
        ...(tested?.isPresent ? [tested.text] : []),
        ...((await config.lessons?.()) ?? []),
      ];
      return [{ topic: 'lessons', layer: 'lessons', ...listed(lessonsPrompt, lessons) }];
    },
  };
}

/** The lessons, and the records that they are drawn from and tested on: past results of the models, and past goals. */
export function memoryFeature(context: AgentContext): Feature {
  const { cwd, config, log, draft, services } = context;
  let isNewGoal = false;
  return {
    context: lessonsFeature(context).context,
    onEvent(event) {
      if (event.type === 'goal-start') isNewGoal = !event.resumed && !event.origin;
    },
    async onRunStart() {
      const { router } = config;
      isNewGoal = false;
      if (router.strategy === 'capability')
        router.modelScores = await modelScoresOf(services.home).catch(() => router.modelScores);
    },
    // Keeps the files as they are before a goal's first repair. A goal whose check passes already is worth no replay.
    async onWorkStart() {
      if (!isNewGoal) return;
      isNewGoal = false;
      await recordStart(cwd, (await draft.changeSet.snapshot()).overlay, services.forms, log);
    },
  };
}

export async function keptLessons(project: ProjectFiles): Promise<Lesson[]> {
  return lessonsIn((await project.text(LESSONS_FILE)) ?? '');
}
