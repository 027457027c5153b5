import { existsSync } from 'node:fs';
import { addSecret } from '../../base/mask.js';
import { isInside } from '../../base/paths.js';
import { type LoadOptions, loadWorkflow } from '../format/load.js';
import type { Workflow } from '../format/schema.js';
import { choicesOf, cleanTags, type Entry, idOf, knownFiles, type Library, listWorkflows } from '../registry.js';
import { forgetVersion, hasGoodVersion, type Kept, lastGood } from './last-good.js';
import { covers, listProfiles, type Profile } from './profiles.js';
import type { TriggerSpec } from './schema.js';

/** A workflow whose trigger is not manual. */
export interface Trigger extends Pick<Entry, 'id' | 'name' | 'file' | 'tags' | 'enabled' | 'problem'> {
  type: string;
  /** The last version that loaded. Both are absent while there has been none. */
  workflow?: Workflow;
  spec?: TriggerSpec;
  /** Why it does not fire by itself now. */
  off?: 'disabled' | 'broken' | 'no active profile' | 'scheduler off';
}

export interface Book {
  triggers: Trigger[];
  profiles: Profile[];
}

interface Reading {
  /** Each workflow as it was first read, for a server that does not follow edits. */
  pinned?: Map<string, Kept<Workflow>>;
  /** Some of the known files; all of them by default. */
  files?: string[];
  /** The workflows in those files, if they have just been listed. */
  listed?: Entry[];
}

/** Where triggered runs work: the project's root, wherever in it the server was started. */
export const workFolder = ({ project, cwd }: Library): string => (isInside(project.root, cwd) ? project.root : cwd);

/** The triggers as the files, the switches and the profiles have them now. Only a changed file is parsed again. */
export async function readBook(
  library: Library,
  { pinned, listed, files = knownFiles(library) }: Reading = {},
): Promise<Book> {
  const { project, config } = library;
  const entries = new Map((listed ?? (await listWorkflows(library, files))).map((entry) => [entry.file, entry]));
  const profiles = await listProfiles(library);
  const choices = choicesOf(project);
  const servers = JSON.stringify(config.mcps.map(({ name }) => name));
  const triggers: Trigger[] = [];

  // An edit can break a file so far that it is no longer taken for a workflow.
  for (const file of files) {
    const entry = entries.get(file);
    const declared = entry !== undefined && entry.trigger !== 'manual';
    if (!declared && !(hasGoodVersion(project, file) && existsSync(file))) continue;
    const kept =
      pinned?.get(file) ?? (await lastGood(project, file, (onRead) => load(file, { ...config, onRead }), servers));
    const { value: workflow, problem } = kept;
    if (workflow) pinned?.set(file, kept);
    const spec = workflow?.trigger;
    if (workflow && !problem && (spec?.type ?? 'manual') === 'manual') {
      forgetVersion(project, file);
      continue;
    }
    const name = workflow?.name ?? entry?.name ?? file;
    const tags = cleanTags([...(workflow?.tags ?? []), ...(choices[file]?.tags ?? [])]);
    const enabled = choices[file]?.enabled ?? spec?.enabled ?? true;
    const type = spec?.type ?? entry?.trigger ?? 'manual';
    const trigger: Trigger = { id: idOf(name, file), name, file, tags, enabled, type, problem, workflow, spec };
    if (!spec) trigger.off = 'broken';
    else if (!enabled) trigger.off = 'disabled';
    else if (!profiles.some((one) => one.active && covers(one, trigger))) trigger.off = 'no active profile';
    else if (!config.enableScheduler && (type === 'scheduler' || type === 'loop')) trigger.off = 'scheduler off';
    triggers.push(trigger);
  }
  return { triggers: triggers.sort((a, b) => (a.id < b.id ? -1 : 1)), profiles };
}

async function load(file: string, options: LoadOptions): Promise<Workflow> {
  const { workflow } = await loadWorkflow(file, options);
  const secret = workflow.trigger?.type === 'webhook' ? workflow.trigger.secret : undefined;
  if (secret && !secret.includes('{{')) addSecret(secret);
  return workflow;
}

/** The file alone if it is a known one, for reading only its trigger. */
export const onlyFile = (library: Library, file: string): string[] =>
  knownFiles(library).filter((known) => known === file);

export const problemNote = ({ problem, workflow }: Trigger): string | undefined =>
  problem && (workflow ? `The file is broken, so its last good version is in use. ${problem}` : problem);
