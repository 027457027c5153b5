import { appendFileSync } from 'node:fs';
import { join } from 'node:path';

const WRITER = (lines) => `seq ${lines} | sed 's/.*/export const value& = &;/' > "$ORCH_TASK_ID.js"`;
const logLine = (data) => `${JSON.stringify({ timestamp: new Date().toISOString(), type: 'agent_output', data })}\n`;

/** Makes a run's log so many megabytes longer. Its last event is "the last line". */
export function growLog(project, runId, megabytes) {
  const file = join(project.root, '.orchestry/runs', `${runId}.jsonl`);
  const line = logLine('x'.repeat(100));
  const megabyte = line.repeat(Math.ceil(2 ** 20 / line.length));
  for (let n = 0; n < megabytes; n++) appendFileSync(file, megabyte);
  appendFileSync(file, logLine('the last line'));
}

/**
 * A project after `share` of a year's use. The whole is 10,000 tasks, 50,000 runs, a 1 GB log, 500 workflows,
 * 50,000 files, and a diff of 20,000 lines in review.
 */
export function agedProject(sandbox, share) {
  const scaled = (whole) => Math.ceil(whole * share);
  const project = sandbox.project({ files: scaled(50_000) });
  for (let n = 0; n < scaled(500); n++) {
    const steps = [
      { name: 'left', type: 'Transform', template: 'a' },
      { name: 'right', type: 'Command', command: 'true' },
      { name: 'join', type: 'Transform', template: '{{left.output}}b', dependsOn: ['left', 'right'] },
    ];
    const trigger = { type: 'scheduler', cron: '0 0 29 2 *' };
    project.write(
      `orchestrations/flow${n}.json`,
      JSON.stringify({ name: `flow${n}`, description: 'A flow', steps, trigger }),
    );
  }
  project.write('sums.yaml', 'name: Sums\nserver: { transport: stdio, command: sums }\nsteps: []\n');
  const agent = (name, command, policy) =>
    project.orch('agent', 'add', name, '--adapter', 'shell', '--command', command, '--approval-policy', policy);
  const work = (title, assignee) => project.orch('run', project.json('task', 'add', title, '--assignee', assignee).id);
  agent('Maker', WRITER(1), 'auto');
  agent('Bulk', WRITER(scaled(20_000)), 'manual');
  work('Landed', 'Maker');
  const { id: flowRun } = project.json('run', 'flow0');

  project.write(
    '.git/aged-refs',
    project.run(process.execPath, join(sandbox.fixtures, 'age.js'), String(scaled(10_000))).stdout,
  );
  project.run('sh', '-c', 'git update-ref --stdin < .git/aged-refs && git pack-refs --all');
  work('In review', 'Bulk');
  const [{ id: longRun }] = project.json('runs', 'list');
  growLog(project, longRun, scaled(1024));
  return { ...project, flowRun, longRun };
}
