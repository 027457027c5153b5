import { statSync } from 'node:fs';
import { clip } from '../../base/text.js';
import type { Project } from '../../project/project.js';
import { loadConfig } from '../../workflow/config.js';
import { type Row as Drawn, drawRows } from '../../workflow/drawing.js';
import type { Node } from '../../workflow/graph.js';
import { listWorkflows } from '../../workflow/registry.js';
import { noteInterrupted } from '../../workflow/run/lifecycle.js';
import { hasEnded, readInputs, type StepRecord, workflowRuns } from '../../workflow/run/records.js';
import type { TriggerView } from '../../workflow/triggers/overview.js';
import { type Block, heading, hint, line, span, warning } from '../blocks.js';
import { asksOf, latestRun, runFacts, runSections } from './runs.js';
import type { ListOptions, Query, StepRow } from './types.js';
import { mappedSection, type Section, searched, windowOf } from './window.js';

const LONGEST_TEXT = 100_000;

export async function workflowSections(project: Project, query: Query): Promise<Section[]> {
  noteInterrupted(project);
  const library = { project, config: await loadConfig(project.root), cwd: project.root };
  const entries = await listWorkflows(library);
  const found = searched(entries, query.search, ({ name, description, tags }) => `${name} ${description} ${tags}`);
  const section = (triggers: TriggerView[]) =>
    mappedSection(found, ({ name, ...entry }) => ({
      kind: 'workflow',
      title: name,
      changed: statSync(entry.file, { throwIfNoEntry: false })?.mtimeMs,
      ...entry,
      firing: triggers.find(({ file }) => file === entry.file),
      ...latestRun(project, 'workflow', name),
    }));
  // Only the triggers in view are read.
  const { cursor, rows } = windowOf(
    [mappedSection(found, ({ name, ...entry }) => ({ kind: 'workflow', title: name, ...entry }))],
    query,
  );
  const files = found
    .slice(cursor.top, cursor.top + rows.length)
    .flatMap(({ file, trigger, problem }) => (trigger !== 'manual' || problem ? file : []));
  if (files.length === 0) return [section([])];
  const { listTriggers } = await import('../../workflow/triggers/overview.js');
  return [section(await listTriggers(library, files, entries))];
}

export function historySections(project: Project, options: ListOptions): Section[] {
  noteInterrupted(project);
  return runSections(project, 'workflow', options);
}

type Shape = Drawn<Node & { type: string; agent?: string }> & { id: string };

/** A graph is drawn once, however often its run is read. */
let drawn: { hash: string; shapes: Shape[] } | undefined;

function shapesOf(project: Project, runId: string): Shape[] {
  const { hash } =
    project.db.get<{ hash: string }>('SELECT definition AS hash FROM run_inputs WHERE run_id = ?', runId) ?? {};
  if (!hash) return [];
  if (drawn?.hash !== hash) {
    const rows = drawRows(readInputs(project, runId).workflow.steps);
    drawn = { hash, shapes: rows.map((row) => ({ ...row, id: row.step.name })) };
  }
  return drawn.shapes;
}

function recordOf(project: Project, runId: string, name: string, doc = 'doc'): StepRecord {
  const sql = `SELECT ${doc} AS doc FROM steps WHERE run_id = ? AND name = ?`;
  const found = project.db.get<{ doc: string }>(sql, runId, name);
  return found ? JSON.parse(found.doc) : { name, status: 'pending' };
}

const WITHOUT_TEXTS = "json_remove(doc, '$.output', '$.rawOutput', '$.prompt', '$.memo', '$.sealed')";

/** A run's steps in the order of `orch graph`. Only those in view are read. */
export function stepSections(project: Project, { of = '', search }: Pick<ListOptions, 'of' | 'search'>): Section[] {
  noteInterrupted(project);
  const run = workflowRuns.get(project, of);
  if (!run) return [];
  const facts = runFacts(project, run);
  const asks = asksOf(project, run.id);
  const row = ({ id, rails, step }: Shape): StepRow => {
    const record = recordOf(project, run.id, id, WITHOUT_TEXTS);
    const { started_at, finished_at, tokens, cost_usd, error, attempts, childId, rejected, where } = record;
    const status = run.interrupted && !hasEnded(record) ? 'pending' : record.status;
    return {
      ...facts,
      kind: 'step',
      id,
      title: id,
      rails: search ? '' : rails,
      type: step.agent ?? step.type,
      attempts,
      childId,
      rejected,
      where,
      ask: asks.find((ask) => ask.step === id),
      state: { status, started_at, finished_at, cost_usd, error, tokens: tokens?.total },
    };
  };
  return [
    mappedSection(
      searched(shapesOf(project, run.id), search, ({ id }) => id),
      row,
    ),
  ];
}

export function describeStep(project: Project, runId: string, name: string): Block[] {
  const { output, prompt, files = [], warnings = [], ...record } = recordOf(project, runId, name);
  const nothing = hasEnded(record) ? 'It gave no output.' : 'It has not finished.';
  return [
    ...warnings.map(warning),
    output ? line(clip(output, LONGEST_TEXT)) : hint(nothing),
    ...(files.length > 0 ? [heading('Files'), ...files.map(line)] : []),
    ...(prompt ? [heading('Prompt'), line(span(clip(prompt, LONGEST_TEXT), 'muted'))] : []),
  ];
}
