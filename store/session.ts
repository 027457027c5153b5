import { createStore } from 'zustand/vanilla';
import type { Tone } from '../engine/commands/blocks.js';
import type { Query } from '../engine/commands/screen/types.js';
import { placeOf, type State, selectedRow, UNSCROLLED, withPlace } from './state.js';
import type { Argv, Memory, Transport } from './transport.js';

/** What the views want to see for a state. */
export interface Wants {
  query(state: State): Query;
  /**
   * The command whose output the detail pane shows. It runs again after every commit, unless it says whether it is
   * `live`: then it runs again when its row changes, and on a timer while it is live. A change of `flags` leaves
   * the last output in view until the next is there. With nothing to show yet, it runs with `preview` added first.
   */
  command(state: State): { argv: Argv; flags?: Argv; preview?: Argv; width: number; live?: boolean } | undefined;
}

export interface Session {
  transport: Transport;
  get(): State;
  set(change: Partial<State>): void;
  subscribe(listener: () => void): () => void;
  /** Brings the mirror up to date with the engine and with the UI state. */
  refresh(): Promise<void>;
  /** Follows the engine's changes until `quit`. */
  follow(): void;
  say(text: string, tone?: Tone): void;
  remember(change: Partial<Omit<Memory, 'history'>>): void;
  /** Aborted by `quit`. */
  signal: AbortSignal;
  quit(): void;
}

const BATCH_MS = 40;
/** Logs grow without a commit, so they are read on a timer while any run is live. */
const TICK_MS = 200;
const COUNTDOWN_MS = 1000;
/** No commit announces that a scheduler has died. */
const LIVENESS_MS = 2000;
const LIVE_COMMAND_MS = 2000;
/** A row that is left sooner than this keeps its preview. */
const DWELL_MS = 250;
const NOTICE_MS = 6000;
const RECENT_OUTPUTS = 8;
const RECENT_LINES = 1000;

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
const sameQuery = ({ items, ...a }: Query, { items: others, ...b }: Query) => items === others && same(a, b);

const dwell = (signal: AbortSignal) =>
  new Promise((resolve) => {
    setTimeout(resolve, DWELL_MS);
    signal.addEventListener('abort', resolve);
  });

export function createSession(transport: Transport, wants: Wants, initial: State): Session {
  const { getState: get, setState: set, subscribe } = createStore<State>(() => initial);
  const stop = new AbortController();
  const say = (text: string, tone?: Tone) =>
    set({ notice: { lines: text.split('\n').map((text) => [{ text, tone }]) } });
  const report = (error: unknown) => say(error instanceof Error ? error.message : String(error), 'bad');

  let following = false;
  let due = Number.POSITIVE_INFINITY;
  let timer: ReturnType<typeof setTimeout> | undefined;
  function refreshIn(ms: number): void {
    if (!following || due <= performance.now() + ms) return;
    due = performance.now() + ms;
    clearTimeout(timer);
    timer = setTimeout(refresh, ms);
  }

  async function refresh(): Promise<void> {
    if (stop.signal.aborted) return;
    // This read stands for the one that was due, so the next key does not wait behind a second.
    clearTimeout(timer);
    due = Number.POSITIVE_INFINITY;
    try {
      const query = wants.query(get());
      const screen = await transport.read(query);
      const state = get();
      if (!sameQuery(query, wants.query(state))) return await refresh();
      if (screen.summary.running > 0 || screen.summary.paused.length > 0) set({ now: Date.now() });
      if (!same(screen, state.screen) || placeOf(state).cursor.index !== screen.cursor.index) {
        // The top of a feed is a place, not a row: it stays at the newest entry.
        const id =
          screen.list === 'activity' && screen.cursor.index === 0 && state.focus === 'list'
            ? undefined
            : screen.cursor.id;
        const moved = screen.cursor.id !== state.screen?.cursor.id;
        set({
          screen,
          now: Date.now(),
          ...withPlace(state, { cursor: { ...screen.cursor, id } }),
          ...(moved && UNSCROLLED),
        });
      }
      // What is wanted depends on what came: the list's length sets the layout, and the row its pane.
      const shape = ({ height, detail }: Query) => [height, detail];
      if (!same(shape(query), shape(wants.query(get())))) return await refresh();
      if (screen.summary.running > 0) refreshIn(TICK_MS);
      else if (screen.summary.paused.length > 0) refreshIn(COUNTDOWN_MS);
      else if (screen.summary.mode !== 'idle') refreshIn(LIVENESS_MS);
      void loadOutput();
    } catch (error) {
      report(error);
    }
  }

  let changes = 0;
  let loaded = '';
  let loading: { argv: Argv; preview?: Argv; stop: AbortController } | undefined;
  /** On a return to a row that has not changed, its last output shows while the command runs again. */
  const recent = new Map<string, State['output']>();
  /** One command at a time, so that holding a key down does not start git for every row passed. */
  async function loadOutput(): Promise<void> {
    const wanted = wants.command(get());
    // A preview is soon over, and is kept for a return.
    if (loading && !loading.preview && !same(loading.argv, wanted?.argv)) loading.stop.abort();
    if (!wanted || stop.signal.aborted) return;
    const { argv, flags = [], width } = wanted;
    const subject = JSON.stringify([argv, selectedRow(get())]);
    if (get().output?.argv !== argv.join(' ') && recent.has(subject)) set({ output: recent.get(subject) });
    if (loading) return;
    const version = wanted.live === undefined ? changes : wanted.live && Math.floor(Date.now() / LIVE_COMMAND_MS);
    const key = JSON.stringify([wanted, selectedRow(get()), version]);
    if (key === loaded) return;
    const preview = get().output?.argv === argv.join(' ') ? undefined : wanted.preview;
    loading = { argv, preview, stop: new AbortController() };
    const { signal } = loading.stop;
    const words = [...argv, ...flags, ...(preview ?? [])];
    if (wanted.preview && !preview && flags.length > 0) await dwell(signal);
    const reply = signal.aborted ? undefined : await transport.run<{ more?: true }>(words, { width, signal });
    loading = undefined;
    loaded = preview || signal.aborted ? '' : key;
    if (reply && !signal.aborted) {
      const output = { argv: argv.join(' '), lines: reply.lines, more: reply.data?.more };
      keep(subject, output);
      if (same(argv, wants.command(get())?.argv ?? argv) && !same(output, get().output)) set({ output });
    }
    await loadOutput();
  }

  function keep(subject: string, output: NonNullable<State['output']>): void {
    recent.delete(subject);
    if (output.lines.length <= RECENT_LINES) recent.set(subject, output);
    for (const old of [...recent.keys()].slice(0, -RECENT_OUTPUTS)) recent.delete(old);
  }

  let noticeTimer: ReturnType<typeof setTimeout> | undefined;
  subscribe(({ notice }, before) => {
    if (notice === before.notice) return;
    clearTimeout(noticeTimer);
    if (!notice || notice.busy || !following) return;
    noticeTimer = setTimeout(() => set({ notice: undefined }), NOTICE_MS * notice.lines.length);
  });

  return {
    transport,
    get,
    set,
    subscribe,
    refresh,
    say,
    signal: stop.signal,
    follow() {
      following = true;
      const unwatch = transport.watch(() => {
        changes++;
        refreshIn(BATCH_MS);
      });
      stop.signal.addEventListener('abort', () => {
        following = false;
        unwatch();
        clearTimeout(timer);
        clearTimeout(noticeTimer);
      });
      void refresh();
    },
    remember(change) {
      set(change);
      transport.remember(change).catch(report);
    },
    quit() {
      loading?.stop.abort();
      stop.abort();
    },
  };
}
