import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { race } from '../measure.js';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const outputOf = (name) => `{{${name}.output}}`;
const say = (name, template, dependsOn = []) => ({ name, type: 'Transform', template, dependsOn });

/** Each makes workflows by name from a size, and gives the last line that `main` prints. */
const SHAPES = {
  'Layers of ten, each needing all above': {
    sizes: [100, 1000],
    make(size) {
      const above = (n) => (n < 10 ? [] : times(10, (k) => `s${n - (n % 10) - 10 + k}`));
      const steps = times(size + 1, (n) => say(`s${n}`, n < 10 ? 'done' : outputOf(above(n)[n % 10]), above(n)));
      return [{ main: steps }, 'done'];
    },
  },
  'A join that reads every branch': {
    sizes: [500, 5000],
    make(size) {
      const names = times(size, (n) => `s${n}`);
      const steps = [...names.map((name) => say(name, 'x')), say('join', names.map(outputOf).join(''), names)];
      return [{ main: steps }, 'x'.repeat(size)];
    },
  },
  'Workflows within workflows': {
    sizes: [10, 100],
    make(size) {
      const name = (n) => (n === 0 ? 'main' : `inner${n}`);
      const call = (n) => [name(n), [{ name: 'call', type: 'Orchestration', orchestration: `${name(n + 1)}.yaml` }]];
      return [{ ...Object.fromEntries(times(size, call)), [name(size)]: [say('end', 'done')] }, 'done'];
    },
  },
  'Kilobytes handed through ten commands': {
    sizes: [900, 9000],
    make(size) {
      const first = { name: 's0', type: 'Command', command: `yes 123456789 | head -c ${size * 1000}` };
      const next = (n) => ({
        name: `s${n + 1}`,
        type: 'Command',
        command: n < 8 ? 'cat' : 'wc -c',
        stdin: outputOf(`s${n}`),
        dependsOn: [`s${n}`],
      });
      return [{ main: [first, ...times(9, next)] }, String(size * 1000 - 1)];
    },
  },
};

/** How the time of awkward workflows grows from one size to ten times that. */
export async function shapes(sandbox, rounds) {
  const project = sandbox.project();
  project.write('orchestra.json', JSON.stringify({ mcpServer: { maxNestingDepth: 100 } }));
  const rows = [];
  for (const [title, { sizes, make }] of Object.entries(SHAPES)) {
    const [small, large] = sizes.map((size) => {
      const [workflows, expected] = make(size);
      const folder = `${rows.length}-${size}`;
      for (const [name, steps] of Object.entries(workflows)) {
        project.write(
          `${folder}/${name}.yaml`,
          stringify({ name, description: title, steps }, { aliasDuplicateObjects: false }),
        );
      }
      return () => {
        const { ms, stdout } = project.orch('run', `${folder}/main.yaml`);
        assert.equal(stdout.trim().split('\n').at(-1), expected);
        return ms;
      };
    });
    const ms = await race(Math.min(rounds, 5), { small, large });
    rows.push({
      name: `${title}: ${sizes[1]}`,
      ms: ms.large,
      against: { name: `with ${sizes[0]}`, ms: ms.small },
      within: 10,
    });
  }
  return rows;
}
