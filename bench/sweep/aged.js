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

/** What the sweep acts on besides the year's records. */
function addFixtures({ write }) {
  const json = (file, value) => write(file, JSON.stringify(value));
  const ask = { name: 'ask', type: 'Approval', prompt: 'Go on?', choices: ['yes', 'no'] };
  json('orchestrations/gate.json', { name: 'gate', description: 'A gate', steps: [ask] });
  const steps = [{ name: 'say', type: 'Transform', template: 'a' }];
  json('orchestrations/hook.json', { name: 'hook', description: 'A hook', steps, trigger: { type: 'webhook' } });
  json('profiles/always.json', { name: 'Always', isActive: true, filter: { tags: ['*'] } });
  const everything = join(import.meta.dirname, '../../node_modules/.bin/mcp-server-everything');
  json('echo.yaml', {
    name: 'Echo',
    server: { transport: 'stdio', command: process.execPath, args: [everything, 'stdio'] },
    steps: [{ id: 'echo', type: 'tool_call', tool: 'echo', input: { message: 'hi' } }],
  });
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
  addFixtures(project);
  const agent = (name, command, policy) =>
    project.orch('agent', 'add', name, '--adapter', 'shell', '--command', command, '--approval-policy', policy);
  const work = (title, assignee) => project.orch('run', project.json('task', 'add', title, '--assignee', assignee).id);
  agent('Maker', WRITER(1), 'auto');
  agent('Bulk', WRITER(scaled(20_000)), 'manual');
  agent('Hand', 'echo "$ORCH_TASK_ID" > hand.txt', 'manual');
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
