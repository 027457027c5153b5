import { join } from 'node:path';
import { OrchError } from '../../base/errors.js';
import type { ProcessId } from '../../base/process.js';
import type { Project } from '../../project/project.js';
import { seal, shown, unseal } from '../../project/sealed.js';
import type { BackendName } from '../../project/settings.js';
import { Table } from '../../project/table.js';
import { type Run, type RunStatus, runs, type Spend } from '../../runs/runs.js';
import type { Workflow } from '../format/schema.js';

export type StepStatus = RunStatus | 'pending' | 'skipped' | 'no_action';

/** What a waiting step waits for: an answer to any of these inbox items, or a time. */
export interface Wake {
  items: string[];
  at?: string;
  /** It waits for quota, and goes on as soon as one of these has some. */
  providers?: string[];
  /** Why it waits, where no inbox item may say so. */
  reason?: string;
}

export const mergeWakes = (wakes: Wake[]): Wake => ({
  items: wakes.flatMap(({ items }) => items),
  at: wakes.flatMap(({ at }) => at ?? []).sort()[0],
  providers: wakes.find(({ providers }) => providers)?.providers,
  reason: wakes.find(({ reason }) => reason)?.reason,
});

/** A step's request to end the whole run. */
export interface Completion {
  status: 'succeeded' | 'failed' | 'cancelled';
  reason?: string;
}

/** What one execution of a step gives. */
export interface StepResult {
  status: Exclude<StepStatus, 'pending' | 'running'>;
  output?: string;
  /** The output before its handler, when there is one. */
  rawOutput?: string;
  /** Why it failed or was skipped. */
  error?: string;
  /** `final` is a failure that no retry can cure. */
  errorCategory?: 'timeout' | 'final';
  files?: string[];
  /** An Approval's answer, as it is spelt among the choices. */
  choice?: string;
  /** The answer was no: the steps behind this one are held back. */
  rejected?: boolean;
  completes?: Completion;
  wake?: Wake;
  /** The run that an Orchestration step started. */
  childId?: string;
  model?: string;
  /** The message that a Prompt step sent. */
  prompt?: string;
}

/** A step's stored state. A step with no record is pending. */
export interface StepRecord extends Omit<StepResult, 'status'>, Partial<Spend> {
  name: string;
  status: StepStatus;
  started_at?: string;
  finished_at?: string;
  attempts?: number;
  /** The worker that it runs in, or ran in. */
  where?: string;
  /** Skipped by its own `when`, which does not hold its dependents back. */
  passes?: boolean;
  /** The rejected Approvals upstream of it, itself included. */
  rejectedBy?: string[];
  /** On a loop's checker: the extra rounds so far. */
  round?: number;
  /** On a loop's target: what the checker said of its last output. */
  feedback?: string;
  warnings?: string[];
  /** What the step keeps for itself across a wait or a crash. */
  memo?: Record<string, unknown>;
}

/** The run record of a workflow. `title` is the workflow's name, and `output` only the start of its output. */
export interface WorkflowRun extends Run {
  kind: 'workflow';
  source: string;
  cwd: string;
  /** How many workflows are above it. */
  depth: number;
  /** Its parent's step waits for it, so it is carried on and cancelled through its parent. */
  attached?: boolean;
  /** Which item of which try of its parent's step it is, so that the step finds it again. */
  origin?: string;
  /** `--provider` and `--model`, which apply to every Prompt step, and `--backend`. */
  overrides?: { provider?: string; model?: string; backend?: BackendName };
  /** The process that is running it. A waiting run may have none. */
  owner?: ProcessId;
  /** When the run's time limit started to count. */
  clock_started: string;
  cancel_requested?: boolean;
  /** Its process died; every committed step stands. */
  interrupted?: boolean;
  wake?: Wake;
  completion?: Completion;
  /** Ended early by a step, or no final step did anything. */
  incomplete?: boolean;
  retry_of?: string;
  /** What started it. `raw` means that its inputs have yet to go through the trigger's input handler. */
  trigger?: { type: string; raw?: boolean };
  /** Notes from whoever started it over MCP. */
  metadata?: Record<string, string>;
  /** It was compiled from a plan or a crew, and the host's director steers it. */
  directed?: { plan?: string; outputDir?: string };
  warnings?: string[];
}

export const workflowRuns = new Table<WorkflowRun>(runs.options);

/** The folder for a run's own files. It is outside the project, and lasts as long as the run's record. */
export const runFolder = (project: Project, runId: string): string => join(project.dataDir, 'runs', runId);

export const hasEnded = ({ status }: StepRecord): boolean => !['pending', 'running', 'waiting'].includes(status);

export function saveSteps(project: Project, runId: string, records: StepRecord[]): void {
  const sql = 'INSERT INTO steps VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc';
  project.write(() => {
    for (const record of records) project.db.run(sql, runId, record.name, seal(record));
  });
}

export const saveStep = (project: Project, runId: string, record: StepRecord): void =>
  saveSteps(project, runId, [record]);

export function dropStep(project: Project, runId: string, name: string): void {
  project.change('DELETE FROM steps WHERE run_id = ? AND name = ?', runId, name);
}

/** `secrets` is for carrying a run on; anything that is shown reads without it. */
type Reading = { secrets?: boolean };

export function readSteps(project: Project, runId: string, { secrets }: Reading = {}): Map<string, StepRecord> {
  const rows = project.db.all<{ doc: string }>('SELECT doc FROM steps WHERE run_id = ?', runId);
  const records = rows.map(({ doc }) => (secrets ? unseal : shown)<StepRecord>(doc));
  return new Map(records.map((record) => [record.name, record]));
}

export interface RunInputs {
  /** As it was when the run started: an edit to the file never changes a run under way. */
  workflow: Workflow;
  params: Record<string, string>;
}

export function dropIfUnused(project: Project, definition: string): void {
  const sql = 'DELETE FROM definitions WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM run_inputs WHERE definition = ?1)';
  project.db.run(sql, definition);
}

export function saveInputs(project: Project, runId: string, { workflow, params }: RunInputs): void {
  const definition = seal(workflow);
  const hash = process.getBuiltinModule('node:crypto').hash('sha256', definition);
  project.write(() => {
    project.db.run('INSERT OR IGNORE INTO definitions VALUES (?, ?)', hash, definition);
    const earlier = project.db.get<{ definition: string }>('SELECT definition FROM run_inputs WHERE run_id = ?', runId);
    project.db.run('INSERT OR REPLACE INTO run_inputs VALUES (?, ?, ?)', runId, hash, seal({ params }));
    if (earlier) dropIfUnused(project, earlier.definition);
  });
}

export function readInputs(project: Project, runId: string, { secrets }: Reading = {}): RunInputs {
  const row = project.db.get<{ workflow: string; inputs: string }>(
    'SELECT d.doc AS workflow, i.doc AS inputs FROM run_inputs i JOIN definitions d ON hash = definition WHERE run_id = ?',
    runId,
  );
  if (!row) throw new OrchError(`${runId} is not a workflow run.`, { fix: 'See `orch runs list`.' });
  const read = secrets ? unseal : shown;
  return { workflow: read<Workflow>(row.workflow), params: read<RunInputs>(row.inputs).params };
}
