import { posix } from 'node:path';
import * as z from 'zod';
import { firstLines, plural } from '../../base/text.js';
import { localTime } from '../../base/time.js';
import { admit, readBoard } from '../../board/admission.js';
import { agents, goals, TASK_STATUSES, type Task, tasks } from '../../board/records.js';
import { collisionNote, collisionsOf, describeCollision } from '../../board/review/collisions.js';
import { placeOf } from '../../board/review/comments.js';
import { raceOf } from '../../board/review/races.js';
import { dependenciesOf, dependentsOf, isOpen } from '../../board/tasks.js';
import type { SqlValue } from '../../project/database.js';
import type { Project } from '../../project/project.js';
import { runs } from '../../runs/runs.js';
import type { FileChange } from '../../workspace/types.js';
import { type Block, fields, heading, hint, line, type Span, span, statusSpan, table, warning } from '../blocks.js';
import { arg, command, flag, integer, text, toggle } from '../command.js';
import { taskArg } from './task-write.js';

/** The stored status, unless it would hide that a person or a race has the task. */
function standingOf(project: Project, task: Task): Span {
  if (task.taken_over) return span('taken over', 'warn');
  return isOpen(task) && task.status !== 'review' && raceOf(project, task.id)
    ? span('racing', 'accent')
    : statusSpan(task.status);
}

export const commands = [
  command({
    path: 'task list',
    summary: 'List tasks, oldest first',
    agents: true,
    input: z.object({
      status: flag(z.array(z.enum(TASK_STATUSES)).min(1).optional(), 'Only those in these states', { value: 'status' }),
      assignee: flag(text().optional(), "Only this agent's", { complete: 'agent' }),
      goalId: flag(text().optional(), "Only this goal's", { complete: 'goal' }),
      limit: flag(integer(1).optional(), 'Only the newest so many'),
    }),
    run({ status, assignee, goalId, limit = -1 }, ctx) {
      const project = ctx.project();
      const filters = Object.entries({
        'status IN (SELECT value FROM json_each(?))': status && JSON.stringify(status),
        'assignee = ?': assignee && agents.need(project, assignee).id,
        'goal_id = ?': goalId && goals.need(project, goalId).id,
      }).filter(([, value]) => value);
      const where = ['1', ...filters.map(([clause]) => clause)].join(' AND ');
      const values = filters.map(([, value]) => value as SqlValue);
      return tasks.select(project, `WHERE ${where} ORDER BY n DESC LIMIT ?`, ...values, limit).reverse();
    },
    show(found, ctx) {
      const names = new Map(agents.select(ctx.project()).map(({ id, name }) => [id, name]));
      const rows = found.map((task) => [
        task.id,
        standingOf(ctx.project(), task),
        `P${task.priority}`,
        [span(task.race_of ? 'race: ' : '', 'muted'), span(task.title)],
        task.assignee && (names.get(task.assignee) ?? task.assignee),
      ]);
      return [
        table(['Id', 'Status', 'Pri', 'Title', 'Agent'], rows, 'No tasks. Add one with `orch task add <title>`.'),
        ...found.flatMap((task) =>
          collisionsOf(ctx.project(), task).map((one) => warning(`${task.id}: ${describeCollision(one)}`)),
        ),
      ];
    },
  }),
  command({
    path: 'task show',
    summary: 'Show a task, its checks and its attempts',
    agents: true,
    input: z.object({ id: taskArg() }),
    run: ({ id }, ctx) => tasks.need(ctx.project(), id),
    show: (task, ctx) => describeTask(ctx.project(), task),
  }),
  command({
    path: 'task diff',
    summary: 'Show what a task changes',
    details: 'It works while the agent runs, in review, after a failure and after landing.',
    agents: true,
    input: z.object({
      id: taskArg(),
      file: arg(text().optional(), "Only this file, from the project's folder"),
      stat: flag(toggle(), 'Only the files and their line counts'),
      lines: flag(integer(1).optional(), "Only the diff's first so many lines"),
      saved: flag(toggle(), "As of the work's last snapshot, without what has changed in its workspace since"),
    }),
    async run({ id, file, stat, lines, saved }, ctx) {
      const task = tasks.need(ctx.project(), id);
      const { diffOf, partOf } = await import('../../board/review/work.js');
      const { signal } = ctx;
      // One line more tells whether there is more.
      const start = lines && file === undefined ? lines + 1 : undefined;
      const whole = await diffOf(ctx.project(), task, { saved, signal, lines: start }).finally(() =>
        signal.throwIfAborted(),
      );
      const only = file === undefined ? undefined : partOf(whole.parts, task, posix.normalize(file));
      const files = whole.files.filter(({ path }) => !only || path === only.path);
      if (stat || !whole.patch) return { id: task.id, files, ...(!stat && { patch: '', truncated: false }) };
      const { diffBlock } = await import('../review/diff-view.js');
      const all = only?.patch ?? whole.patch;
      const patch = lines ? firstLines(all, lines) : all;
      const cut = lines && patch !== all ? { lines, files } : undefined;
      const view = () => diffBlock(only ? [only] : whole.parts, ctx.interactive, task.comments, cut);
      return { id: task.id, files, patch, truncated: whole.truncated, more: cut && true, view };
    },
    show: ({ id, files, view, truncated }, ctx) => [
      // Each file has a heading of its own, so a small pane needs no table for one file.
      ...(view && ctx.interactive && files.length === 1 ? [] : [filesTable(id, files), ...(view ? [line('')] : [])]),
      ...(view ? [view()] : []),
      ...(truncated
        ? [hint('The diff is too long to show whole. `orch task show` names the branch that has it.')]
        : []),
    ],
    json: ({ view, ...data }) => data,
    quiet: ({ files }) => files.map(({ path }) => path),
  }),
];

const filesTable = (id: string, files: FileChange[]): Block =>
  table(
    ['File', 'Change', 'Lines'],
    files.map(({ path, status, added, removed }) => [
      path,
      status,
      [span(`+${added}`, 'good'), span(` -${removed}`, 'bad')],
    ]),
    `orch holds no changes for ${id}.`,
  );

function describeTask(project: Project, task: Task): Block[] {
  const { id, status, proof, review_results: checks = [], agent_review: review } = task;
  const links = (linked: Task[]) => linked.map((other) => `${other.id} ${other.status}: ${other.title}`).join('\n');
  const section = (title: string, body?: string) => (body ? [heading(title), line(body)] : []);
  const admission = status === 'todo' || status === 'retrying' ? admit(readBoard(project), task) : undefined;
  const attempts = runs.select(project, 'WHERE task_id = ? ORDER BY n', id);
  const failed = checks.find(({ passed }) => !passed);
  return [
    line([span(`${id}  `, 'muted'), span(task.title, 'strong')]),
    fields([
      ['Status', [standingOf(project, task), span(task.phase ? `, ${task.phase}` : '')]],
      ['Held', task.hold?.message],
      ['Radar', collisionNote(project, task)],
      ['Waiting', admission && 'reason' in admission ? admission.reason : undefined],
      ['Priority', task.priority],
      ['Agent', task.assignee && (agents.get(project, task.assignee)?.name ?? task.assignee)],
      ['Goal', task.goalId && `${task.goalId} ${goals.get(project, task.goalId)?.title ?? ''}`],
      ['Part of', task.parent_id],
      ['Races for', task.race_of],
      ['Depends on', links(dependenciesOf(project, task))],
      ['Needed by', links(dependentsOf(project, id))],
      ['Labels', task.labels.join(', ')],
      ['Scope', task.scope?.join(', ')],
      ['Criteria', task.review_criteria?.join(', ')],
      ['Report only', task.report_only ? 'yes' : undefined],
      ['Attempts', `${task.attempts} of ${task.max_attempts}`],
      ['Attachments', task.attachments?.join(', ')],
      ['MCP servers', task.mcp_servers?.map(({ name }) => name).join(', ')],
      ['Mode', task.work?.mode ?? task.workspace_mode],
      ['Workspace', task.workspace],
      ['Branch', status === 'done' ? undefined : (task.work?.branch ?? proof?.branch)],
      [
        'Landed',
        status === 'done' && task.landing?.base ? `${task.landing.to.slice(0, 10)} on ${task.landing.base}` : '',
      ],
      ['Pull request', proof?.pr_url],
      ['Changed', proof?.files_changed.length ? plural(proof.files_changed.length, 'file') : undefined],
      ['Checks', checks.map(({ criterion, passed }) => `${criterion} ${passed ? 'passed' : 'failed'}`).join(', ')],
      ['Review by', task.review_by && (agents.get(project, task.review_by)?.name ?? task.review_by)],
      ['Feedback', task.feedback],
      ['Corrections', task.corrections?.join('\n')],
      ['Unsent', task.comments?.map((comment) => `${placeOf(comment)} ${comment.text}`).join('\n')],
      ['Last error', task.last_error?.message],
      ['Added', localTime(task.created_at)],
    ]),
    ...section('Description', task.description),
    ...section("Agent's summary", proof?.agent_summary),
    ...section(`Review by ${review?.by}`, review?.by && review.text),
    ...section(`Output of ${failed?.criterion}`, failed?.output),
    ...(attempts.length > 0
      ? [
          heading('Runs'),
          table(
            ['Id', 'Status', 'Started', 'Note'],
            attempts.map((run) => [
              run.id,
              statusSpan(run.status),
              localTime(run.started_at),
              run.error ?? run.progress,
            ]),
          ),
        ]
      : []),
  ];
}
