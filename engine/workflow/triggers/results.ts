import { whenDue } from '../../base/clock.js';
import { watchChanges } from '../../project/feed.js';
import type { Project } from '../../project/project.js';

const UNFINISHED = `SELECT id FROM runs WHERE id IN (SELECT value FROM json_each(?))
  AND (+status IN ('running', 'waiting') OR doc->>'$.interrupted')`;

/** Waits for runs to end. However many wait, there is one watcher, and one query for each change. */
export function runEndings(project: Project) {
  const waiting = new Set<{ id: string; done(ended: boolean): void }>();
  let unwatch: (() => void) | undefined;
  const look = () => {
    if (waiting.size === 0) return;
    const rows = project.db.all<{ id: string }>(UNFINISHED, JSON.stringify([...waiting].map(({ id }) => id)));
    const unfinished = new Set(rows.map(({ id }) => id));
    for (const { id, done } of waiting) if (!unfinished.has(id)) done(true);
  };
  return {
    /** False when the time runs out or `close` comes first. 0 is no limit. */
    ended: (id: string, timeoutMs: number) =>
      new Promise<boolean>((resolve) => {
        const done = (ended: boolean) => {
          stopClock();
          waiting.delete(waiter);
          resolve(ended);
        };
        const waiter = { id, done };
        const late = () => done(false);
        const stopClock = whenDue((awake) => (timeoutMs || Infinity) - awake, late);
        waiting.add(waiter);
        unwatch ??= watchChanges(project, look);
        if (project.db.all(UNFINISHED, JSON.stringify([id])).length === 0) done(true);
      }),
    close() {
      unwatch?.();
      look();
      for (const { done } of waiting) done(false);
    },
  };
}
