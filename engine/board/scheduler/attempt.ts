import { type Ending, type Failure, needsPerson } from '../../agents/contract.js';
import { providerOf } from '../../agents/limits.js';
import { describeError, OrchError } from '../../base/errors.js';
import { mask } from '../../base/mask.js';
import { clip } from '../../base/text.js';
import type { Project } from '../../project/project.js';
import { workspaceId } from '../../project/siblings.js';
import { overrunSentence } from '../../runs/budget.js';
import { endStrays } from '../../runs/children.js';
import { closeItems } from '../../runs/inbox.js';
import { pauseOf, pauseProvider } from '../../runs/quota.js';
import { type Run, runs, startRun } from '../../runs/runs.js';
import { openWorkspace } from '../../workspace/index.js';
import { interruptedRun, workspaceMode } from '../admission.js';
import { runsOn, withQuota } from '../fallback.js';
import { type Agent, agents, type Task } from '../records.js';
import { moveTask } from '../tasks.js';
import { type Claim, putClaim } from './claims.js';
import { converse } from './conversation.js';
import { block, fail, freeAgent, postpone, recorded } from './endings.js';
import { passGate } from './gate.js';
import { control, fullDisk, interruptionOf, type Job, log, remember, report, saveWork } from './job.js';
import { prewarm } from './prewarm.js';

export interface Attempt {
  claim: Claim;
  task: Task;
  agent: Agent;
  run: Run;
  /** The task's assignee before the scheduler chose one. */
  assignee?: string;
}

const SUMMARY_LENGTH = 2000;
const INTERRUPTIONS = {
  correction: 'Stopped, to go on with your correction.',
  takeover: 'Stopped, for you to take over.',
  collision: 'Stopped, to go on with a warning of a conflict.',
};

/** Gives an admitted task to its agent. Call it in the transaction that admitted the task. */
export function beginAttempt(project: Project, owner: string, waiting: Task, agent: Agent): Attempt {
  const [taskId, agentId, attempts] = [waiting.id, agent.id, waiting.attempts + 1];
  const run = startRun(project, {
    kind: 'task',
    title: waiting.title,
    task_id: taskId,
    agent_id: agentId,
    attempt: attempts,
    model: agent.config.model,
    provider: providerOf(runsOn(agent)),
    retry_of: interruptedRun(project, waiting),
  });
  const task = moveTask(project, waiting, 'in_progress', {
    assignee: agentId,
    attempts,
    run_id: run.id,
    phase: 'preparing',
    requested: undefined,
    retry_at: undefined,
  });
  agents.patch(project, agentId, { status: 'running', current_task: taskId });
  project.emit('agent:started', { agentId, runId: run.id, taskId });
  const claim = putClaim(project, { taskId, owner, status: 'in_progress', stage: 'agent', runId: run.id, agentId });
  return { claim, task, agent, run, assignee: waiting.assignee };
}

/** One attempt: prepare the workspace, let the agent work, and take what it finished to the gate. */
export async function runAttempt(job: Job, { task, agent, run, assignee }: Attempt): Promise<void> {
  const { project } = job;
  let ending: Ending = { kind: 'cancelled' };
  try {
    const unmet = await unmetRequirement(job, agent);
    if (unmet) return block(job, { kind: 'adapter', ...unmet, agentId: agent.id }, { assignee });
    const wanted = {
      id: workspaceId(project, task.id),
      title: task.title,
      mode: workspaceMode(project, task, agent),
      previous: task.work,
    };
    const { workspace, conflicts } = await openWorkspace(project, wanted, control(job));
    job.work = workspace;
    remember(job, { work: workspace, workspace: workspace.path });
    if (workspace.mode !== 'shared') prewarm(project, job.claim.owner);
    if (!job.signal.aborted) ending = await converse(job, { task, agent, run, workspace, conflicts });
  } catch (error) {
    if (!job.signal.aborted) {
      const { kind, message: reason, fix } = error instanceof OrchError ? error : new OrchError(describeError(error));
      const mode = kind === 'workspace' && !job.work ? workspaceMode(project, task, agent) : undefined;
      return block(job, { kind, reason, fix, mode }, { assignee });
    }
  }
  await endAttempt(job, ending, assignee);
}

/** Why one of the collections that the agent requires does not pass. */
async function unmetRequirement({ project, claim, signal }: Job, { config: { requires } }: Agent) {
  if (!requires?.length) return undefined;
  const { firstUnmet } = await import('../../mcp/collection/prove.js');
  return firstUnmet(project, requires, { cwd: project.root, parentId: claim.runId, signal });
}

/** Acts on how the agent ended. Whatever it left in the workspace is committed first. */
export async function endAttempt(job: Job, ending: Ending, assignee?: string): Promise<void> {
  const { project, claim, signal } = job;
  const { taskId, runId, agentId } = claim;
  const parked = ending.kind === 'cancelled' && signal.reason === 'parked';
  if (runId) await endStrays(project, runId);
  if (runId && !parked) closeItems(project, { runId });
  project.emit('agent:completed', { agentId, runId, taskId, success: ending.kind === 'finished' });

  // A person's word that came as the agent ended still counts. A warning from the radar does not.
  const overtaken = () => ['correction', 'takeover'].includes(interruptionOf(job) ?? '');
  if (ending.kind === 'finished') {
    const queued = project.write(() => !overtaken() && queueForGate(job, ending.summary));
    if (queued) return passGate(job, { fresh: true });
  }
  if (job.work) await saveWork(job, job.work).catch((error) => report(job, 'snapshot', error));
  const why = interruptionOf(job);
  if (why && (overtaken() || signal.reason === 'interrupted')) return postpone(job, recorded(why, INTERRUPTIONS[why]));
  if (ending.kind === 'failed') return onFailure(job, ending, assignee);
  if (ending.kind === 'quota') return onQuota(job, ending.reason);
  if (ending.kind === 'cancelled' && ending.cap) {
    const error = recorded('budget', overrunSentence(ending.cap));
    return postpone(job, error, { last_error: error });
  }
  if (parked) return postpone(job, recorded('parked', 'Parked until its question is answered in the inbox.'));
  postpone(job, recorded('stopped', 'Stopped before the agent had finished. Its work so far is kept.'));
}

function queueForGate(job: Job, summary: string): true {
  const { project, claim } = job;
  const output = mask(summary);
  log(job, 'done', 'The agent has finished.');
  project.write(() => {
    freeAgent(job);
    if (claim.runId) runs.patch(project, claim.runId, { status: 'running', output });
    remember(job, ({ proof }) => ({
      phase: 'checking',
      last_error: undefined,
      review_results: undefined,
      proof: { files_changed: [], ...proof, agent_summary: clip(output, SUMMARY_LENGTH) },
    }));
    job.claim = putClaim(project, { ...claim, stage: 'gate' });
  });
  return true;
}

function onFailure(job: Job, failure: Failure, assignee: string | undefined): void {
  const { runId, agentId, taskId } = job.claim;
  const { cause, reason, fix } = failure;
  if (cause === 'stall') job.project.emit('orchestrator:stall_detected', { runId, taskId }, 'warn');
  job.project.emit('agent:error', { agentId, runId, taskId, error: reason, errorKind: cause }, 'error');
  const full = fullDisk(job, reason);
  if (full) block(job, { kind: full.kind, reason: full.message, fix: full.fix }, { assignee });
  else if (needsPerson(failure) && restFallback(job, reason)) onQuota(job, `The fallback cannot work. ${reason}`);
  else if (needsPerson(failure)) block(job, { kind: 'adapter', reason, fix, agentId }, { assignee });
  else fail(job, recorded(cause, [reason, fix].filter(Boolean).join('\n')));
}

/** A fallback that is not installed or logged in must not block its agent, whose own quota will come back. */
function restFallback({ project, claim }: Job, reason: string): boolean {
  const agent = agents.get(project, claim.agentId ?? '');
  const used = runs.get(project, claim.runId ?? '')?.provider;
  const own = agent && pauseOf(project, providerOf(runsOn(agent)));
  if (!used || !own || own.provider === used) return false;
  pauseProvider(project, used, reason, own.until);
  return true;
}

function onQuota(job: Job, reason: string): void {
  const { project } = job;
  const { runId, agentId, taskId } = job.claim;
  const agent = agents.get(project, agentId ?? '');
  const next = agent && withQuota(project, agent);
  const until = next && 'pause' in next ? next.pause.until : undefined;
  const fallback = next && 'agent' in next ? next.agent.adapter : undefined;
  const error = recorded('quota', reason);
  project.write(() => {
    project.emit('agent:quota', { agentId, runId, taskId, until, fallback }, 'warn');
    postpone(job, error, { last_error: error, retry_at: until });
  });
}
