import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { join } from 'node:path';
import { writeAtomic } from '../base/files.js';
import { isAlive } from '../base/process.js';
import { copyDatabase, copyFiles, filesIn } from './backups.js';
import { startDetachedIn } from './detach.js';
import { automaticCopyOf } from './places.js';
import type { Project } from './project.js';

const DELAY_MS = 5000;
/** Up to this size a copy costs less than starting a process to make it. */
const SMALL_BYTES = 2 ** 20;

const due = new Map<Project, NodeJS.Timeout>();
let hooked = false;

/** Has the automatic copy brought up to date soon, and at the latest when this process ends. */
export function copySoon(project: Project): void {
  if (due.has(project)) return;
  if (!hooked) process.on('exit', () => [...due.keys()].forEach(copyIfDue));
  hooked = true;
  due.set(project, setTimeout(copyIfDue, DELAY_MS, project).unref());
}

export function copyIfDue(project: Project): void {
  if (!due.has(project)) return;
  clearTimeout(due.get(project));
  due.delete(project);
  try {
    if (!existsSync(project.root)) return;
    // Only this process can still read a database whose file was deleted.
    if (project.db.bytes <= SMALL_BYTES || project.db.place !== 'there') refreshCopy(project);
    else startCopier(project);
  } catch {
    // The last copy stands, and a command whose own work is stored has not failed. `orch doctor` tells of it.
  }
}

const copierFile = (project: Project) => join(project.dataDir, 'copier.json');

function startCopier(project: Project): void {
  const file = copierFile(project);
  if (existsSync(file) && isAlive(JSON.parse(readFileSync(file, 'utf8')))) return;
  writeAtomic(file, JSON.stringify(startDetachedIn(project.root, 'backup', 'refresh')));
}

/** The background process. It waits, so that a burst of commands shares one copy, and it gives way to them. */
export async function runCopier(project: Project): Promise<void> {
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  await new Promise((resolve) => setTimeout(resolve, DELAY_MS));
  rmSync(copierFile(project), { force: true });
  if (existsSync(project.root)) refreshCopy(project);
}

export function refreshCopy(project: Project): void {
  const { db, dir, dataDir, root } = project;
  if (db.place === 'replaced' || !existsSync(dataDir)) return;
  const folder = automaticCopyOf(root);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  copyDatabase(db, folder);
  const files = new Set(filesIn(dir));
  const changed = [...files].filter((file) => !isCurrent(join(dir, file), join(folder, file)));
  copyFiles(dir, folder, changed, { link: true });
  // What went together with the database is what the copy is for.
  if (db.place !== 'there') return;
  for (const file of filesIn(folder)) if (!files.has(file) && file !== 'config.yml') rmSync(join(folder, file));
}

function isCurrent(source: string, copy: string): boolean {
  const [original, kept] = [source, copy].map((file) => statSync(file, { throwIfNoEntry: false }));
  return !original || (original.size === kept?.size && original.ctimeMs <= kept.ctimeMs);
}
