import { statSync } from 'node:fs';
import { clip, oneLine } from '../../base/text.js';
import { nameOf } from '../../board/messages.js';
import { tasks } from '../../board/records.js';
import { eventsAfter, type FeedEvent, lastSeq } from '../../project/feed.js';
import type { Project } from '../../project/project.js';
import { type LogType, logFile, readLog } from '../../runs/log.js';
import { type Run, runs } from '../../runs/runs.js';
import type { ActivityKind, ActivityRow } from './types.js';
import { mappedSection, type Section, searched } from './window.js';

/** Of each kind, so that a flood of output does not push the errors out. */
const KEPT = 500;
const RECENT_RUNS = 20;
/** The most that one look reads of one log. Older output is in `orch logs`. */
const CATCH_UP_BYTES = 32 * 1024;
const LONGEST_TEXT = 4000;
const LONGEST_TITLE = 300;

const KINDS: Partial<Record<LogType, ActivityKind>> = {
  agent_output: 'text',
  tool_call: 'tools',
  command_run: 'tools',
  file_changed: 'tools',
  error: 'errors',
  check: 'events',
  note: 'events',
};
/** Noise, or told better by the run's own log. */
const LEFT_OUT = ['orchestrator:tick', 'agent:output', 'agent:file_changed', 'task:failed', 'message:delivered'];

/** A row before it is put into words, which most never are. */
type Entry = Pick<ActivityRow, 'id' | 'category' | 'at' | 'who'> & { told: string | FeedEvent };

/** The project's events and its recent runs' output as one list, newest first. It reads only when it is asked. */
export function activityFeed(project: Project): (only: ActivityKind | 'all', search: string) => Section[] {
  const kept: Record<ActivityKind, Entry[]> = { text: [], tools: [], errors: [], events: [] };
  let offsets = new Map<string, number>();
  let seq = 0;
  let count = 0;

  function add(category: ActivityKind, at: string, who: string, told: Entry['told']): void {
    kept[category].push({ id: String(++count).padStart(12, '0'), category, at, who, told });
  }

  function textOf(entry: Entry): string {
    if (typeof entry.told !== 'string') entry.told = clip(sentence(project, entry.told), LONGEST_TEXT);
    return entry.told;
  }

  function rowOf(entry: Entry): ActivityRow {
    const { told, ...facts } = entry;
    const text = textOf(entry);
    return { kind: 'activity', ...facts, text, title: oneLine(clip(text, LONGEST_TITLE)) };
  }

  function readRun({ id, agent_id, title }: Run): [string, number] {
    const size = statSync(logFile(project, id), { throwIfNoEntry: false })?.size ?? 0;
    const from = Math.max(offsets.get(id) ?? 0, size - CATCH_UP_BYTES);
    if (from >= size) return [id, from];
    const { events, end } = readLog(project, id, from);
    const who = agent_id ? nameOf(project, agent_id) : title;
    for (const { type, timestamp, data } of events) {
      const category = KINDS[type];
      if (category && data.trim()) add(category, timestamp, who, clip(data, LONGEST_TEXT));
    }
    return [id, end];
  }

  function catchUp(): void {
    for (const event of eventsAfter(project, Math.max(seq, lastSeq(project) - KEPT))) {
      seq = event.seq;
      if (LEFT_OUT.includes(event.event)) continue;
      const who = typeof event.agentId === 'string' ? nameOf(project, event.agentId) : 'orch';
      add(event.level === 'error' || event.to === 'failed' ? 'errors' : 'events', event.ts, who, event);
    }
    const recent = `SELECT id FROM (SELECT id FROM runs ORDER BY n DESC LIMIT ${RECENT_RUNS})`;
    offsets = new Map(runs.select(project, `WHERE status IN ('running', 'waiting') OR id IN (${recent})`).map(readRun));
    for (const rows of Object.values(kept)) rows.sort(oldestFirst).splice(0, rows.length - KEPT);
  }

  return (only, search) => {
    catchUp();
    const rows = (only === 'all' ? Object.values(kept).flat() : kept[only]).toSorted(oldestFirst).reverse();
    return [
      mappedSection(
        searched(rows, search, (entry) => `${entry.who} ${textOf(entry)}`),
        rowOf,
      ),
    ];
  };
}

const oldestFirst = (a: Entry, b: Entry): number => ((a.at === b.at ? a.id < b.id : a.at < b.at) ? -1 : 1);

const spoken = (status: unknown) => String(status).replace('in_progress', 'running');

/** `task:status_changed` becomes `task todo → done: Title`. Ids give way to names. */
function sentence(project: Project, { event, taskId, title, name, from, to, ...rest }: FeedEvent): string {
  const subject = title ?? name ?? (typeof taskId === 'string' && (tasks.get(project, taskId)?.title ?? taskId));
  const facts = Object.entries(rest).flatMap(([key, value]) => {
    if (key.endsWith('AgentId')) return `${key.replace('AgentId', '')} ${nameOf(project, String(value))}`;
    if (key === 'status' || key === 'kind') return spoken(value);
    return /^(seq|ts|level)$|Id$/.test(key) || value === null ? [] : `${key}=${value}`;
  });
  const what = to ? `${event.split(':')[0]} ${spoken(from)} → ${spoken(to)}` : event.replace(/[:_]/g, ' ');
  return `${what}${subject ? `: ${subject}` : ''}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`;
}
