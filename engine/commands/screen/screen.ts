import { describeError } from '../../base/errors.js';
import { maskJson } from '../../base/mask.js';
import { isAlive } from '../../base/process.js';
import { printable } from '../../base/text.js';
import { agents, goals, tasks } from '../../board/records.js';
import { reviewBacklog } from '../../board/review/refusals.js';
import { schedulerState } from '../../board/scheduler/lease.js';
import { GLOBAL_SETTINGS, type GlobalSettings, readGlobalSettings } from '../../project/global-settings.js';
import type { Project } from '../../project/project.js';
import { capsOf } from '../../runs/budget.js';
import { inbox } from '../../runs/inbox.js';
import { dayOf, readAccount, UNITS } from '../../runs/ledger.js';
import { livePauses } from '../../runs/quota.js';
import { runs, totalSpend } from '../../runs/runs.js';
import { lastUndoable } from '../../runs/undo.js';
import { activityFeed } from './activity.js';
import { readDetail } from './detail.js';
import { agentSections, goalSections, inboxSections, listedSections, taskSections } from './lists.js';
import type { Query, Screen, StoredList, Summary } from './types.js';
import { keepingWindow, type Section, windowOf } from './window.js';

const DEFAULT_PREFERENCES: GlobalSettings = {
  activity_filter: GLOBAL_SETTINGS.activity_filter.choices[0],
  palette: GLOBAL_SETTINGS.palette.choices[0],
};

const QUEUED = "WHERE status IN ('todo', 'retrying')";

// Loaded with the first list that needs it, never before the first frame.
const workflows = () => import('./workflows.js');
const mcp = () => import('./mcp.js');
const plans = () => import('./plans.js');

/**
 * The dashboard's read model. Each read gives one window of one list, so its cost follows what is
 * visible, and every string in it is masked and printable.
 */
export function screenReader(
  project: Project,
  jsonOf: (argv: string[]) => Promise<unknown>,
): (query: Query) => Promise<Screen> {
  const activity = activityFeed(project);
  let shown: Query['list'] | undefined;
  let stored: { key: string; sections: Section[] } | undefined;
  /** For a list that only a commit can change. */
  function untilCommit(query: Query, read: (project: Project, query: Query) => Section[]): Section[] {
    const key = JSON.stringify([project.db.version, query.list, query.search, query.grouped, query.statuses]);
    if (stored?.key !== key) stored = { key, sections: read(project, query).map(keepingWindow) };
    return stored.sections;
  }
  return async (query) => {
    const arrived = query.list !== shown;
    shown = query.list;
    const summary = summarise(project);
    const lists: Record<StoredList, () => Section[] | Promise<Section[]>> = {
      goals: () => untilCommit(query, goalSections),
      tasks: () => untilCommit(query, taskSections),
      agents: () => agentSections(project, query),
      inbox: () => untilCommit(query, inboxSections),
      activity: () => activity(summary.preferences.activity_filter, query.search),
      given: () => listedSections(query.items ?? [], query),
      workflows: async () => (await workflows()).workflowSections(project, query),
      history: async () => (await workflows()).historySections(project, query),
      steps: async () => (await workflows()).stepSections(project, query),
      servers: async () => (await mcp()).serverSections(project, query, arrived),
      reports: async () => (await mcp()).reportSections(project, query),
      plans: async () => (await plans()).planSections(project, query),
      draft: async () => (await plans()).draftSections(project, query),
      review: async () => (await import('./review.js')).reviewSections(project, query, arrived),
      knowledge: async () => (await plans()).knowledgeSections(project, query),
    };
    const sections = query.list.startsWith('/')
      ? listedSections(await jsonOf(query.list.slice(1).split(' ')), query)
      : await lists[query.list as StoredList]();
    const window = windowOf(sections, query);
    const selected = window.rows[window.cursor.index - window.cursor.top];
    const detail = selected && query.detail && (await readDetail(project, selected, query.detail));
    const safe = (key: string, value: unknown) => maskJson(key, typeof value === 'string' ? printable(value) : value);
    return JSON.parse(JSON.stringify({ summary, list: query.list, ...window, detail }, safe));
  };
}

function todaysBudget(project: Project): Summary['budget'] {
  const account = readAccount(project, `day:${dayOf()}`);
  const caps = capsOf(project, account);
  const unit = UNITS.find((one) => caps[one] > 0);
  return unit && { unit, spent: account[unit], cap: caps[unit], unpriced: account.tokens > 0 && !account.usd };
}

function summarise(project: Project): Summary {
  let problem: string | undefined;
  // A broken settings file must not close the dashboard, from which it can be put right.
  const orElse = <T>(read: () => T, fallback: T): T => {
    try {
      return read();
    } catch (error) {
      problem = describeError(error);
      return fallback;
    }
  };
  const { running, watching, paused } = schedulerState(project);
  const { tokens, cost_usd: cost } = totalSpend(project);
  const planning = project.db
    .all<{ owner: string }>("SELECT doc->'$.owner' AS owner FROM plans WHERE status = 'planning' AND owner IS NOT NULL")
    .filter(({ owner }) => isAlive(JSON.parse(owner)));
  const others = planning.length + runs.count(project, "WHERE status = 'running' AND +kind != 'task'");
  const staff = agents.count(project);
  return {
    project: orElse(() => project.name, project.root),
    preferences: orElse(readGlobalSettings, DEFAULT_PREFERENCES),
    mode: paused ? 'paused' : watching ? 'watching' : running || others > 0 ? 'running' : 'idle',
    running: others + runs.count(project, "WHERE status IN ('running', 'waiting') AND +kind = 'task'"),
    queued: tasks.count(project, QUEUED) - tasks.count(project, `${QUEUED} AND doc->>'$.taken_over'`),
    inbox: inbox.count(project, "WHERE status = 'open'"),
    backlog: orElse(() => reviewBacklog(project), undefined),
    agents: staff,
    blank: staff === 0 && !tasks.first(project, '') && !goals.first(project, ''),
    tokens: tokens.total,
    cost,
    budget: orElse(() => todaysBudget(project), undefined),
    paused: livePauses(project).map(({ provider, until }) => ({ provider, until })),
    undo: lastUndoable(project)?.kind,
    problem,
  };
}
