import { DiskWorkspace, type Workspace } from '../draft/files/workspace.js';
import { ProjectFiles } from '../loop/prompt/project-files.js';
import { keptLessons } from '../memory/feature.js';
import { eraseInsights, insightsOf } from '../memory/insights.js';
import type { Insights } from '../protocol/insights.js';
import { Home } from '../store/home.js';

interface Place {
  cwd: string;
  home?: string | undefined;
}

/** What the stored sessions of a workspace come to. */
export async function readInsights({ cwd, home, workspace }: Place & { workspace?: Workspace }): Promise<Insights> {
  const place = new Home(cwd, home);
  const project = await ProjectFiles.open(place.workspace, workspace ?? new DiskWorkspace(place.workspace));
  return insightsOf(
    place,
    (await keptLessons(project)).map(({ text }) => text),
  );
}

/** With the ratings and the focus. The sessions and the lessons file stay. */
export function deleteInsights({ cwd, home }: Place): void {
  eraseInsights(new Home(cwd, home));
}
