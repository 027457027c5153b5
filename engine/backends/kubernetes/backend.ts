import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { awakeClock } from '../../base/clock.js';
import { OrchError } from '../../base/errors.js';
import { backoff } from '../../base/time.js';
import { needCluster } from '../choice.js';
import { type Backend, type Coordinator, GRACE_MS, type Placement } from '../contract.js';
import { openStore } from '../store.js';
import { delayOf, hasEnded, lossOf, type Sighting } from './causes.js';
import { type Cluster, isPassing, reachCluster, refusal, statusOf } from './cluster.js';
import { forget, jobFolder, jobFor, jobName, type Owner } from './job.js';
import { withView } from './watch.js';

type Store = ReturnType<typeof openStore>;

const TRIES = 6;
/** How long after a pod has ended its last words may take to show on the volume, and its cause in the watches. */
const SETTLE_MS = 1000;

/** A Job for each piece of work. Its name comes from the ticket, so a restarted coordinator finds it again. */
export const kubernetes: Backend = async (placement, coordinator) => {
  const { settings, runId, step } = placement;
  needCluster(settings, placement.pod?.image);
  if (!existsSync(settings.store)) {
    throw new OrchError(`The shared volume is not mounted at ${settings.store}.`, {
      kind: 'adapter',
      fix: `Mount the claim ${settings.claim} there, or set kubernetes.store.`,
    });
  }
  const name = jobName(runId, step, placement.ticket());
  const store = openStore(jobFolder(settings, name), { run_id: runId, step_id: step }, coordinator);

  await withView(settings.namespace, async (cluster, sight) => {
    const adopted = store.started() || sight(name).job !== undefined;
    if (adopted) placement.note(`Carrying on with the Job ${name}.`);
    else if (coordinator.signal.aborted) return;
    else await ask('create Jobs', 409, () => create(cluster, name, placement));
    try {
      await attend(name, placement, coordinator, store, () => sight(name), adopted);
    } finally {
      if (coordinator.signal.aborted || !coordinator.done()) {
        await remove(cluster, name).catch((error) => placement.note(`The Job ${name} is left. ${error.message}`));
      }
    }
  });
};

const create = ({ batch, namespace }: Cluster, name: string, placement: Placement) =>
  batch.createNamespacedJob({ namespace, body: jobFor(name, placement) });

const remove = ({ batch, namespace }: Cluster, name: string) =>
  ask('delete Jobs', 404, () => batch.deleteNamespacedJob({ namespace, name, propagationPolicy: 'Background' }));

/** Makes a request that is safe to repeat. The status `already` means that it is done. */
async function ask(doing: string, already: number, request: () => Promise<unknown>): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return void (await request());
    } catch (error) {
      // A 409 is also how the server reports a race between two requests to count against a quota.
      const raced = statusOf(error) === 409 && !String((error as { body?: string }).body).includes('AlreadyExists');
      if (statusOf(error) === already && !raced) return;
      if (tries === TRIES || !(raced || isPassing(error))) throw refusal(error, doing);
      await sleep(backoff(tries, 250, 4000));
    }
  }
}

async function attend(
  name: string,
  placement: Placement,
  coordinator: Coordinator,
  store: Store,
  sight: () => Sighting,
  adopted: boolean,
): Promise<void> {
  const { start_timeout_seconds } = placement.settings;
  const awake = awakeClock();
  let [known, where, noted] = [adopted, '', ''];
  let lost: { error: OrchError; at: number } | undefined;
  let stopBy: number | undefined;

  for (; ; await sleep(store.pause())) {
    const [seen, now] = [sight(), awake()];
    const node = seen.pod?.spec?.nodeName;
    const here = node ? `job ${name} on ${node}` : `job ${name}`;
    if (here !== where && (node || !where)) placement.placed(here);
    where = here;

    if (coordinator.signal.aborted && !store.started()) return;
    await store.look();
    if (coordinator.done()) return;
    if (coordinator.signal.aborted) {
      if (stopBy === undefined) store.send({ type: 'cancel' });
      stopBy ??= now + GRACE_MS;
      if (now > stopBy) return;
    }

    // The watch may not have shown a new Job yet.
    known ||= seen.job !== undefined;
    const error = known ? lossOf(seen) : undefined;
    if (error) lost = { error, at: lost?.at ?? now };
    // A pod that is being removed may still be handing in its work.
    const silent = !store.started() || store.left() || hasEnded(seen.pod);
    if (lost && now > lost.at + (silent ? SETTLE_MS : GRACE_MS)) {
      if (coordinator.signal.aborted) return;
      throw lost.error;
    }
    if (lost || store.started()) continue;

    const delay = delayOf(seen);
    if (now > start_timeout_seconds * 1000) {
      const fix = `See \`kubectl get events -n ${placement.settings.namespace}\`, or raise kubernetes.start_timeout_seconds.`;
      throw delay ?? new OrchError(`The Job ${name} did not start in ${start_timeout_seconds} s.`, { fix });
    }
    if (delay && delay.message !== noted) placement.note(`Waiting. ${delay.message}`);
    noted = delay?.message ?? noted;
  }
}

/** Deletes a Job that no coordinator is attending to. */
export async function abandon(owner: Owner, ticket: string): Promise<void> {
  await remove(reachCluster(owner.settings.namespace), jobName(owner.runId, owner.step, ticket));
  forget(owner, ticket);
}
