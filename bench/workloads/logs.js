import assert from 'node:assert/strict';
import { race, SAME } from '../measure.js';
import { growLog } from '../sweep/aged.js';

export async function logs(sandbox, rounds) {
  const project = sandbox.project();
  project.orch('agent', 'add', 'Quiet', '--adapter', 'shell', '--command', 'true', '--approval-policy', 'auto');

  function tailOf(megabytes) {
    project.orch('run', project.json('task', 'add', `Log of ${megabytes}`, '--report-only').id);
    const [{ id }] = project.json('runs', 'list');
    growLog(project, id, megabytes);
    return () => {
      const { ms, stdout } = project.orch('logs', id);
      assert.match(stdout, /the last line/);
      return ms;
    };
  }

  const { small, large } = await race(rounds, { small: tailOf(1), large: tailOf(1024) });
  return [{ name: 'Tail of a 1 GB log', ms: large, against: { name: 'itself with 1 MB', ms: small }, within: SAME }];
}
