import { OrchError } from '../base/errors.js';
import type { Database } from './database.js';

/** A table of JSON documents. `n` is the order of creation; each column is a copy of a field, for indexes. */
const documents = (name: string, columns: Record<string, string> = {}) =>
  `CREATE TABLE ${name} (n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, ${Object.entries(columns)
    .map(([column, field]) => `${column} AS (doc->>'$.${field}') STORED, `)
    .join('')}doc TEXT NOT NULL);`;

const fields = (...names: string[]) => Object.fromEntries(names.map((name) => [name, name]));

/** How long a run took. A query that spells it so is answered from an index. */
export const RUN_SECONDS = "unixepoch(doc->>'$.finished_at', 'subsec') - unixepoch(started_at, 'subsec')";

/** When a run ended, or else when it began. It too has an index. */
export const RUN_LAST_SEEN = "coalesce(doc->>'$.finished_at', started_at)";

/** Entry `i` takes a database from version `i` to `i + 1`. A released entry never changes. */
const MIGRATIONS = [
  `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, doc TEXT NOT NULL);
  CREATE TABLE children (pid INTEGER PRIMARY KEY, doc TEXT NOT NULL);

  ${documents('runs', fields('kind', 'title', 'status', 'task_id', 'agent_id', 'parent_id', 'started_at'))}
  CREATE INDEX runs_status ON runs (status, started_at);
  CREATE INDEX runs_task ON runs (task_id);
  CREATE INDEX runs_agent ON runs (agent_id);
  CREATE INDEX runs_parent ON runs (parent_id);
  CREATE INDEX runs_started ON runs (started_at);
  CREATE INDEX runs_title ON runs (kind, title);
  CREATE INDEX runs_tally ON runs (kind, status, ${RUN_SECONDS});
  CREATE INDEX runs_named ON runs (title COLLATE NOCASE, started_at);

  CREATE TABLE definitions (hash TEXT PRIMARY KEY, doc TEXT NOT NULL);
  CREATE TABLE run_inputs (run_id TEXT PRIMARY KEY, definition TEXT NOT NULL, doc TEXT NOT NULL);
  CREATE INDEX run_inputs_definition ON run_inputs (definition);
  CREATE TABLE steps (run_id TEXT NOT NULL, name TEXT NOT NULL, doc TEXT NOT NULL, PRIMARY KEY (run_id, name));

  ${documents('inbox', { ...fields('kind', 'status'), task_id: 'taskId', run_id: 'runId' })}
  CREATE INDEX inbox_status ON inbox (status);
  CREATE INDEX inbox_task ON inbox (task_id);
  CREATE INDEX inbox_run ON inbox (run_id);

  ${documents('journal', fields('kind'))}

  ${documents('tasks', {
    ...fields('title', 'status', 'priority', 'assignee', 'updated_at', 'requested', 'team_id', 'parent_id'),
    goal_id: 'goalId',
  })}
  CREATE INDEX tasks_order ON tasks (status, priority, goal_id IS NULL, updated_at DESC);
  CREATE INDEX tasks_recent ON tasks (status, updated_at);
  CREATE INDEX tasks_requested ON tasks (requested) WHERE requested;
  CREATE INDEX tasks_assignee ON tasks (assignee, status) WHERE assignee IS NOT NULL;
  CREATE INDEX tasks_goal ON tasks (goal_id, status) WHERE goal_id IS NOT NULL;
  CREATE INDEX tasks_team ON tasks (team_id) WHERE team_id IS NOT NULL;
  CREATE INDEX tasks_parent ON tasks (parent_id) WHERE parent_id IS NOT NULL;

  CREATE TABLE task_deps (task_id TEXT, needs TEXT, PRIMARY KEY (task_id, needs)) WITHOUT ROWID;
  CREATE INDEX task_deps_needs ON task_deps (needs);
  CREATE TRIGGER task_added AFTER INSERT ON tasks BEGIN
    INSERT INTO task_deps SELECT DISTINCT new.id, value FROM json_each(new.doc, '$.depends_on');
  END;
  CREATE TRIGGER task_changed AFTER UPDATE ON tasks WHEN old.doc->'$.depends_on' IS NOT new.doc->'$.depends_on' BEGIN
    DELETE FROM task_deps WHERE task_id = old.id;
    INSERT INTO task_deps SELECT DISTINCT new.id, value FROM json_each(new.doc, '$.depends_on');
  END;
  CREATE TRIGGER task_deleted AFTER DELETE ON tasks BEGIN
    DELETE FROM task_deps WHERE task_id = old.id;
  END;

  ${documents('agents', fields('name', 'status'))}
  ${documents('goals', fields('title', 'status', 'assignee'))}
  ${documents('teams', fields('name', 'status'))}
  ${documents('messages', fields('status', 'to_agent_id', 'from_agent_id'))}
  CREATE INDEX messages_to ON messages (to_agent_id, status);
  ${documents('context', fields('expires_at'))}

  ${documents('plans', fields('status', 'run_id'))}
  CREATE TABLE credits (
    run_id TEXT, step TEXT, tag TEXT, agent TEXT, fingerprint TEXT, failed INTEGER, score REAL, vote INTEGER,
    PRIMARY KEY (run_id, step)
  );
  CREATE INDEX credits_tag ON credits (tag);

  -- The scope is the session's name as one word that stemming leaves alone.
  CREATE TABLE kb (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ts TEXT, session TEXT, run_id TEXT, goal TEXT, agent TEXT, fingerprint TEXT,
    content TEXT, scope AS (hex(session) || '0')
  );
  CREATE VIRTUAL TABLE kb_text USING fts5 (
    goal, content, scope, content = kb, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
  );
  CREATE TRIGGER kb_added AFTER INSERT ON kb BEGIN
    INSERT INTO kb_text (rowid, goal, content, scope) VALUES (new.id, new.goal, new.content, new.scope);
  END;
  CREATE TRIGGER kb_deleted AFTER DELETE ON kb BEGIN
    INSERT INTO kb_text (kb_text, rowid, goal, content, scope) VALUES ('delete', old.id, old.goal, old.content, old.scope);
  END;

  ${documents('triggers')}
  ${documents('firings', fields('source', 'started'))}
  CREATE INDEX firings_turn ON firings (source, started);

  CREATE TABLE ledger (
    at TEXT, day TEXT, run_id TEXT, task_id TEXT, goal_id TEXT, agent TEXT, model TEXT, usd REAL, tokens INTEGER
  );
  CREATE INDEX ledger_at ON ledger (at);
  ${documents('accounts')}
  CREATE TABLE holdups (run_id TEXT, since TEXT, until TEXT, item_id TEXT);
  CREATE INDEX holdups_run ON holdups (run_id);
  `,
  `
  CREATE INDEX runs_agent_started ON runs (agent_id, started_at);
  CREATE INDEX tasks_taken_over ON tasks (status) WHERE doc->>'$.taken_over';
  `,
  `
  -- Without row ids, a search for any key reads the whole of each long value that it passes.
  ALTER TABLE meta RENAME TO meta_before;
  CREATE TABLE meta (key TEXT PRIMARY KEY NOT NULL, value TEXT NOT NULL);
  INSERT INTO meta SELECT key, value FROM meta_before;
  DROP TABLE meta_before;

  CREATE INDEX runs_last_seen ON runs (${RUN_LAST_SEEN});
  CREATE INDEX journal_kind ON journal (kind);
  CREATE INDEX accounts_capped ON accounts (n) WHERE doc->'$.cap' IS NOT NULL;
  CREATE INDEX tasks_words ON tasks (status, updated_at, n, id, title, assignee, doc->>'$.labels');
  `,
];

/** Brings the database up to date. One written by a newer orch is refused before anything is written. */
export function migrate(db: Database): void {
  const version = () => db.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  const found = version();
  if (found > MIGRATIONS.length) {
    throw new OrchError(
      `${db.file} was written by a newer orch (format ${found}; this one reads up to ${MIGRATIONS.length}). It was left untouched.`,
      { fix: 'Run `orch update` to see how to upgrade.' },
    );
  }
  // A checkpoint waits for the disk twice, so it comes after 16 MB of commits rather than after 4.
  db.exec('PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000');
  if (found === MIGRATIONS.length) return;
  enableWal(db);
  db.transaction(() => {
    for (const sql of MIGRATIONS.slice(version())) db.exec(sql);
    db.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

// Changing the journal mode does not wait for the busy timeout, and several processes may open a new project at once.
export function enableWal(db: Database): void {
  for (let tries = 1; ; tries++) {
    try {
      db.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (tries === 200 || !/locked/.test((error as Error).message)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
    }
  }
}
