import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, parse } from 'node:path';
import { describeError, didYouMean, OrchError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { isRecord } from '../base/located.js';
import { isInside } from '../base/paths.js';
import { listSome, slug } from '../base/text.js';
import type { Project } from '../project/project.js';
import { type Config, foldersAbove } from './config.js';
import { isDocumentName, isWorkflow, parseDocument } from './format/document.js';

export const WORKFLOW_FOLDER = 'orchestrations';

/** What a file says of itself. It is only parsed for this; `validate` looks further. */
interface Summary {
  name: string;
  description: string;
  version: string;
  tags: string[];
  steps: number;
  trigger: string;
  enabled: boolean;
  /** Why the file cannot be read. */
  problem?: string;
}

export interface Entry extends Summary {
  id: string;
  file: string;
}

/** What a person has said about one file. */
export interface Choices {
  /** True for a file that was registered, and false for one that was removed from view. */
  listed?: boolean;
  enabled?: boolean;
  tags?: string[];
}

/** Where to look: the project's state, and the folder that the command was given in. */
export interface Library {
  project: Project;
  config: Config;
  cwd: string;
}

type Index = Record<string, { stamp: string; summary?: Summary }>;

const CHOICES = 'workflow-choices';
const INDEX = 'workflow-index';
const DEEPEST_FOLDER = 8;

/** A server or a dashboard lists again and again. An entry holds for as long as its stamp does, whoever wrote it. */
const indexes = new WeakMap<Project, Index>();
const ids = new WeakMap<Summary, string>();

export function idOf(name: string, file: string): string {
  const hash = process.getBuiltinModule('node:crypto').hash('sha256', file);
  return `${slug(name) || 'workflow'}-${hash.slice(0, 4)}`;
}

/** The folder whose workflows are listed without being registered. It need not exist. */
export function workflowFolder({ project, config, cwd }: Library): string {
  const { scanDirectory } = config;
  if (scanDirectory) {
    const inner = join(scanDirectory, WORKFLOW_FOLDER);
    return basename(scanDirectory) === WORKFLOW_FOLDER && !existsSync(inner) ? scanDirectory : inner;
  }
  if (isInside(project.root, cwd)) return join(project.root, WORKFLOW_FOLDER);
  const candidates = foldersAbove(cwd).map((folder) => join(folder, WORKFLOW_FOLDER));
  return candidates.find((folder) => existsSync(folder)) ?? join(cwd, WORKFLOW_FOLDER);
}

/** The YAML and JSON files in a folder. Hidden folders, node_modules and links to folders are not entered. */
export function filesIn(folder: string, recursive: boolean, depth = 0): string[] {
  if (!existsSync(`${folder}/`)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || entry.name === 'node_modules') return [];
    if (!entry.isDirectory()) return isDocumentName(entry.name) ? path : [];
    return recursive && depth < DEEPEST_FOLDER ? filesIn(path, true, depth + 1) : [];
  });
}

export const choicesOf = (project: Project) => project.meta.get<Record<string, Choices>>(CHOICES) ?? {};

export function choose(project: Project, files: string | string[], change: (current: Choices) => Choices): void {
  project.write(() => {
    const all = choicesOf(project);
    for (const file of [files].flat()) all[file] = { ...all[file], ...change(all[file] ?? {}) };
    project.meta.set(CHOICES, all);
  });
}

/** The files that may hold a listed workflow. */
export function knownFiles(library: Library): string[] {
  const choices = choicesOf(library.project);
  const registered = Object.keys(choices).filter((file) => choices[file]?.listed);
  const files = new Set([...filesIn(workflowFolder(library), library.config.recursive), ...registered]);
  return [...files].filter((file) => choices[file]?.listed !== false);
}

/** Every known workflow by name, or those of some known files. A file is parsed again only when it has changed. */
export async function listWorkflows(library: Library, files?: string[]): Promise<Entry[]> {
  const { project } = library;
  const choices = choicesOf(project);
  const known = indexes.get(project) ?? project.meta.get<Index>(INDEX) ?? {};
  const index: Index = {};
  const entries: Entry[] = [];
  for (const file of files ?? knownFiles(library)) {
    const { enabled, tags } = choices[file] ?? {};
    const stamp = stampOf(file);
    const { summary } = known[file]?.stamp === stamp ? known[file] : { summary: await summarise(file) };
    index[file] = { stamp, summary };
    if (!summary) continue;
    const id = ids.get(summary) ?? idOf(summary.name, file);
    ids.set(summary, id);
    const own = {
      enabled: enabled ?? summary.enabled,
      tags: tags ? cleanTags([...summary.tags, ...tags]) : summary.tags,
    };
    entries.push({ id, ...summary, ...own, file });
  }
  const changed = Object.keys(index).some((file) => index[file]?.stamp !== known[file]?.stamp);
  const whole = files ? Object.assign(known, index) : index;
  indexes.set(project, whole);
  if (changed) project.meta.set(INDEX, whole);
  return entries.sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** The workflows among some files, whether or not they are registered. */
export async function entriesOf(files: string[]): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const file of files) {
    const summary = await summarise(file);
    if (summary) entries.push({ id: idOf(summary.name, file), ...summary, file });
  }
  return entries;
}

export function stampOf(file: string): string {
  try {
    const { ino, ctimeMs, size } = statSync(file);
    return `${ino}:${ctimeMs}:${size}`;
  } catch {
    return 'absent';
  }
}

export const cleanTags = (tags: string[]): string[] => [...new Set(tags.map((tag) => tag.trim().toLowerCase()))];

/** Undefined for a document of some other kind. */
async function summarise(file: string): Promise<Summary | undefined> {
  const blank = { name: parse(file).name, description: '', version: '1.0.0', tags: [], steps: 0, trigger: 'manual' };
  try {
    const { value } = await parseDocument(readText(file), file);
    if (!isWorkflow(value)) return undefined;
    const trigger = isRecord(value.trigger) ? value.trigger : {};
    return {
      name: String(value.name ?? '').trim() || blank.name,
      description: String(value.description ?? '').trim(),
      version: String(value.version ?? blank.version),
      tags: cleanTags([value.tags ?? []].flat().map(String)),
      steps: Array.isArray(value.steps) ? value.steps.length : 0,
      trigger: String(trigger.type ?? blank.trigger).toLowerCase(),
      enabled: String(trigger.enabled).toLowerCase() !== 'false',
    };
  } catch (error) {
    return { ...blank, enabled: true, problem: describeError(error) };
  }
}

/** The entry that a person means: by id, by name in any letter case, by its file's name, or by the start of an id. */
export function findEntry(entries: Entry[], reference: string, { exact = false } = {}): Entry | undefined {
  const typed = reference.trim().toLowerCase();
  const tests: ((entry: Entry) => boolean)[] = [
    ({ id }) => id === typed,
    ({ name }) => name.toLowerCase() === typed,
    ({ file }) => parse(file).name.toLowerCase() === typed,
    ({ id }) => !exact && id.startsWith(typed),
  ];
  const found = tests.map((test) => entries.filter(test)).find((matches) => matches.length > 0) ?? [];
  if (found.length <= 1) return found[0];
  const which = listSome(found.map(({ id, file }) => `${id} (${file})`));
  throw new OrchError(`"${reference}" matches more than one workflow: ${which}.`, { fix: 'Give its id or its file.' });
}

export function needEntry(entries: Entry[], reference: string, options?: { exact?: boolean }): Entry {
  const entry = findEntry(entries, reference, options);
  if (entry) return entry;
  const names = entries.map(({ name }) => name);
  throw new OrchError(`There is no workflow "${reference}".${didYouMean(reference, names)}`, {
    fix: 'See `orch list`, or add its file with `orch register <file>`.',
  });
}
