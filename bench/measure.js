/** "No slower", with room for the noise between two medians. */
export const SAME = 1.1;

export const percentile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];

/**
 * The median of each contender, a function that does one trial and returns its milliseconds.
 * They take turns, so that a change in the machine's load falls on all alike. A first round warms the caches.
 */
export async function race(rounds, contenders) {
  const entries = Object.entries(contenders).map(([name, trial]) => ({ name, trial, samples: [] }));
  for (let round = 0; round <= rounds; round++) {
    for (const { trial, samples } of entries) samples.push(await trial(round));
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, percentile(samples.slice(1), 0.5)]));
}

/** Gives what `work` gives, and tells `record` how long it took. */
export async function timed(record, name, work) {
  const start = performance.now();
  const result = await work();
  record(name, performance.now() - start);
  return result;
}
