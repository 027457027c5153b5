import { nameOf } from '../../board/messages.js';
import { type Task, tasks } from '../../board/records.js';
import type { TaskBefore } from '../../board/task-actions.js';
import { RUN_LAST_SEEN } from '../../project/migrations.js';
import type { Project } from '../../project/project.js';
import { closeLapsedQuestions } from '../../runs/budget.js';
import { openItems } from '../../runs/inbox.js';
import { readAccount, sumOf, unpricedTokens } from '../../runs/ledger.js';
import { livePauses } from '../../runs/quota.js';
import { runs } from '../../runs/runs.js';
import { journal } from '../../runs/undo.js';
import { commitsOf } from '../../workspace/history.js';
import { noteDeadRuns } from '../runs/dead-runs.js';
import { summarise } from '../runs/report.js';
import { sharesOf } from './cost.js';

const endOf = ({ ended_at, updated_at }: Task) => ended_at ?? updated_at;

function evidence(project: Project, task: Task) {
  const { id, title, assignee, attempts, proof, review_results = [], agent_review: review } = task;
  const { usd, tokens } = readAccount(project, `task:${id}`);
  return {
    ...{ id, title, at: endOf(task), agent: assignee && nameOf(project, assignee), attempts },
    checks: review_results.map(({ criterion, passed, command }) => ({ name: criterion, passed, command })),
    review: review && { by: review.by, verdict: review.verdict, text: review.text },
    ...{ summary: proof?.agent_summary, pr_url: proof?.pr_url, usd: usd || (tokens ? null : 0), tokens },
  };
}

export type Evidence = ReturnType<typeof evidence>;

/** Deleting a task leaves its commit on the base. */
const deletedLandings = (project: Project, since: string): Task[] =>
  journal
    .select(project, "WHERE kind = 'task:delete' AND doc->>'$.undone_at' IS NULL AND doc->>'$.created_at' >= ?", since)
    .map(({ data }) => (data as TaskBefore).task)
    .filter(({ id, status, landing }) => status === 'done' && landing && !tasks.get(project, id));

/** git has the last word on what is on the base. */
async function readLandings(project: Project, done: Task[]) {
  const landings = done.flatMap(({ landing }) => (landing && landing.mode !== 'shared' ? landing : []));
  const commits = await commitsOf(project, landings);
  const all = done.flatMap((task) => {
    if (!task.landing) return [];
    const { id, base, mode, files } = task.landing;
    const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
    const change = { files: files.map(({ path }) => path), added: total('added'), removed: total('removed') };
    const commit = commits.get(id);
    return {
      stands: mode === 'shared' || commit !== undefined,
      entry: { ...evidence(project, task), base, commit, ...change },
    };
  });
  const where = (wanted: boolean) => all.filter(({ stands }) => stands === wanted).map(({ entry }) => entry);
  return { landed: where(true), removed: where(false) };
}

export async function readReport(project: Project, since: string) {
  noteDeadRuns(project);
  closeLapsedQuestions(project);
  const ended = (status: string, more: Task[] = []) =>
    [...tasks.select(project, 'WHERE status = ? AND updated_at >= ?', status, since), ...more]
      .filter((task) => endOf(task) >= since)
      .sort((a, b) => endOf(a).localeCompare(endOf(b)));
  const done = ended('done', deletedLandings(project, since));
  const unlanded = done.filter(({ landing }) => !landing).map((task) => evidence(project, task));
  const others = runs.select(
    project,
    `WHERE n IN (SELECT n FROM runs WHERE ${RUN_LAST_SEEN} >= ?)
      AND +kind != 'task' AND +parent_id IS NULL AND +task_id IS NULL AND +status IN ('succeeded', 'failed') ORDER BY n`,
    since,
  );
  const { tasks: counts, stuck } = summarise(project);
  const byAgent = sharesOf(project, 'agent', since);
  return {
    project: project.name,
    since,
    ...(await readLandings(project, done)),
    pull_requests: unlanded.filter(({ pr_url }) => pr_url),
    finished: unlanded.filter(({ pr_url }) => !pr_url),
    failed: ended('failed').map((task) => ({
      ...evidence(project, task),
      reason: task.last_error?.message,
      log: task.review_results?.findLast(({ passed }) => !passed)?.output,
      branch: task.proof?.branch,
    })),
    runs: others.map(({ id, kind, title, status, error }) => ({ id, kind, title, status, error })),
    waiting: openItems(project).map(({ id, kind, title, detail, taskId, runId }) => ({
      id,
      kind,
      title,
      detail,
      taskId,
      runId,
    })),
    running: counts.in_progress,
    queued: counts.todo + counts.retrying,
    stuck,
    paused: livePauses(project),
    spend: { ...sumOf(byAgent), unpriced_tokens: unpricedTokens(project, since), by_agent: byAgent },
  };
}

export type Report = Awaited<ReturnType<typeof readReport>>;
