import { waitFor } from '../../project/feed.js';
import { workspaceId } from '../../project/siblings.js';
import { transferSpend } from '../../runs/ledger.js';
import { runs } from '../../runs/runs.js';
import { discardWorkspace } from '../../workspace/index.js';
import { transferWork } from '../../workspace/transfer.js';
import { tasks } from '../records.js';
import { entrantsOf, raceOf, setRace } from '../review/races.js';
import { dependentsOf } from '../tasks.js';
import { readClaims } from './claims.js';
import type { Job } from './job.js';

/**
 * Ends a race that has been decided: the task takes the chosen work and every entrant's runs, and the entrants leave
 * the board with their work kept under refs. After a crash it can be done again.
 */
export async function adoptWinner(job: Job): Promise<void> {
  const { project, claim, signal } = job;
  const race = raceOf(project, claim.taskId);
  const results = race?.results;
  if (!results) return;
  await waitFor(project, () => !readClaims(project).some(({ taskId }) => race.entrants.includes(taskId)), { signal });

  const { id, title } = tasks.need(project, claim.taskId);
  const entrants = entrantsOf(project, race);
  const winner = tasks.need(project, results.find(({ chosen }) => chosen)?.id ?? '');
  const work =
    winner.work &&
    (await transferWork(project, winner.work, { id: workspaceId(project, id), title, previous: job.work }));
  const refs = new Map<string, string>();
  for (const entrant of entrants) {
    if (entrant.work) refs.set(entrant.id, (await discardWorkspace(project, entrant.work)).ref);
  }

  const { assignee, attempts, run_id, conversation, proof, agent_review, red_on_base } = winner;
  project.write(() => {
    for (const entrant of entrants) {
      for (const run of runs.select(project, 'WHERE task_id = ?', entrant.id))
        runs.patch(project, run.id, { task_id: id });
      for (const { id: waiting, depends_on } of dependentsOf(project, entrant.id)) {
        const needs = new Set(depends_on.map((other) => (other === entrant.id ? id : other)));
        tasks.patch(project, waiting, { depends_on: [...needs] });
      }
      transferSpend(project, entrant.id, id);
      tasks.delete(project, entrant.id);
    }
    tasks.patch(project, id, {
      ...{ work, assignee, attempts, run_id, conversation, proof, agent_review, red_on_base },
      workspace: undefined,
      race_results: results.map((entry) => ({ ...entry, ref: refs.get(entry.id) })),
    });
    setRace(project, id);
  });
  job.work = work;
  job.claim = { ...claim, runId: run_id, agentId: assignee };
}
