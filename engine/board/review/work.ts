import { didYouMean, OrchError } from '../../base/errors.js';
import type { Project } from '../../project/project.js';
import { type DiffOptions, landingDiff, workspaceDiff } from '../../workspace/diff.js';
import { type PatchFile, readPatch } from '../../workspace/patch.js';
import type { Diff } from '../../workspace/types.js';
import { type Task, tasks } from '../records.js';
import { taskIn } from '../task-actions.js';
import { cleanText } from '../task-fields.js';
import { isOn, type Place, placeOf } from './comments.js';

// Reading a task's work, and commenting on it.

/** What a task changes, or has changed, whatever its state. */
export async function diffOf(
  project: Project,
  { status, landing, work }: Task,
  options?: DiffOptions,
): Promise<Diff & { parts: PatchFile[] }> {
  const none = { files: [], patch: '', truncated: false };
  const landed = status === 'done' && landing;
  const diff = landed
    ? await landingDiff(project, landing, options)
    : work
      ? await workspaceDiff(project, work, options)
      : none;
  return { ...diff, parts: diff.patch ? await readPatch(project, diff.patch) : [] };
}

/** The part of a diff that is about one file. */
export function partOf(parts: PatchFile[], { id }: Task, file: string): PatchFile {
  const part = parts.find(({ path }) => path === file);
  if (part) return part;
  const known = parts.map(({ path }) => path);
  throw new OrchError(`${id} does not change ${file}.${didYouMean(file, known)}`, {
    kind: 'usage',
    fix: `See \`orch task diff ${id} --stat\`.`,
  });
}

const isAt = (comment: Place, place: Place) => placeOf(comment) === placeOf(place);

/** Writes the comment on a line of the diff, in place of any that is there. It waits until it is sent. */
export async function setComment(project: Project, task: Task, place: Place, words: string): Promise<Task> {
  const { path, lines } = partOf((await diffOf(project, task)).parts, task, place.file);
  const found = lines.find((line) => isOn(place, path, line));
  if (!found) {
    throw new OrchError(`${placeOf(place)} is not in the diff of ${task.id}.`, {
      kind: 'usage',
      fix: `See \`orch task diff ${task.id} ${path}\`. A removed line takes its old number and --removed.`,
    });
  }
  const comment = { ...place, code: found.text, text: cleanText(words) };
  return project.write(() => {
    const { id, comments = [] } = taskIn(project, task, ['todo', 'retrying', 'in_progress', 'review'], 'commented on');
    return tasks.patch(project, id, { comments: [...comments.filter((other) => !isAt(other, place)), comment] });
  });
}

export const dropComment = (project: Project, { id }: Task, place: Place): Task =>
  tasks.patch(project, id, ({ comments = [] }) => {
    const kept = comments.filter((other) => !isAt(other, place));
    if (kept.length < comments.length) return { comments: kept.length > 0 ? kept : undefined };
    throw new OrchError(`There is no comment on ${placeOf(place)}.`, { fix: `See \`orch task comment ${id}\`.` });
  });
