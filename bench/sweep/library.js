import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { timed } from '../measure.js';

export async function* library(sandbox, { root }, record) {
  const { openProject } = await import(pathToFileURL(join(sandbox.orchScript, '../library.js')));
  process.env.HOME = sandbox.root;
  for (;;) {
    const project = await timed(record, 'openProject', () => openProject(root));
    const { id } = await timed(record, 'addTask', () =>
      project.addTask({ title: 'By the library', assignee: 'Maker' }),
    );
    await timed(record, 'getTask', () => project.getTask('Landed'));
    await timed(record, '! listTasks', () => project.listTasks());
    await timed(record, '! runTask', () => project.runTask(id));
    await timed(record, 'runWorkflow', () => project.runWorkflow('flow0'));
    await timed(record, 'command', () => project.command(['inbox']));
    await project.close();
    yield;
  }
}
