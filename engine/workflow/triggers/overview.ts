import { formatDuration } from '../../base/time.js';
import type { Project } from '../../project/project.js';
import { isLive } from '../../runs/runs.js';
import type { Entry, Library } from '../registry.js';
import { workflowRuns } from '../run/records.js';
import { problemNote, readBook, type Trigger } from './book.js';
import { triggersAreServed } from './lease.js';
import { queuedCount, stateOf } from './records.js';
import type { TriggerSpec } from './schema.js';
import { intervalOf, isSpent, planned } from './timing.js';

export type TriggerView = ReturnType<typeof viewOf>;

const isCron = (spec?: TriggerSpec) => spec?.type === 'scheduler' && Boolean(spec.cron?.trim());

function describe(spec: TriggerSpec | undefined): string {
  switch (spec?.type) {
    case 'scheduler':
      return spec.cron?.trim()
        ? `${spec.cron.trim()} ${spec.timezone ?? 'UTC'}`
        : `every ${formatDuration(intervalOf(spec) * 1000)}`;
    case 'loop':
      return spec.delaySeconds ? `${formatDuration(spec.delaySeconds * 1000)} after each run` : 'after each run';
    case 'webhook':
      return `${spec.secret?.trim() ? 'signed' : 'token'}, ${spec.maxConcurrent} at once`;
    case 'file':
      return spec.paths.join(', ');
    default:
      return '';
  }
}

function viewOf(project: Project, trigger: Trigger, served: boolean) {
  const { id, name, file, type, enabled, tags, spec, off } = trigger;
  const state = planned(project, trigger);
  const last = workflowRuns.get(project, state.last_run_id ?? '');
  const spent = type === 'scheduler' && isSpent(spec, state);
  const idle = type === 'loop' && !state.loop_of;
  const rest = spent ? 'completed' : !served ? 'no server' : idle ? 'idle' : 'armed';
  return {
    ...{ id, name, file, type, enabled, tags },
    when: describe(spec),
    status: last && isLive(last) ? 'running' : (off ?? rest),
    /** A server is running, which every trigger needs. */
    served,
    // An interval starts to count only once a server has seen it.
    next_at: (served || stateOf(project, file).next_at || isCron(spec) ? state.next_at : undefined) ?? null,
    count: state.count ?? 0,
    queued: queuedCount(project, file),
    last_run: last ? { id: last.id, status: last.status, started_at: last.started_at } : null,
    path: type === 'webhook' ? `/api/webhooks/${id}` : undefined,
    problem: problemNote(trigger) ?? state.error,
  };
}

/** Every trigger that is not manual, as people see it. `files` narrows it to some of the known files. */
export async function listTriggers(library: Library, files?: string[], listed?: Entry[]): Promise<TriggerView[]> {
  const served = triggersAreServed(library.project);
  return (await readBook(library, { files, listed })).triggers.map((trigger) =>
    viewOf(library.project, trigger, served),
  );
}
