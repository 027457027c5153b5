// Records hold paths, and a project's data folder is named after its root. Both follow a project to its new place.
import { existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { retireAutomaticCopy } from './backups.js';
import type { Database } from './database.js';
import { OWNER_FILE } from './discover.js';
import { dataDirOf } from './places.js';
import type { Project } from './project.js';
import { changeSealed } from './sealed.js';
import { shareRepository, startAfresh } from './siblings.js';

interface Place {
  root: string;
  inode?: number;
}

const KEY = 'place';
/** Made again when needed. They hold installs, which may not work from another path. */
const REMADE = /^(?:checks|spares|warming)\b/;

const inodeOf = (folder: string) => statSync(folder, { throwIfNoEntry: false })?.ino;

/** Notes where the project is. If it was moved or copied there, makes it at home and gives what to tell the user. */
export function settleIn(project: Project): string | undefined {
  const here = { root: project.root, inode: inodeOf(project.root) };
  // One folder may have two paths, as through a bind mount.
  const isHere = (place?: Place) => place && place.inode === here.inode && inodeOf(place.root) === here.inode;
  if (isHere(project.meta.get<Place>(KEY))) return undefined;
  return project.db.transaction(() => {
    const before = project.meta.get<Place>(KEY);
    project.meta.set(KEY, here);
    if (!before || before.root === here.root) return undefined;
    const moved = before.inode === here.inode || !existsSync(before.root);
    retireAutomaticCopy(here.root);
    if (moved) moveData(dataDirOf(before.root), project.dataDir);
    else project.db.run('DELETE FROM children');
    rewriteRecords(project.db, (json) => {
      const repointed = repoint(json, { [dataDirOf(before.root)]: project.dataDir, [before.root]: here.root });
      return moved ? repointed : disown(repointed);
    });
    // These are kept under their file's path.
    project.db.exec("UPDATE OR REPLACE triggers SET id = doc->>'$.id'");
    project.db.run('UPDATE OR REPLACE meta SET key = replace(key, ?, ?)', `:${before.root}/`, `:${here.root}/`);
    const sibling = !moved && shareRepository(before.root, here.root);
    if (sibling) startAfresh(project);
    project.wake();
    if (moved) return `This project has moved from ${before.root}. Its workspaces and backups came along.`;
    return sibling
      ? `This project is a copy of ${before.root}, in the same repository. The work so far stays there; unfinished tasks start afresh here.`
      : `This project is a copy of ${before.root}. It gets workspaces of its own, and leaves those alone.`;
  });
}

function moveData(from: string, to: string, depth = 0): void {
  for (const entry of existsSync(from) ? readdirSync(from, { withFileTypes: true }) : []) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (depth === 0 && (entry.name === OWNER_FILE || REMADE.test(entry.name))) rmSync(source, { recursive: true });
    else if (!existsSync(target)) renameSync(source, target);
    else if (depth === 0 && entry.isDirectory()) moveData(source, target, 1);
  }
}

/** Changes the strings in JSON that are one of the folders, or a path under it. */
function repoint(json: string, folders: Record<string, string>): string {
  const pairs = Object.entries(folders).map((pair) => pair.map((path) => JSON.stringify(path).slice(0, -1)));
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (text) => {
    const [from, to] = pairs.find(([path]) => text === `${path}"` || text.startsWith(`${path}/`)) ?? [];
    return from ? to + text.slice(from.length) : text;
  });
}

/** The processes and Jobs that a copy's records name work for the original. To the copy they have ended. */
const disown = (json: string) =>
  json.replace(/("pid":\d+,"started":")/g, '$1original:').replaceAll('"in_job":true', '"in_job":false');

function rewriteRecords(db: Database, change: (json: string) => string): void {
  const tables = db.all<{ name: string }>(
    `SELECT list.name FROM sqlite_schema AS list, pragma_table_info(list.name) AS field
      WHERE list.type = 'table' AND field.name = 'doc' AND list.name != 'events'`,
  );
  const rewrite = (table: string, key: string, column: string, only = 'true') => {
    for (const { id } of db.all<{ id: string }>(`SELECT ${key} AS id FROM ${table} WHERE ${only}`)) {
      const { json = '' } =
        db.get<{ json: string }>(`SELECT ${column} AS json FROM ${table} WHERE ${key} = ?`, id) ?? {};
      const changed = changeSealed(json, change);
      if (changed !== json) db.run(`UPDATE ${table} SET ${column} = ? WHERE ${key} = ?`, changed, id);
    }
  };
  rewrite('meta', 'key', 'value', `key != '${KEY}'`);
  for (const { name } of tables) rewrite(name, 'rowid', 'doc');
}
