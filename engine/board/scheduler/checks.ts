import { formatDuration } from '../../base/time.js';
import type { Settings } from '../../project/settings.js';

import { runChecks, runHooks } from '../../workspace/index.js';
import type { Check, CheckResult, Landing, Workspace } from '../../workspace/types.js';
import { checkCommands } from '../check-files.js';

import type { Task } from '../records.js';
import { control, fullDisk, type Job, log, remember } from './job.js';

/** The checks that apply to a task, in the order of config.yml, and the names that it asks for in vain. */
export function checksOf(settings: Settings, { review_criteria: named }: Task) {
  const defined = checkCommands(settings);
  return {
    checks: named?.length ? defined.filter(({ name }) => named.includes(name)) : defined,
    undefinedChecks: named?.filter((name) => !Object.hasOwn(settings.checks, name)) ?? [],
  };
}

/**
 * Runs the checks on `to` and gives those that failed. A check that has passed on this very commit is not run again.
 * They stop at the first failure, unless the agent has already been told that the base fails that check too.
 */
export async function proveCommit(
  job: Job,
  task: Task,
  work: Workspace,
  range: { from: string; to: string },
  checks: Check[],
): Promise<CheckResult[]> {
  const earlier = task.checked === range.to ? (task.review_results ?? []) : [];
  const results = earlier.filter(({ criterion, command, passed }) =>
    passed
      ? checks.some((check) => check.name === criterion && check.command === command)
      : !checks.some(({ name }) => name === criterion),
  );
  const failures: CheckResult[] = [];
  const store = () => remember(job, { checked: range.to, review_results: results });
  const onResult = (result: CheckResult) => {
    refuseFullDisk(job, result);
    results.push(result);
    store();
    log(job, 'check', describe(result));
  };
  const left = () => checks.filter(({ name }) => !results.some(({ criterion }) => criterion === name));

  store();
  if (left().length === 0) return [];
  do {
    const ran = await runChecks(job.project, work, range, left(), { ...control(job), onResult });
    failures.push(...ran.filter(({ passed }) => !passed));
  } while (
    left().length > 0 &&
    failures.every((failure) => isKnownRed(task, failure) && failure.criterion !== 'setup')
  );
  job.project.emit('task:auto_reviewed', { taskId: task.id, passed: failures.length === 0 });
  return failures;
}

/** Takes a candidate through the repository's commit hooks. A failure is recorded as that of a check. */
export async function passHooks(job: Job, work: Workspace, landing: Landing, waived: string[]) {
  const hooked = await runHooks(job.project, work, landing, { ...control(job), waived });
  if (hooked.failure) {
    refuseFullDisk(job, hooked.failure);
    remember(job, { checked: undefined, review_results: [hooked.failure] });
    log(job, 'check', describe(hooked.failure));
  }
  return hooked;
}

/** A failure for lack of space is no verdict. The work waits at the gate, and is checked again. */
function refuseFullDisk(job: Job, { passed, output }: CheckResult): void {
  const full = !passed && fullDisk(job, output);
  if (full) throw full;
}

/** Whether the base fails this check too, and the agent has had its turn at mending it. */
export const isKnownRed = (task: Task, { criterion, fails_on_base }: CheckResult): boolean =>
  Boolean(fails_on_base && task.red_on_base?.includes(criterion));

function describe({ criterion, passed, output, duration_ms, fails_on_base }: CheckResult): string {
  const took = duration_ms === undefined ? '' : ` in ${formatDuration(duration_ms)}`;
  if (passed) return `${criterion} passed${took}`;
  return `${criterion} failed${took}${fails_on_base ? ', and fails on the base too' : ''}\n${output}`.trimEnd();
}
