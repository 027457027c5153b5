import type { SqlValue } from '../../project/database.js';
import type { Project } from '../../project/project.js';
import type { Table } from '../../project/table.js';
import type { Query, Row, Screen } from './types.js';

/** A stretch of a list that can be read in part. A list is its sections, end to end. */
export interface Section {
  count: number;
  heading?: boolean;
  read(offset: number, limit: number): Row[];
  /** The row's position in the section, or -1. */
  find(id: string): number;
}

/** Only the items in view are made into rows. */
export const mappedSection = <T extends { id: string }>(items: T[], row: (item: T) => Row): Section => ({
  count: items.length,
  read: (offset, limit) => items.slice(offset, offset + limit).map(row),
  find: (id) => items.findIndex((item) => item.id === id),
});

export const fixedSection = (rows: Row[]): Section => mappedSection(rows, (row) => row);

/** The items whose text has every word of the search, in any letter case. */
export function searched<T>(items: T[], search: string, textOf: (item: T) => string): T[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return items;
  return items.filter((item) => words.every((word) => textOf(item).toLowerCase().includes(word)));
}

export const searchedSection = <R extends Row>(rows: R[], search: string, textOf: (row: R) => string): Section =>
  fixedSection(searched(rows, search, textOf));

interface Selection<T> {
  where: string;
  params?: SqlValue[];
  order: string;
  row(record: T): Row;
}

export function tableSection<T extends { id: string }>(
  project: Project,
  table: Table<T>,
  { where, params = [], order, row }: Selection<T>,
): Section {
  const from = `FROM ${table.options.name} WHERE ${where}`;
  // By `n`, which every index holds, so that no record is read on the way to those that are wanted.
  const stretch = `WHERE n IN (SELECT n ${from} ORDER BY ${order} LIMIT ? OFFSET ?) ORDER BY ${order}`;
  const position = `SELECT at FROM (SELECT n, row_number() OVER (ORDER BY ${order}) - 1 AS at ${from}) WHERE n = ? LIMIT 1`;
  return {
    count: table.count(project, `WHERE ${where}`, ...params),
    read: (offset, limit) => table.select(project, stretch, ...params, limit, offset).map(row),
    find(id) {
      const member = project.db.get<{ n: number }>(`SELECT n ${from} AND id = ?`, ...params, id);
      return (member && project.db.get<{ at: number }>(position, ...params, member.n))?.at ?? -1;
    },
  };
}

/** The same section, which does not read again what was in its last read. */
export function keepingWindow(section: Section): Section {
  let kept = { offset: 0, rows: [] as Row[] };
  return {
    ...section,
    read(offset, limit) {
      const start = offset - kept.offset;
      if (start >= 0 && start + limit <= kept.rows.length) return kept.rows.slice(start, start + limit);
      kept = { offset, rows: section.read(offset, limit) };
      return kept.rows;
    },
  };
}

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(most, value));
const lengthOf = (sections: Section[]) => sections.reduce((sum, { count }) => sum + count, 0);

/** The rows that fit, scrolled as little as keeps the selection in view. */
export function windowOf(
  sections: Section[],
  { cursor, height, limit }: Pick<Query, 'cursor' | 'height' | 'limit'>,
): Pick<Screen, 'cursor' | 'rows' | 'length' | 'total'> {
  const length = Math.min(lengthOf(sections), limit ?? Number.POSITIVE_INFINITY);
  const at = (index: number) => slice(sections, index, index + 1)[0];

  let index = cursor.index;
  if (cursor.id && at(index)?.id !== cursor.id) index = positionOf(sections, cursor.id) ?? index;
  index = clamp(index, 0, length - 1);
  if (at(index)?.kind === 'heading') index += (cursor.backwards && index > 0) || index === length - 1 ? -1 : 1;

  // A row of context on each side, which also keeps a heading in view above its first row.
  const margin = height > 2 ? 1 : 0;
  const top = clamp(clamp(cursor.top, index + margin - height + 1, index - margin), 0, length - height);
  const rows = slice(sections, top, Math.min(length, top + height));
  return {
    cursor: { index, top, id: rows[index - top]?.id },
    rows,
    length,
    total: lengthOf(sections.filter(({ heading }) => !heading)),
  };
}

function slice(sections: Section[], from: number, to: number): Row[] {
  let start = 0;
  return sections.flatMap(({ count, read }) => {
    const offset = Math.max(0, from - start);
    const limit = Math.min(count, to - start) - offset;
    start += count;
    return limit > 0 ? read(offset, limit) : [];
  });
}

function positionOf(sections: Section[], id: string): number | undefined {
  let start = 0;
  for (const { count, find } of sections) {
    const found = count > 0 ? find(id) : -1;
    if (found >= 0) return start + found;
    start += count;
  }
  return undefined;
}
