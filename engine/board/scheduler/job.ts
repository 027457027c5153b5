import { tmpdir } from 'node:os';
import { describeError } from '../../base/errors.js';
import { lackOfSpace } from '../../base/space.js';
import type { Project } from '../../project/project.js';
import { tracker } from '../../runs/children.js';
import { appendLog, type LogType } from '../../runs/log.js';
import { snapshot } from '../../workspace/index.js';
import type { Snapshot, Workspace } from '../../workspace/types.js';
import { type Task, tasks } from '../records.js';
import type { Claim } from './claims.js';

/** Why a job is ended early: its scheduler stops, a person took the task back, an answer is overdue, or there is news. */
export type StopReason = 'stopped' | 'withdrawn' | 'parked' | 'interrupted';

/** The work that this process does under one claim. */
export interface Job {
  project: Project;
  claim: Claim;
  signal: AbortSignal;
  stop(reason: StopReason): void;
  /** Kept here as well as on the task, which may be deleted at any time. */
  work?: Workspace;
}

export function newJob(project: Project, claim: Claim): Job {
  const controller = new AbortController();
  const work = tasks.get(project, claim.taskId)?.work;
  return { project, claim, work, signal: controller.signal, stop: (reason) => controller.abort(reason) };
}

/** The task as it is now, unless a person has cancelled, rejected or deleted it. */
export function ownedTask({ project, claim }: Job): Task | undefined {
  const task = tasks.get(project, claim.taskId);
  return task?.status === claim.status ? task : undefined;
}

/** Why the agent at work under this job is to stop, if it is. */
export function interruptionOf(job: Job) {
  const { stage, runId } = job.claim;
  const asked = stage === 'agent' ? ownedTask(job)?.interrupt : undefined;
  return asked && asked.run_id === runId ? asked.why : undefined;
}

/** Stores facts about the work, whatever has become of the task. */
export function remember({ project, claim }: Job, change: Partial<Task> | ((task: Task) => Partial<Task>)): void {
  project.write(() => tasks.get(project, claim.taskId) && tasks.patch(project, claim.taskId, change));
}

export function log({ project, claim }: Job, type: LogType, text: string): void {
  if (claim.runId) appendLog(project, claim.runId, type, text);
}

/** Ties the children that workspace operations start to this job. */
export const control = ({ project, claim, signal }: Job) => ({
  signal,
  track: tracker(project, { runId: claim.runId }),
});

/** Commits what is in the workspace, and notes on the task where it is. */
export async function saveWork(job: Job, work: Workspace): Promise<Snapshot> {
  const saved = await snapshot(job.project, work);
  const files_changed = saved.files.map(({ path }) => path);
  const total = (side: 'added' | 'removed') => saved.files.reduce((sum, file) => sum + file[side], 0);
  const lines = files_changed.length > 0 ? { added: total('added'), removed: total('removed') } : undefined;
  remember(job, ({ proof }) => ({ proof: { ...proof, branch: work.branch, files_changed, lines } }));
  return saved;
}

/** An error if a full disk explains the failure of an agent or a check, which then says nothing about the work. */
export const fullDisk = ({ project }: Job, output: string) =>
  lackOfSpace(output, [project.dataDir, project.dir, tmpdir()]);

/** Reports a fault that does not change what becomes of the task. */
export function report(job: Job, context: string, error: unknown): void {
  const { taskId } = job.claim;
  job.project.emit('orchestrator:error', { taskId, error: describeError(error), context, fatal: false }, 'error');
}
