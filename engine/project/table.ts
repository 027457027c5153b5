import { didYouMean, OrchError } from '../base/errors.js';
import { listSome } from '../base/text.js';
import type { SqlValue } from './database.js';
import type { Project } from './project.js';

interface TableOptions {
  name: string;
  /** For messages: `task`. */
  noun: string;
  /** What ids start with, so that people may leave it out: `tsk`. */
  prefix?: string;
  /** The column that people may use in place of an id. */
  nameColumn?: 'name' | 'title';
  /** SQL that holds for the records that answer to their name; all do by default. */
  named?: string;
  /** The command that lists these records. */
  listCommand: string;
}

/** A table of JSON documents. `migrations.ts` says which fields are also columns; `n` is the order of creation. */
export class Table<T extends { id: string }> {
  constructor(readonly options: TableOptions) {}

  get(project: Project, id: string): T | undefined {
    return this.first(project, 'WHERE id = ?', id);
  }

  /** `clause` is the SQL after the table's name: `WHERE status = ? ORDER BY n`. */
  select(project: Project, clause = 'ORDER BY n', ...params: SqlValue[]): T[] {
    return project.db
      .all<{ doc: string }>(`SELECT doc FROM ${this.options.name} ${clause}`, ...params)
      .map((row) => JSON.parse(row.doc));
  }

  first(project: Project, clause: string, ...params: SqlValue[]): T | undefined {
    return this.select(project, `${clause} LIMIT 1`, ...params)[0];
  }

  count(project: Project, clause = '', ...params: SqlValue[]): number {
    const sql = `SELECT count(*) AS count FROM ${this.options.name} ${clause}`;
    return project.db.get<{ count: number }>(sql, ...params)?.count ?? 0;
  }

  /** The record that a person means: by id, then by name in any letter case, then by a unique start of its id. */
  need(project: Project, reference: string): T {
    const { name, noun, prefix, nameColumn, named: answers = '1', listCommand } = this.options;
    const typed = reference.trim();
    const exact = this.get(project, typed);
    if (exact) return exact;

    type Label = { id: string; label: string };
    const labels = (clause = '', ...params: string[]) =>
      nameColumn ? project.db.all<Label>(`SELECT id, ${nameColumn} AS label FROM ${name} ${clause}`, ...params) : [];
    const starting = (start: string) =>
      project.db.all<Label>(`SELECT id FROM ${name} WHERE id >= ?1 AND id < ?1 || '~' LIMIT 9`, start);
    const byStart = () => (typed ? [typed, `${prefix}_${typed}`].flatMap(starting) : []);
    // SQLite folds only ASCII, so it is asked for a near match, in which any other character may be anything.
    const near = labels(
      `WHERE n IN (SELECT n FROM ${name} WHERE ${nameColumn} LIKE ? || '%') AND ${answers}`,
      typed.slice(0, 1000).replace(/%|\P{ASCII}/gu, '_'),
    );
    const named = near.filter(({ label }) => label.toLowerCase() === typed.toLowerCase());
    const ids = (named.length > 0 ? named : byStart()).map(({ id }) => id);
    const only = ids.length === 1 ? this.get(project, ids[0] as string) : undefined;
    if (only) return only;
    if (ids.length > 1) {
      throw new OrchError(`"${typed}" matches more than one ${noun}: ${listSome(ids)}.`, { fix: 'Give the whole id.' });
    }
    const hint = didYouMean(
      typed,
      labels().map(({ label }) => label),
    );
    throw new OrchError(`There is no ${noun} "${typed}".${hint}`, { fix: `See \`${listCommand}\`.` });
  }

  /** Stores a new record. An id that is taken is an error. */
  add(project: Project, record: T): T {
    const sql = `INSERT INTO ${this.options.name} (id, doc) VALUES (?, ?)`;
    project.change(sql, record.id, JSON.stringify(record));
    return record;
  }

  /** Stores a record whole, over any with its id. */
  put(project: Project, record: T): T {
    const sql = `INSERT INTO ${this.options.name} (id, doc) VALUES (?, ?)
      ON CONFLICT (id) DO UPDATE SET doc = excluded.doc WHERE doc != excluded.doc`;
    project.change(sql, record.id, JSON.stringify(record));
    return record;
  }

  /** Changes some fields of the stored record, in one transaction. A field set to `undefined` is removed. */
  patch(project: Project, id: string, change: Partial<T> | ((current: T) => Partial<T>)): T {
    return project.write(() => {
      const current = this.get(project, id);
      if (!current) throw new OrchError(`The ${this.options.noun} ${id} no longer exists.`);
      return this.put(project, { ...current, ...(typeof change === 'function' ? change(current) : change) });
    });
  }

  delete(project: Project, id: string): boolean {
    return project.change(`DELETE FROM ${this.options.name} WHERE id = ?`, id) > 0;
  }
}
