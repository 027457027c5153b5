import { now } from '../base/time.js';
import type { Project } from '../project/project.js';

/** Notes that a run waits for a quota or a budget, so that its time limit does not count the wait. */
export function noteHoldup(project: Project, runId: string, { at, items }: { at?: string; items?: string[] }): void {
  const row = [runId, now(), at ?? null, items?.[0] ?? null];
  project.change('INSERT INTO holdups VALUES (?, ?, ?, ?)', ...row);
}

/** The waits of these runs. One ends at its time or with its inbox item, whichever is first. */
export function holdupsOf(project: Project, runsQuery: string, runId: string): { from: string; to?: string }[] {
  const rows = project.db.all<{ since: string; until: string | null; settled: string | null }>(
    `SELECT since, until, coalesce(doc->>'$.answered_at', doc->>'$.closed_at') AS settled
      FROM holdups LEFT JOIN inbox ON id = item_id WHERE holdups.run_id IN (${runsQuery})`,
    runId,
  );
  return rows.map(({ since, until, settled }) => ({
    from: since,
    to: [until, settled, now()].flatMap((time) => time ?? []).sort()[0],
  }));
}
