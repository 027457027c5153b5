import { statSync } from 'node:fs';
import { backup, DatabaseSync } from '@photostructure/sqlite';
import { OrchError } from '../base/errors.js';
import { damaged, explainFault, isDamage } from './database-faults.js';

// The only module that knows the SQLite binding. Its API is that of `node:sqlite`.

export type SqlValue = string | number | null;
type Statement = ReturnType<InstanceType<typeof DatabaseSync>['prepare']>;

const BUSY_TIMEOUT_MS = 60_000;

const inodeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.ino;

export class Database {
  readonly #connection: InstanceType<typeof DatabaseSync>;
  readonly #statements = new Map<string, Statement>();
  readonly #inode: number | undefined;
  #depth = 0;
  /** Grows whenever `run` changes a row. */
  changes = 0;

  constructor(readonly file: string) {
    try {
      this.#connection = new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
    } catch (cause) {
      throw explainFault(file, cause);
    }
    this.#inode = inodeOf(file);
  }

  /** What has become of the file since it was opened. This connection goes on using the old one. */
  get place(): 'there' | 'gone' | 'replaced' {
    const inode = inodeOf(this.file);
    if (inode === undefined) return 'gone';
    return inode === this.#inode ? 'there' : 'replaced';
  }

  /** What is written to a database whose file was deleted or replaced would be lost. */
  assertInPlace(): void {
    if (this.place === 'there') return;
    throw new OrchError(`${this.file} was deleted, moved or replaced while this orch had it open.`, {
      fix: 'Start orch again. Deleted records then come back from their copy.',
    });
  }

  /** Changes with each commit, whichever process makes it. */
  get version(): string {
    return `${this.get<{ data_version: number }>('PRAGMA data_version')?.data_version} ${this.changes}`;
  }

  get bytes(): number {
    const sql = 'SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size';
    return this.get<{ bytes: number }>(sql)?.bytes ?? 0;
  }

  #explaining<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw explainFault(this.file, error);
    }
  }

  #prepare(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** Statements are cached by their text: pass values as parameters, and lists through `json_each(?)`. */
  all<Row>(sql: string, ...params: SqlValue[]): Row[] {
    return this.#explaining(() => this.#prepare(sql).all(...params)) as Row[];
  }

  get<Row>(sql: string, ...params: SqlValue[]): Row | undefined {
    return this.#explaining(() => this.#prepare(sql).get(...params)) as Row | undefined;
  }

  #step(sql: string, params: SqlValue[] = []) {
    return this.#explaining(() => this.#prepare(sql).run(...params));
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...params: SqlValue[]): number {
    const changed = Number(this.#step(sql, params).changes);
    this.changes += changed;
    return changed;
  }

  exec(sql: string): void {
    this.#explaining(() => this.#connection.exec(sql));
  }

  /** Reads every page. */
  isSound(): boolean {
    try {
      return this.get<{ integrity_check: string }>('PRAGMA integrity_check(1)')?.integrity_check === 'ok';
    } catch (error) {
      if (isDamage((error as Error).cause)) return false;
      throw error;
    }
  }

  assertSound(): void {
    if (!this.isSound()) throw damaged(this.file, "it fails SQLite's integrity check");
  }

  /** Writes the content to a new file. */
  copyTo(file: string): void {
    try {
      this.#prepare('VACUUM INTO ?').run(file);
    } catch (error) {
      throw explainFault(isDamage(error) ? this.file : file, error);
    }
  }

  /** Replaces another database's content in one transaction, so that its open connections carry on. */
  async writeOver(file: string): Promise<void> {
    await backup(this.#connection, file);
  }

  get inTransaction(): boolean {
    return this.#depth > 0;
  }

  /** Runs `work`, which must be synchronous, holding the write lock. A nested call rolls back on its own. */
  transaction<T>(work: () => T): T {
    const nested = this.inTransaction;
    this.#step(nested ? 'SAVEPOINT nested' : 'BEGIN IMMEDIATE');
    this.#depth++;
    try {
      const result = work();
      this.#step(nested ? 'RELEASE nested' : 'COMMIT');
      return result;
    } catch (error) {
      // After some errors, a full disk among them, SQLite has already rolled back.
      if (this.#connection.isTransaction) this.exec(nested ? 'ROLLBACK TO nested; RELEASE nested' : 'ROLLBACK');
      throw error;
    } finally {
      this.#depth--;
    }
  }

  close(): void {
    if (this.#connection.isOpen) this.#connection.close();
  }
}
