// Time limits count only the time for which this process ran: not a laptop's sleep, a stopped job or a clock change.

/** How often a clock must be read. A gap of much more than this is taken for a sleep. */
export const TICK_MS = 1000;
const LONGEST_GAP_MS = 2 * TICK_MS;

/** Gives a function that tells how long this process has been awake since. Call it at least once a tick. */
export function awakeClock(): () => number {
  let last = performance.now();
  let awake = 0;
  return () => {
    const now = performance.now();
    awake += Math.min(now - last, LONGEST_GAP_MS);
    last = now;
    return awake;
  };
}

/** Calls `onDue` once `remainingMs` has run out. That is asked each tick, given the time awake. Returns the cancel. */
export function whenDue(remainingMs: (awakeMs: number) => number, onDue: () => void, { ref = true } = {}): () => void {
  const awake = awakeClock();
  let timer: NodeJS.Timeout | undefined;
  let looks = 0;
  const look = () => {
    const left = remainingMs(awake());
    if (left <= 0) return onDue();
    // A limit that is paused just short of its end must not keep the processor busy.
    timer = setTimeout(look, Math.min(Math.max(left, Math.min(++looks, 20)), TICK_MS));
    if (!ref) timer.unref();
  };
  look();
  return () => clearTimeout(timer);
}

const timedOut = () => new DOMException('The operation was aborted due to timeout', 'TimeoutError');

/** `AbortSignal.timeout`, in time awake. 0 is no limit. It holds no process open, so `stop` only saves its ticks. */
export function timeLimit(ms: number, reason: () => Error = timedOut): { signal: AbortSignal; stop(): void } {
  const controller = new AbortController();
  const expire = () => controller.abort(reason());
  const stop = ms ? whenDue((awake) => ms - awake, expire, { ref: false }) : () => {};
  return { signal: controller.signal, stop };
}
