import { now } from '../../base/time.js';
import type { FailureCode } from '../failure.js';
import type { Collection, Step } from './schema.js';

export type StepStatus = 'success' | 'passed' | 'failed' | 'error' | 'skipped';

/** The class of a failure. Scripts may rely on these. */
export type ErrorCode =
  FailureCode | 'invalid_collection' | 'assertion_failed' | 'no_result' | 'bad_step' | 'stale_baseline' | 'interrupted';

/** Field names are Orchestra's, in both of the layouts that it has had. */
export interface StepReport {
  id: string;
  type: Step['type'];
  status: StepStatus;
  duration_ms: number;
  step_id: string;
  step_type: Step['type'];
  started_at: string | null;
  ended_at: string | null;
  tool_name: string | null;
  input_data: unknown;
  output_data: unknown;
  assertion_type: string | null;
  assertion_path: string | null;
  expected_value: unknown;
  actual_value: unknown;
  failure_message: string | null;
  error_message: string | null;
  error_details: unknown;
  error_code?: ErrorCode;
  /** `file:line:column`, for a step that did not pass. */
  location?: string;
  warning?: string;
  attempts?: number;
  known_failure?: true;
}

export interface Coverage {
  called: string[];
  missed: string[];
}

export interface Report {
  run_id: string;
  /** The id that `orch runs` and `orch logs` know it by. */
  id?: string;
  file: string;
  collection_name: string;
  collection_version: number | null;
  collection_hash: string | null;
  status: 'passed' | 'failed' | 'error';
  started_at: string;
  ended_at: string;
  duration_ms: number;
  server: { name: string; version: string; protocol: string } | null;
  server_transport: string | null;
  server_url: string | null;
  /** What kept the whole collection from running. */
  error_code?: ErrorCode;
  error_message?: string;
  warnings: string[];
  summary: { total: number; passed: number; failed: number; errors: number; skipped: number };
  coverage?: Coverage;
  steps: StepReport[];
}

/** A step that has not run. */
export function skipped(step: Step): StepReport {
  const check = step.type === 'assert' ? step.check : undefined;
  return {
    id: step.id,
    type: step.type,
    status: 'skipped',
    duration_ms: 0,
    step_id: step.id,
    step_type: step.type,
    started_at: null,
    ended_at: null,
    tool_name: step.type === 'tool_call' ? step.tool : null,
    input_data: null,
    output_data: null,
    assertion_type: check?.op ?? null,
    assertion_path: check?.path ?? null,
    expected_value: null,
    actual_value: null,
    failure_message: null,
    error_message: null,
    error_details: null,
  };
}

export const hasFailed = ({ status }: StepReport): boolean => status === 'failed' || status === 'error';

export const faultOf = (step: StepReport): string | undefined =>
  step.failure_message ?? step.error_message ?? undefined;

/** A report that ends now. Its status and counts follow from its steps. */
export function reportOf(file: string, collection: Collection | undefined, parts: Partial<Report>): Report {
  const { steps = [], started_at = now(), ...others } = parts;
  const count = (...statuses: StepStatus[]) => steps.filter(({ status }) => statuses.includes(status)).length;
  const summary = {
    total: steps.length,
    passed: count('success', 'passed'),
    failed: count('failed'),
    errors: count('error'),
    skipped: count('skipped'),
  };
  return {
    run_id: process.getBuiltinModule('node:crypto').randomUUID(),
    collection_name: collection?.name ?? file,
    status: parts.error_code || summary.errors ? 'error' : summary.failed ? 'failed' : 'passed',
    file,
    collection_version: collection?.version ?? null,
    collection_hash: collection?.hash ?? null,
    started_at,
    ended_at: now(),
    duration_ms: Date.now() - Date.parse(started_at),
    server: null,
    server_transport: collection?.server.transport ?? null,
    server_url: null,
    warnings: [],
    ...others,
    summary,
    steps,
  };
}

/** `4 passed, 1 failed`. */
export function tally({ passed, failed, errors, skipped }: Report['summary']): string {
  const others = Object.entries({ failed, errored: errors, skipped }).filter(([, count]) => count > 0);
  return [`${passed} passed`, ...others.map(([word, count]) => `${count} ${word}`)].join(', ');
}
