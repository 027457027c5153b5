import { clip } from '../../base/text.js';
import { now } from '../../base/time.js';
import type { Project } from '../../project/project.js';
import { termsOf } from '../terms.js';

export interface KbEntry {
  id: number;
  ts: string;
  session: string;
  run_id: string | null;
  goal: string;
  agent: string;
  fingerprint: string;
  content: string;
}

export type KbHit = Omit<KbEntry, 'content'> & { snippet: string };

const CONTENT_CHARS = 20_000;
const SNIPPET_CHARS = 1200;
const MOST_TERMS = 32;
/** Ranking costs time for every entry that matches, so a word in more entries than this counts as common. */
const MOST_RANKED = 1000;
const COLUMNS = 'kb.id, ts, session, run_id, kb.goal, agent, fingerprint';

export function addToKb(project: Project, entry: Omit<KbEntry, 'id' | 'ts'>): void {
  const { session, run_id, goal, agent, fingerprint, content } = entry;
  const values = [session, run_id, clip(goal, CONTENT_CHARS), agent, fingerprint, clip(content, CONTENT_CHARS)];
  const sql = 'INSERT INTO kb (ts, session, run_id, goal, agent, fingerprint, content) VALUES (?, ?, ?, ?, ?, ?, ?)';
  project.change(sql, now(), ...values);
}

export const kbEntry = (project: Project, id: number): KbEntry | undefined =>
  project.db.get<KbEntry>(`SELECT ${COLUMNS}, content FROM kb WHERE id = ?`, id);

/** With no `session`, all of them. */
type Within = { session?: string; limit: number };

export const latestInKb = (project: Project, { session, limit }: Within): KbHit[] =>
  project.db.all<KbHit>(
    `SELECT ${COLUMNS}, substr(content, 1, 300) AS snippet FROM kb WHERE ?1 IS NULL OR session = ?1 ORDER BY id DESC LIMIT ?2`,
    session ?? null,
    limit,
  );

/**
 * The best entries by BM25 that hold any of the text's words. The text is never read as a query. Entries with a rare
 * word come first, however old; the newest of those with only common words fill what room is left.
 */
export function searchKb(project: Project, text: string, { session, limit }: Within): KbHit[] {
  const scope = session === undefined ? '' : `scope:"${Buffer.from(session).toString('hex')}0" AND `;
  const query = (terms: string[]) => `${scope}{goal content}:(${terms.map((term) => `"${term}"`).join(' OR ')})`;
  /** The id below which the matches are too many to rank; undefined when all can be. */
  const floorOf = (terms: string[]) =>
    project.db.get<{ id: number }>(
      'SELECT rowid AS id FROM kb_text(?) ORDER BY rowid DESC LIMIT 1 OFFSET ?',
      query(terms),
      MOST_RANKED,
    )?.id;
  const ranked = (terms: string[], floor = 0) =>
    project.db.all<KbHit>(
      `SELECT ${COLUMNS}, snippet(kb_text, 1, '', '', '…', 64) AS snippet FROM kb_text(?1) JOIN kb ON kb.id = kb_text.rowid
        WHERE kb_text.rowid > CAST(?2 AS INTEGER) ORDER BY rank LIMIT ?3`,
      query(terms),
      floor,
      limit,
    );

  const terms = termsOf(text, /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu, MOST_TERMS);
  const rare = terms.filter((term) => floorOf([term]) === undefined);
  const hits = rare.length > 0 ? ranked(rare) : [];
  if (hits.length < limit && rare.length < terms.length) {
    hits.push(...ranked(terms, floorOf(terms)).filter(({ id }) => !hits.some((hit) => hit.id === id)));
  }
  return hits.slice(0, limit).map((hit) => ({ ...hit, snippet: clip(hit.snippet, SNIPPET_CHARS) }));
}

/** Removes the entries that match all that is given, and counts them. */
export const forgetInKb = (project: Project, { ids, session }: { ids?: number[]; session?: string }): number =>
  project.write(() =>
    project.db.run(
      'DELETE FROM kb WHERE (?1 IS NULL OR id IN (SELECT value FROM json_each(?1))) AND (?2 IS NULL OR session = ?2)',
      ids ? JSON.stringify(ids) : null,
      session ?? null,
    ),
  );
