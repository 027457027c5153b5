import { OrchError } from '../../base/errors.js';
import { goalProgress } from '../../board/goals.js';
import { nameOf, pendingMessages } from '../../board/messages.js';
import { type Agent, agents, type Goal, goals, type Task, type TaskStatus, tasks } from '../../board/records.js';
import { collisionsOf, describeCollision } from '../../board/review/collisions.js';
import { raceOf } from '../../board/review/races.js';
import { readClaims } from '../../board/scheduler/claims.js';
import { dependenciesOf } from '../../board/tasks.js';
import { standingTeams } from '../../board/teams.js';
import type { Project } from '../../project/project.js';
import { type InboxItem, inbox } from '../../runs/inbox.js';
import { runs } from '../../runs/runs.js';
import type { AgentRow, GoalRow, InboxRow, ListedRow, ListOptions, TaskRow } from './types.js';
import { fixedSection, type Section, searchedSection, tableSection } from './window.js';

/** Most pressing first. The queue is in the order of dispatch; the long stretches follow an index. */
const TASK_ORDER: [TaskStatus, string][] = [
  ['in_progress', 'priority, n'],
  ['review', 'priority, n'],
  ['retrying', 'priority, n'],
  ['todo', 'priority, goal_id IS NULL, updated_at DESC, n'],
  ['failed', 'updated_at DESC, n DESC'],
  ['done', 'updated_at DESC, n DESC'],
  ['cancelled', 'updated_at DESC, n DESC'],
];
const RANK = `CASE status ${TASK_ORDER.map(([status], rank) => `WHEN '${status}' THEN ${rank}`).join(' ')} END`;
const OPEN_GOALS_FIRST = "status NOT IN ('active', 'paused'), n DESC";

const MOST_WORDS = 100;

/** Each word must be somewhere in the columns, in any letter case. A column may be a test of its own, with one `?`. */
export function matching(search: string, ...columns: string[]): { where: string; params: string[] } {
  const words = search.split(/\s+/).filter(Boolean);
  if (words.length > MOST_WORDS) throw new OrchError(`A search takes at most ${MOST_WORDS} words.`, { kind: 'usage' });
  if (words.length === 0) return { where: '1', params: [] };
  // SQLite folds only ASCII, so each letter is matched as a class of its two cases.
  const either = (char: string) => ('^]'.includes(char) ? char : `[${char.toLowerCase()}${char.toUpperCase()}]`);
  const anywhere = `(${columns.map((column) => (column.includes('?') ? column : `${column} GLOB ?`)).join(' OR ')})`;
  return {
    where: words.map(() => anywhere).join(' AND '),
    params: words.flatMap((word) => columns.map(() => `*${[...word].map(either).join('')}*`)),
  };
}

export function taskSections(project: Project, { search, grouped, statuses }: ListOptions): Section[] {
  const agent = '+assignee IN (SELECT id FROM agents WHERE name GLOB ?)';
  const found = matching(search, 'title', 'tasks.id', 'status', "doc->>'$.labels'", agent);
  const section = (where: string, params: string[], order: string) =>
    tableSection(project, tasks, {
      where: `${where} AND ${found.where}`,
      params: [...params, ...found.params],
      order,
      row: (task) => taskRow(project, task),
    });
  const wanted = TASK_ORDER.filter(([status]) => statuses?.includes(status) ?? true);
  if (!grouped) return wanted.map(([status, order]) => section('status = ?', [status], order));

  const group = (id: string, title: string, members: Section[]): Section[] => {
    const heading = { ...fixedSection([{ kind: 'heading', id: `group ${id}`, title }]), heading: true };
    return members.some(({ count }) => count > 0) ? [heading, ...members] : [];
  };
  const loose = 'status = ? AND n NOT IN (SELECT n FROM tasks WHERE goal_id IN (SELECT id FROM goals))';
  return [
    ...goals
      .select(project, `ORDER BY ${OPEN_GOALS_FIRST}`)
      .flatMap(({ id, title }) => group(id, title, [section('goal_id = ?', [id], `${RANK}, priority, n`)])),
    ...group(
      'none',
      'No goal',
      TASK_ORDER.map(([status, order]) => section(loose, [status], order)),
    ),
  ];
}

export function taskRow(project: Project, task: Task): TaskRow {
  const { id, title, status, priority, attempts, phase, requested, approved } = task;
  const latest = runs.first(project, 'WHERE task_id = ? ORDER BY n DESC', id);
  const queued = status === 'todo' || status === 'retrying';
  const collisions = collisionsOf(project, task);
  const trouble = status === 'review' ? task.hold : queued || status === 'failed' ? task.last_error : undefined;
  const race = task.race_of ? 'entrant' : raceOf(project, id) ? 'open' : task.race_results && 'over';
  return {
    kind: 'task',
    id,
    title,
    status,
    priority,
    attempts,
    phase,
    requested,
    approved,
    updatedAt: task.updated_at,
    maxAttempts: task.max_attempts,
    agent: task.assignee && nameOf(project, task.assignee),
    runId: latest?.id,
    since: status === 'in_progress' ? latest?.started_at : undefined,
    where: status === 'in_progress' && phase === 'working' ? latest?.where : undefined,
    retryAt: task.retry_at,
    heldBy: (['quota', 'budget'] as const).find((kind) => status === 'retrying' && kind === task.last_error?.kind),
    asking: status !== 'review' && inbox.count(project, "WHERE task_id = ? AND status = 'open'", id) > 0,
    note: [...collisions.map(describeCollision), trouble?.message].filter(Boolean).join('\n') || undefined,
    after: queued ? dependenciesOf(project, task).flatMap((other) => (other.status === 'done' ? [] : other.id)) : [],
    checks: task.review_results?.map(({ passed }) => passed) ?? [],
    lines: task.proof?.lines,
    collides: collisions.length > 0 ? [...new Set(collisions.flatMap(({ files }) => files))] : undefined,
    comments: task.comments?.length,
    takenOver: task.taken_over,
    reviewing: phase === 'checking' && readClaims(project).some(({ taskId, aside }) => aside && taskId === id),
    race,
  };
}

export function goalSections(project: Project, { search }: ListOptions): Section[] {
  const row = ({ id, title, status, assignee }: Goal): GoalRow => ({
    kind: 'goal',
    id,
    title,
    status,
    lead: assignee && nameOf(project, assignee),
    progress: goalProgress(project, id),
  });
  const found = matching(search, 'goals.id', 'title', 'status');
  return [tableSection(project, goals, { ...found, order: OPEN_GOALS_FIRST, row })];
}

export function agentSections(project: Project, { search }: ListOptions): Section[] {
  const teams = standingTeams(project);
  const row = ({ id, name, status, adapter, stats, autonomous = false, current_task }: Agent): AgentRow => ({
    kind: 'agent',
    id,
    status,
    adapter,
    stats,
    autonomous,
    title: name,
    teams: teams
      .filter(({ members }) => members.some(({ agent_id }) => agent_id === id))
      .map((team) => ({ name: team.name, leads: team.lead_agent_id === id })),
    task: current_task && tasks.get(project, current_task)?.title,
    runId: runs.first(project, 'WHERE agent_id = ? ORDER BY n DESC', id)?.id,
    mail: pendingMessages(project, id).length,
  });
  const found = matching(search, 'agents.id', 'name', 'status', "doc->>'$.adapter'");
  return [tableSection(project, agents, { ...found, order: 'n', row })];
}

export function inboxRow(project: Project, item: InboxItem): InboxRow {
  const { id, kind, title, detail, choices, taskId, runId, created_at, data } = item;
  return {
    kind: 'inbox',
    id,
    title,
    detail,
    choices,
    taskId,
    planId: item.planId,
    runId: runId ?? (taskId && runs.first(project, 'WHERE task_id = ? ORDER BY n DESC', taskId)?.id),
    asks: kind,
    at: created_at,
    step: data?.workflow ? String(data.step) : undefined,
    workflow: data?.workflow ? String(data.workflow) : undefined,
  };
}

export function inboxSections(project: Project, { search }: ListOptions): Section[] {
  const { where, params } = matching(search, 'inbox.id', 'kind', "doc->>'$.title'");
  return [
    tableSection(project, inbox, {
      where: `status = 'open' AND ${where}`,
      params,
      order: 'n',
      row: (item) => inboxRow(project, item),
    }),
  ];
}

export function listedSections(json: unknown, { search }: ListOptions): Section[] {
  const rows = (json as { id?: string; name?: string; title?: string }[]).map((item): ListedRow => {
    const id = item.id ?? item.name ?? '';
    return { kind: 'listed', id, title: item.title ?? item.name ?? id, item };
  });
  return [
    searchedSection(rows, search, ({ item }) =>
      Object.values(item as object)
        .filter((value) => typeof value === 'string')
        .join(' '),
    ),
  ];
}
