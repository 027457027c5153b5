import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { OrchError } from '../../base/errors.js';
import { now, parseDuration } from '../../base/time.js';
import { agents, tasks } from '../../board/records.js';
import { RUN_LAST_SEEN } from '../../project/migrations.js';
import type { Project } from '../../project/project.js';
import { type LogEvent, logFile, readLog, tailLog } from '../../runs/log.js';
import { isLive, type Run, runs } from '../../runs/runs.js';
import { type Block, hint, line, span, statusSpan } from '../blocks.js';
import { anywhere, arg, type Context, command, flag, integer, text, toggle } from '../command.js';
import { noteDeadRuns } from './dead-runs.js';
import { eventLabel } from './log-labels.js';

const MOST_RUNS = 20;
const TAIL_OF_ONE = 5000;
const TAIL_OF_EACH = 50;
/** Appending to a log wakes nobody, so following has to look. */
const FOLLOW_POLL_MS = 100;
const CENTURY_MS = 36_500 * 86_400_000;

interface Selection {
  run?: string;
  task?: string;
  agent?: string;
  /** An ISO time, or empty for all time. */
  since: string;
}

interface Section {
  run: Run;
  events: LogEvent[];
  /** Where the events shown start and end in the log's file. */
  start: number;
  end: number;
}

/** The newest runs that match, oldest first. */
function select(project: Project, { run, task, agent, since }: Selection, most: number): Run[] {
  noteDeadRuns(project);
  const wanted = Object.entries({ id: run, task_id: task, agent_id: agent }).filter(([, value]) => value);
  const clause = wanted.map(([column]) => ` AND ${column} = ?`).join('');
  const from = run ? '' : since;
  const recent = `n IN (SELECT n FROM runs WHERE status IN ('running', 'waiting')
    UNION ALL SELECT n FROM runs WHERE ${RUN_LAST_SEEN} >= ?)`;
  return runs
    .select(
      project,
      `WHERE ${from ? recent : '1'}${clause} ORDER BY started_at DESC, n DESC LIMIT ?`,
      ...(from ? [from] : []),
      ...wanted.map(([, value]) => value ?? null),
      most,
    )
    .reverse();
}

function sectionOf(project: Project, run: Run, count: number, since: string): Section {
  const { events, start, end } = tailLog(project, run.id, count);
  const recent = events.filter(({ timestamp }) => timestamp >= since);
  return { run, events: recent, start: recent.length < events.length ? 0 : start, end };
}

const matches = (run: Run, { run: id, task, agent }: Selection): boolean =>
  (!id || run.id === id) && (!task || run.task_id === task) && (!agent || run.agent_id === agent);

/** With no run live: whether none can follow unless a person steps in. */
function isOver(project: Project, { run, task }: Selection): boolean {
  if (run || !task) return run !== undefined;
  return !['todo', 'in_progress', 'retrying'].includes(tasks.get(project, task)?.status ?? '');
}

async function follow(ctx: Context, selection: Selection, shown: Section[]): Promise<void> {
  const project = ctx.project();
  const { signal } = ctx;
  const offsets = new Map(shown.map(({ run, end }) => [run.id, end]));
  let last: string | undefined;
  const print = (run: Run, events: LogEvent[]) => {
    for (const event of events) {
      ctx.stream({ ...event, runId: run.id }, [...(run.id === last ? [] : [runLine(run)]), eventLine(event)]);
      last = run.id;
    }
  };
  for (const { run, events } of shown) print(run, events);

  let live = shown.map(({ run }) => run).filter(isLive);
  let lookedAt = now();
  for (let over = false; !over && !signal.aborted;) {
    // A run may start and end between two looks, and is stamped a moment before it is stored.
    const since = new Date(Date.parse(lookedAt) - 1000).toISOString();
    lookedAt = now();
    // Asked before reading, so that the last events of a run are read after it has ended.
    const idle = isOver(project, selection);
    const current = runs
      .select(project, "WHERE status IN ('running', 'waiting') OR started_at >= ?", since)
      .filter((run) => matches(run, selection));
    const reading = [...live, ...current];
    live = current.filter(isLive);
    over = idle && live.length === 0;
    for (const run of reading) {
      for (let from = offsets.get(run.id) ?? 0, moved = true; moved;) {
        const { events, end } = readLog(project, run.id, from);
        print(run, events);
        moved = end > from;
        from = end;
        offsets.set(run.id, end);
      }
    }
    if (!over) await sleep(FOLLOW_POLL_MS);
  }
}

function eventLine({ timestamp, type, data, step }: LogEvent): Block {
  const [label, tone] = eventLabel(type);
  const time = new Date(timestamp).toTimeString().slice(0, 8);
  return line([
    span(`${time} `, 'muted'),
    span(label.padEnd(8), tone),
    span(step ? `${step}: ` : '', 'strong'),
    span(data.trimEnd().replaceAll('\n', `\n${' '.repeat(17)}`)),
  ]);
}

function runLine({ id, status, title, attempt }: Run): Block {
  return line([
    span(`${id} `, 'strong'),
    statusSpan(status),
    span(` ${title}${attempt ? `, attempt ${attempt}` : ''}`),
  ]);
}

export const commands = [
  command({
    path: 'logs',
    summary: 'Show what agents and checks did',
    details: `With nothing named, shows the latest run. A filter shows up to ${MOST_RUNS} runs.\nWith --json, one run prints its events, a filter prints the runs, and --follow prints an event a line.`,
    examples: ['orch logs --task tsk_9bQ2mLx --follow', 'orch logs --since 5m'],
    input: z.object({
      runId: arg(text().optional(), 'A run, or a task id for its runs', { complete: 'run' }),
      agent: flag(text().optional(), "This agent's runs", { complete: 'agent' }),
      task: flag(text().optional(), "This task's runs", { complete: 'task' }),
      since: flag(text().optional(), 'Only this far back: 30s, 5m, 2h or 1d', { value: 'time' }),
      follow: flag(toggle(), 'Keep printing, until the run or task ends or you press Ctrl+C', { short: 'f' }),
      tail: flag(
        integer(1, 1_000_000).optional(),
        `The last events of each run; ${TAIL_OF_ONE} of one run, ${TAIL_OF_EACH} of each of several`,
        { short: 'n' },
      ),
    }),
    async run(input, ctx) {
      if (input.follow && ctx.surface !== 'cli') {
        throw new OrchError('--follow needs a terminal of its own.', { kind: 'usage', fix: 'Leave it out.' });
      }
      const project = ctx.project();
      const [runId, task] = input.runId?.startsWith('tsk_') ? [undefined, input.runId] : [input.runId, input.task];
      const selection: Selection = {
        run: runId && runs.need(project, runId).id,
        task: task && tasks.need(project, task).id,
        agent: input.agent && agents.need(project, input.agent).id,
        since: input.since ? now(-Math.min(parseDuration(input.since), CENTURY_MS)) : '',
      };
      const filtered = !runId && Boolean(task || input.agent || input.since);
      const found = select(project, selection, filtered || input.follow ? MOST_RUNS : 1);
      const count = input.tail ?? (found.length > 1 || input.follow ? TAIL_OF_EACH : TAIL_OF_ONE);
      const sections = found.map((run) => sectionOf(project, run, count, selection.since));
      if (input.follow) {
        const old = ({ run }: Section) => !filtered && !runId && !isLive(run);
        await follow(
          ctx,
          selection,
          sections.map((section) => (old(section) ? { ...section, events: [] } : section)),
        );
        return undefined;
      }
      for (const { run } of input.tail ? [] : sections.filter(({ start }) => start > 0)) {
        ctx.progress(
          `Showing the last ${count} events of ${run.id}. Raise --tail, or read ${logFile(project, run.id)}`,
        );
      }
      return { filtered, sections };
    },
    show(data) {
      if (data?.sections.length === 0)
        return [hint('No run matches. `orch run --all` starts the tasks that are ready.')];
      return data?.sections.flatMap(({ run, events }) => [runLine(run), ...events.map(eventLine)]) ?? [];
    },
    json: (data) => (data?.filtered ? data.sections.map(({ run }) => run) : data && (data.sections[0]?.events ?? [])),
    quiet: (data) => data?.sections.map(({ run }) => run.id) ?? [],
  }),
].map(anywhere);
