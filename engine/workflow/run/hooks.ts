import { timeLimit } from '../../base/clock.js';
import { describeError } from '../../base/errors.js';
import { maskJson } from '../../base/mask.js';
import { now } from '../../base/time.js';
import { logFile } from '../../runs/log.js';
import type { Hook } from '../format/schema.js';
import { runScript } from '../steps/script.js';
import type { Execution } from './execution.js';
import type { StepRecord, StepStatus, WorkflowRun } from './records.js';
import { finalSteps, runOutput } from './results.js';

/** Statuses as hook scripts know them. */
const STATUS_NAMES: Record<StepStatus, string> = {
  pending: 'Pending',
  running: 'Running',
  waiting: 'AwaitingInput',
  succeeded: 'Succeeded',
  failed: 'Failed',
  skipped: 'Skipped',
  cancelled: 'Cancelled',
  no_action: 'NoAction',
};

const OUTCOME_EVENTS: Partial<Record<StepStatus, 'success' | 'failure'>> = { succeeded: 'success', failed: 'failure' };

export async function afterStep(execution: Execution, step: StepRecord): Promise<void> {
  const events = step.status === 'waiting' ? ['awaitingInput'] : [OUTCOME_EVENTS[step.status], 'after'];
  for (const event of events) await fire(execution, `step.${event}`, execution.run, step);
}

export async function afterRun(execution: Execution, run: WorkflowRun): Promise<void> {
  for (const event of [OUTCOME_EVENTS[run.status], 'after']) await fire(execution, `orchestration.${event}`, run);
}

// Hooks run one at a time, even when their steps ended together.
const queues = new WeakMap<Execution, Promise<void>>();

function fire(execution: Execution, event: string, run: WorkflowRun, step?: StepRecord): Promise<void> | undefined {
  const hooks = [...execution.host.config.hooks, ...execution.workflow.hooks];
  const due = hooks.filter((hook) => hook.on === event && applies(execution, hook, step));
  if (due.length === 0) return undefined;
  const queue = (queues.get(execution) ?? Promise.resolve()).then(async () => {
    for (const hook of due) await runHook(execution, hook, payload(execution, hook, run, step), step);
  });
  queues.set(execution, queue);
  return queue;
}

async function runHook(execution: Execution, hook: Hook, content: object, current?: StepRecord): Promise<void> {
  const input = JSON.stringify(content, (key, value) => maskJson(key, value ?? undefined));
  const label = `The hook "${hook.name ?? hook.on}"`;
  // Not the run's signal: a cancelled run still has its `after` hooks.
  const { signal, stop } = timeLimit(hook.timeoutSeconds * 1000);
  const step = current && execution.workflow.steps[execution.graph.index.get(current.name) ?? -1];
  const log = (_: string, text: string) => execution.log.append('note', `${label}: ${text}`, step?.name);
  const context = { execution, scope: execution.scope(step), signal, maxOutputBytes: 2 ** 20, log };
  const fault = await runScript(hook.action, context, input).then(({ error }) => error, describeError);
  stop();
  if (!fault || hook.failurePolicy === 'ignore') return;
  execution.warn(
    signal.aborted ? `${label} ran past its limit of ${hook.timeoutSeconds} s.` : `${label} failed: ${fault}`,
  );
}

const recordsOf = ({ records }: Execution, names: string[]) =>
  names.map((name): StepRecord => records.get(name) ?? { name, status: 'pending' });

const allSteps = (execution: Execution) =>
  recordsOf(
    execution,
    execution.workflow.steps.map(({ name }) => name),
  );

function applies(execution: Execution, { when }: Hook, current?: StepRecord): boolean {
  if (!when?.steps) return true;
  const { names, status, match } = when.steps;
  // A step's own event is about that step: naming others must not fire it again for each later one.
  if (current && names.length > 0 && !names.includes(current.name)) return false;
  const steps =
    current && (match === 'any' || names.length === 0)
      ? [current]
      : names.length > 0
        ? recordsOf(execution, names)
        : allSteps(execution);
  const fits = (step: StepRecord) =>
    status === 'any' ||
    (status === 'nonSucceeded'
      ? step.status !== 'succeeded'
      : STATUS_NAMES[step.status].toLowerCase() === status.toLowerCase());
  return match === 'all' ? steps.every(fits) : steps.some(fits);
}

function payload(execution: Execution, hook: Hook, run: WorkflowRun, current?: StepRecord): object {
  const { workflow, records, project } = execution;
  const { detail, steps: wanted, includeRefs } = hook.payload;
  const all = allSteps(execution);
  const selections = {
    none: undefined,
    current: current ? [current] : [],
    failed: all.filter(({ status }) => status === 'failed'),
    nonSucceeded: all.filter(({ status }) => status !== 'succeeded'),
    terminal: finalSteps(workflow, records),
    all,
  };
  const statusCounts: Record<string, number> = {};
  for (const { status } of all) statusCounts[STATUS_NAMES[status]] = (statusCounts[STATUS_NAMES[status]] ?? 0) + 1;

  const describe = (step: StepRecord) => ({
    name: step.name,
    status: STATUS_NAMES[step.status],
    errorMessage: step.error,
    errorCategory: step.errorCategory === 'timeout' ? 'Timeout' : step.status === 'failed' ? 'Unknown' : undefined,
    ...(detail !== 'compact' && {
      startedAt: step.started_at,
      completedAt: step.finished_at,
      model: step.model,
      usage: step.tokens && { inputTokens: step.tokens.input, outputTokens: step.tokens.output, cost: step.cost_usd },
      content: step.output,
    }),
    ...(detail === 'full' && { promptSent: step.prompt, rawContent: step.rawOutput, trace: logFile(project, run.id) }),
  });
  return {
    eventType: hook.on,
    timestamp: now(),
    orchestration: {
      name: workflow.name,
      version: workflow.version,
      runId: run.id,
      status: STATUS_NAMES[run.status],
      startedAt: run.started_at,
      completedAt: run.finished_at,
    },
    step: current && describe(current),
    summary: { totalSteps: all.length, statusCounts },
    steps: (Array.isArray(wanted) ? recordsOf(execution, wanted) : selections[wanted])?.map(describe),
    finalContent: current ? undefined : runOutput(run, workflow, records),
    refs: includeRefs
      ? { cli: `orch runs get ${run.id}`, log: logFile(project, run.id), source: workflow.source }
      : undefined,
  };
}
