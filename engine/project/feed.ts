import { type FSWatcher, watch } from 'node:fs';
import type { Level, Project } from './project.js';

/** An entry of the activity feed. `seq` only grows, across all processes. */
export interface FeedEvent {
  seq: number;
  ts: string;
  level: Level;
  event: string;
  [field: string]: unknown;
}

const read = (project: Project, clause: string, ...params: number[]): FeedEvent[] =>
  project.db
    .all<{ seq: number; doc: string }>(`SELECT seq, doc FROM events ${clause}`, ...params)
    .map(({ seq, doc }) => ({ ...JSON.parse(doc), seq }));

/** Entries newer than `seq`, oldest first; all of them unless `most` is given. */
export const eventsAfter = (project: Project, seq: number, most = -1): FeedEvent[] =>
  read(project, 'WHERE seq > ? ORDER BY seq LIMIT ?', seq, most);

/** The last `count` entries, oldest first. */
export const lastEvents = (project: Project, count: number): FeedEvent[] =>
  read(project, 'ORDER BY seq DESC LIMIT ?', count).reverse();

export const lastSeq = (project: Project): number => lastEvents(project, 1)[0]?.seq ?? 0;

/**
 * Calls `onChange` soon after any process commits, never inside a transaction; a burst gives one call. It is also
 * called once when the watch is in place, so nothing falls in between. Returns the function that stops it.
 */
export function watchChanges(project: Project, onChange: () => void): () => void {
  let pending: NodeJS.Immediate | undefined;
  let stopped = false;
  const changed = () => {
    if (stopped) return;
    pending ??= setImmediate(() => {
      pending = undefined;
      onChange();
    });
  };
  let fallback: NodeJS.Timeout | undefined;
  const poll = () => {
    if (!stopped) fallback ??= setInterval(changed, 250);
  };
  project.listeners.add(changed);
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(project.wakeFile, changed).on('error', poll);
  } catch {
    // The system is out of watches, or the file is gone.
    poll();
  }
  changed();
  return () => {
    stopped = true;
    clearImmediate(pending);
    clearInterval(fallback);
    project.listeners.delete(changed);
    watcher?.close();
  };
}

/**
 * Resolves with the first truthy result of `look`, which is tried now, after each commit, and every `pollMs` for what
 * no commit announces, such as a process dying. Rejects when `signal` aborts or `look` throws.
 */
export function waitFor<T>(
  project: Project,
  look: () => T | undefined | false,
  { signal, pollMs = 1000 }: { signal?: AbortSignal; pollMs?: number } = {},
): Promise<T> {
  let cleanUp = () => {};
  return new Promise<T>((resolve, reject) => {
    let settled = false;
    const attempt = () => {
      if (settled) return;
      try {
        signal?.throwIfAborted();
        const found = look();
        if (!found) return;
        resolve(found);
      } catch (error) {
        reject(error);
      }
      settled = true;
    };
    attempt();
    if (settled) return;
    const stop = watchChanges(project, attempt);
    const timer = setInterval(attempt, pollMs);
    signal?.addEventListener('abort', attempt);
    cleanUp = () => {
      stop();
      clearInterval(timer);
      signal?.removeEventListener('abort', attempt);
    };
  }).finally(() => cleanUp());
}
