import { chmodSync, closeSync, constants, existsSync, mkdirSync, openSync, statSync, writeSync } from 'node:fs';
import { basename, join } from 'node:path';
import { OrchError } from '../base/errors.js';
import { writeAtomic } from '../base/files.js';
import { addEnvFileSecrets } from '../base/find-secrets.js';
import { maskJson } from '../base/mask.js';
import { now } from '../base/time.js';
import { copyIfDue, copySoon } from './automatic-copy.js';
import { retireAutomaticCopy } from './backups.js';
import { Database, type SqlValue } from './database.js';
import { findRoot, OWNER_FILE, STATE_DIR } from './discover.js';
import { migrate } from './migrations.js';
import { databaseOf, dataDirOf } from './places.js';
import { settleIn } from './relocate.js';
import { findBackedUpRoot, hasDatabase, revive } from './revive.js';
import { loadSettings, type Settings } from './settings.js';

export type Level = 'info' | 'warn' | 'error';

const EVENTS_KEPT = 20_000;
// Records, logs and caches stay out of git; what people write may be committed.
export const GITIGNORE = ['/*', '!/config.yml', '!/shop/', '!/orgs/', '!/skills/', '!/workflows/', ''].join('\n');

/** One open project: its folders, settings and database. */
export class Project {
  /** `.orchestry` in the root. */
  readonly dir: string;
  readonly configFile: string;
  /** Rewritten after each commit, to wake other processes. */
  readonly wakeFile: string;
  readonly db: Database;
  /** Called after each commit of this process. Use `watchChanges`, which also hears other processes. */
  readonly listeners = new Set<() => void>();
  /** What opening it found that the user should hear of. */
  readonly remarks: string[] = [];
  readonly #wake: number;
  #settings: { stamp: string; value: Settings } | undefined;
  #dataDir: string | undefined;
  #commits = 0;

  /** Opens the project at `root`, making its state if there is none. */
  constructor(readonly root: string) {
    this.dir = join(root, STATE_DIR);
    this.configFile = join(this.dir, 'config.yml');
    this.wakeFile = join(this.dir, 'wake');
    addEnvFileSecrets(join(root, '.env'));
    const file = databaseOf(root);
    const fresh = !hasDatabase(root);
    if (fresh) mkdirSync(this.dir, { recursive: true });
    const earlier = fresh && retireAutomaticCopy(root);
    if (earlier)
      this.remarks.push(
        `The earlier records of this folder are kept in ${earlier}. \`orch restore\` brings them back.`,
      );
    this.db = new Database(file);
    try {
      if (fresh) chmodSync(file, 0o600);
      migrate(this.db);
    } catch (cause) {
      this.db.close();
      throw cause;
    }
    if (fresh && !existsSync(join(this.dir, '.gitignore'))) writeAtomic(join(this.dir, '.gitignore'), GITIGNORE);
    this.#wake = openSync(this.wakeFile, constants.O_WRONLY | constants.O_CREAT);
    const arrival = settleIn(this);
    if (arrival) this.remarks.push(arrival);
  }

  /** The settings in effect, read again whenever config.yml has changed. Throws while the file is broken. */
  get settings(): Settings {
    const stat = statSync(this.configFile, { throwIfNoEntry: false });
    const stamp = `${stat?.ino}:${stat?.mtimeMs}:${stat?.size}`;
    if (this.#settings?.stamp !== stamp) this.#settings = { stamp, value: loadSettings(this.configFile) };
    return this.#settings.value;
  }

  get name(): string {
    return this.settings.project.name ?? basename(this.root);
  }

  /** This project's folder in the user's data folder, made on first use. */
  get dataDir(): string {
    if (!this.#dataDir) {
      const folder = dataDirOf(this.root);
      if (!existsSync(join(folder, OWNER_FILE))) {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeAtomic(join(folder, OWNER_FILE), this.root);
      }
      this.#dataDir = folder;
    }
    return this.#dataDir;
  }

  /** Runs `work` in one transaction, then wakes every watcher if it changed anything. Calls may nest. */
  write<T>(work: () => T): T {
    if (this.db.inTransaction) return this.db.transaction(work);
    const { changes, place } = this.db;
    if (place === 'replaced') this.db.assertInPlace();
    const result = this.db.transaction(work);
    if (this.db.changes !== changes) this.wake();
    // What is written to a deleted file lives on only in the copy, from which the next command may start at any time.
    if (place === 'gone') copyIfDue(this);
    return result;
  }

  /** One statement, which is atomic as it is, as a `write`. Gives the number of rows changed. */
  change(sql: string, ...params: SqlValue[]): number {
    return this.db.inTransaction ? this.db.run(sql, ...params) : this.write(() => this.db.run(sql, ...params));
  }

  /** Tells every watcher to look again. `write` does this; call it after changing a file that they read. */
  wake(): void {
    copySoon(this);
    writeSync(this.#wake, `${process.pid}:${++this.#commits}`.padEnd(24), 0);
    for (const listener of this.listeners) listener();
  }

  /** Adds an entry to the activity feed, such as `emit('task:created', { taskId, title })`. */
  emit(event: string, fields: Record<string, unknown> = {}, level: Level = 'info'): void {
    const doc = JSON.stringify({ ts: now(), level, event, ...fields }, maskJson);
    this.write(() => {
      this.db.run('INSERT INTO events (doc) VALUES (?)', doc);
      this.db.run('DELETE FROM events WHERE seq <= last_insert_rowid() - ?', EVENTS_KEPT);
    });
  }

  /** Small shared values, such as the scheduler's lease. Setting `undefined` removes one. */
  readonly meta = {
    get: <T>(key: string): T | undefined => {
      const row = this.db.get<{ value: string }>('SELECT value FROM meta WHERE key = ?', key);
      return row && JSON.parse(row.value);
    },
    set: (key: string, value: unknown): void => {
      if (value === undefined) this.change('DELETE FROM meta WHERE key = ?', key);
      else this.change('INSERT OR REPLACE INTO meta VALUES (?, ?)', key, JSON.stringify(value));
    },
  };

  close(): void {
    copyIfDue(this);
    this.db.close();
    closeSync(this.#wake);
  }
}

/** Opens the project that `cwd` belongs to. Records that were deleted come back from their copy, unless `afresh`. */
export function openProject(cwd: string, { afresh = false } = {}): Project {
  const found = findRoot(cwd);
  const lost = afresh || (found && hasDatabase(found)) ? undefined : (found ?? findBackedUpRoot(cwd));
  const remark = lost && revive(lost);
  const root = lost && hasDatabase(lost) ? lost : found;
  if (!root) {
    throw new OrchError(`There is no orch project in ${cwd} or above it.`, {
      kind: 'uninitialised',
      fix: 'Run `orch init` in your repository.',
    });
  }
  const project = new Project(root);
  if (remark) project.remarks.push(remark);
  return project;
}
