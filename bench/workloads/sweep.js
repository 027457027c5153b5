import { percentile } from '../measure.js';
import { agedProject } from '../sweep/aged.js';
import { commands } from '../sweep/cli.js';
import { routes } from '../sweep/http.js';
import { keys } from '../sweep/keys.js';
import { library } from '../sweep/library.js';

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const SHARES = { small: 0.002, tenth: 0.1 * SCALE, year: SCALE };
const WORST_SHOWN = 5;
// Work that is over within one frame of a 60 Hz screen counts as that long, or noise would rank it.
const FRAME_MS = 16;

/** Everything interactive, through each interface, on a small project and on one that has been used for a year. */
export async function sweep(sandbox, rounds, { all }) {
  const times = new Map();
  const projects = Object.entries(SHARES).map(([size, share]) => [size, agedProject(sandbox, share)]);
  for (const [way, drive] of Object.entries({ TUI: keys, CLI: commands, HTTP: routes, Library: library })) {
    const drivers = projects.map(([size, project]) =>
      drive(sandbox, project, (name, ms) => {
        const entry = times.get(way + name) ?? { way, name, small: [], tenth: [], year: [] };
        times.set(way + name, entry);
        entry[size].push(Math.max(ms, FRAME_MS));
      }),
    );
    // Each driver yields after a round, so that the projects take turns.
    try {
      for (let round = 0; round <= Math.min(rounds, 5); round++) for (const driver of drivers) await driver.next();
    } finally {
      for (const driver of drivers) await driver.return();
    }
  }
  const median = (samples) => percentile(samples.slice(1), 0.5);
  const rows = [...times.values()].map(({ way, name, small, tenth, year }) => {
    const whole = name.startsWith('!');
    const against = whole ? { name: 'with a tenth', ms: median(tenth) } : { name: 'small project', ms: median(small) };
    return { name: `${way}: ${name.replace('! ', '')}`, ms: median(year), against, within: whole ? 10 : 2 };
  });
  const strain = ({ ms, against, within }) => ms / against.ms / within;
  rows.sort((a, b) => strain(b) - strain(a));
  const shown = all ? rows : rows.filter((row, at) => at < WORST_SHOWN || strain(row) > 1);
  return shown.map((row, at) => ({ ...row, name: `${at + 1}/${rows.length} ${row.name}` }));
}
