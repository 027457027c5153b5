// A copy of a project within one repository has the original's task ids, and git's refs are common to both.
import { newId } from '../base/ids.js';
import { now } from '../base/time.js';
import type { Project } from './project.js';

const KEY = 'workspace_mark';

/** What a task's folder, branch and refs are named after. */
export function workspaceId(project: Project, taskId: string): string {
  const mark = project.meta.get<string>(KEY);
  return mark ? `${taskId}-${mark}` : taskId;
}

export function shareRepository(one: string, other: string): boolean {
  const [first, second] = [one, other].map((cwd) => {
    const env = { ...process.env, GIT_DIR: undefined, GIT_COMMON_DIR: undefined };
    const args = ['rev-parse', '--path-format=absolute', '--git-common-dir'];
    return process.getBuiltinModule('node:child_process').spawnSync('git', args, { cwd, env, encoding: 'utf8' }).stdout;
  });
  return Boolean(first) && first === second;
}

/** The work so far was done in the original's folder, for its branch. The copy lets go of it, and names its own apart. */
export function startAfresh({ db, meta }: Project): void {
  meta.set(KEY, newId('copy'));
  db.exec(`
    UPDATE tasks SET doc = json_set(doc, '$.status', 'cancelled') WHERE doc->>'$.race_of' IS NOT NULL;
    UPDATE tasks SET doc = json_set(json_remove(doc, '$.proof', '$.review_results'), '$.status', 'todo', '$.attempts', 0)
      WHERE status = 'review' AND coalesce(doc->>'$.work', doc->>'$.hold') IS NOT NULL;
    UPDATE tasks SET doc = json_remove(doc, '$.work', '$.workspace', '$.landing', '$.hold', '$.approved', '$.phase',
      '$.checked', '$.conversation', '$.agent_review');
    UPDATE meta SET value = replace(value, '"stage":"gate"', '"stage":"agent"') WHERE key = 'claims';
    DELETE FROM meta WHERE key = 'races';
    DELETE FROM journal;`);
  db.run(
    `UPDATE inbox SET doc = json_set(doc, '$.status', 'closed', '$.closed_at', ?)
      WHERE status = 'open' AND task_id IS NOT NULL`,
    now(),
  );
}
