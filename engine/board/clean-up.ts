import { existsSync } from 'node:fs';
import { describeError } from '../base/errors.js';
import { newId } from '../base/ids.js';
import { listSome, plural } from '../base/text.js';
import { now } from '../base/time.js';
import type { Project } from '../project/project.js';
import { workspaceId } from '../project/siblings.js';
import { type JournalEntry, markUndone, notUndone, recordUndo } from '../runs/undo.js';
import { discardWorkspace, dropShelved, restoreWorkspace } from '../workspace/discard.js';
import { dropRefsAside, keptRefs, putRefsBack, type Refs, setRefsAside } from '../workspace/kept-refs.js';
import { type Task, tasks } from './records.js';
import { putClaim, readClaims, releaseClaim } from './scheduler/claims.js';
import { isOpen } from './tasks.js';

// A clean-up only sets things aside, and can be undone. A later one lets go of what has lain aside for long enough.

export const ASIDE_MS = 7 * 86_400_000;

/** What a clean-up does about one task. */
export interface Sweep {
  id: string;
  title: string;
  why: 'landed' | 'expired';
  /** Its folder, which goes with its branch. */
  workspace?: string;
  refs: Refs;
}

/** What the journal keeps. `lapsed` are the entries that could not be undone without these refs. */
export interface CleanUp {
  batch: string;
  swept: Sweep[];
  lapsed: string[];
}

type AboutTask = JournalEntry<{ task?: Task; taskId?: string }>;

const taskIdOf = ({ data }: AboutTask) => data.task?.id ?? data.taskId;

const deletions = (project: Project) =>
  ([...notUndone(project)] as AboutTask[]).filter(({ kind }) => kind === 'task:delete');

/** What may go: the workspace of a task that has landed, and what has been over for `olderThanMs`. */
export async function findSweeps(project: Project, olderThanMs: number): Promise<Sweep[]> {
  const cutoff = now(-olderThanMs);
  const claimed = readClaims(project).map(({ taskId }) => taskId);
  const deleted = deletions(project).flatMap(({ data: { task }, created_at }) =>
    task && !tasks.get(project, task.id) ? { ...task, updated_at: created_at } : [],
  );
  const over = tasks.select(project, "WHERE status IN ('done', 'failed', 'cancelled') ORDER BY n");
  const candidates = [...over, ...deleted].filter(({ id, work }) => work && !claimed.includes(id));
  const kept = candidates.length > 0 ? await keptRefs(project) : undefined;
  return candidates.flatMap((task): Sweep | [] => {
    const { id, title, status, work, updated_at } = task;
    const gone = deleted.includes(task);
    const expired = updated_at <= cutoff;
    const workspace = work?.branch && existsSync(work.path) && (expired || status === 'done') ? work.path : undefined;
    // A failed or cancelled task keeps its ref, to be retried from. Shared work is nowhere but in its refs.
    const spent = expired && !workspace && (gone || (status === 'done' && work?.branch));
    const refs = (spent && kept?.get(workspaceId(project, id))) || {};
    if (!workspace && Object.keys(refs).length === 0) return [];
    return { id, title, why: status === 'done' && !gone ? 'landed' : 'expired', workspace, refs };
  });
}

/** The task's record, which for a deleted one is in the journal. */
const recordOf = (project: Project, id: string): Task | undefined =>
  tasks.get(project, id) ?? deletions(project).find((entry) => taskIdOf(entry) === id)?.data.task;

/** Gives what it did, and why it left anything. */
export async function cleanUp(project: Project, owner: string, sweeps: Sweep[]) {
  const swept: Sweep[] = [];
  const left: string[] = [];
  for (const sweep of sweeps) {
    const fault = sweep.workspace && (await shelve(project, owner, sweep.id).catch(describeError));
    if (fault) left.push(`${sweep.workspace} stays: ${fault}`);
    else swept.push(sweep);
  }
  if (swept.length === 0) return { swept, left };
  const batch = newId('gc');
  project.write(() => {
    const bare = new Set(swept.filter(({ workspace }) => !workspace).map(({ id }) => id));
    const lapsed = ([...notUndone(project)] as AboutTask[]).filter((entry) => bare.has(taskIdOf(entry) ?? ''));
    for (const { id } of lapsed) markUndone(project, id);
    const data: CleanUp = { batch, swept, lapsed: lapsed.map(({ id }) => id) };
    recordUndo(project, 'gc', `cleaned up after ${plural(swept.length, 'task')}`, data);
  });
  await setRefsAside(project, batch, refsOf(swept));
  return { swept, left };
}

/** Holds a claim meanwhile, so that no scheduler opens the workspace for a task that has just been retried. */
async function shelve(project: Project, owner: string, taskId: string): Promise<string | undefined> {
  const work = project.write(() => {
    const task = tasks.get(project, taskId);
    if ((task && isOpen(task)) || readClaims(project).some((claim) => claim.taskId === taskId)) return undefined;
    putClaim(project, { taskId, owner, status: 'in_progress', stage: 'agent' });
    return recordOf(project, taskId)?.work;
  });
  if (!work) return 'its task is in use again.';
  try {
    const { nested } = await discardWorkspace(project, work, { shelve: true });
    if (nested.length > 0) return `it holds other repositories: ${listSome(nested)}.`;
    if (tasks.get(project, taskId)) tasks.patch(project, taskId, { workspace: undefined });
    return undefined;
  } finally {
    releaseClaim(project, taskId);
  }
}

const refsOf = (swept: Sweep[]): Refs => Object.assign({}, ...swept.map(({ refs }) => refs));

/** The part of undoing a clean-up that lies outside the database. */
export async function bringBack(project: Project, { batch, swept }: CleanUp): Promise<void> {
  await putRefsBack(project, batch, refsOf(swept));
  for (const { id, workspace } of swept) {
    const task = workspace ? tasks.get(project, id) : undefined;
    // An open task gets its workspace back when it next starts.
    if (!task?.work || isOpen(task)) continue;
    await restoreWorkspace(project, task.work);
    if (existsSync(task.work.path)) tasks.patch(project, id, { workspace });
  }
}

/** The clean-ups that can still be undone and are at least `ageMs` old. */
export const cleanUpsAside = (project: Project, ageMs: number) =>
  [...notUndone(project)].filter(
    ({ kind, created_at }) => kind === 'gc' && created_at <= now(-ageMs),
  ) as JournalEntry<CleanUp>[];

/** Lets go of what a clean-up set aside. It cannot be undone after that. */
export async function purge(project: Project, { id: entryId, data: { batch, swept } }: JournalEntry<CleanUp>) {
  markUndone(project, entryId);
  await dropRefsAside(project, batch, refsOf(swept));
  const awaited = new Set(deletions(project).map(taskIdOf));
  for (const { id } of swept) {
    const task = tasks.get(project, id);
    if (!awaited.has(id) && !(task && isOpen(task))) await dropShelved(project, workspaceId(project, id));
  }
}
