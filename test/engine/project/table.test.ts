import { expect, test } from 'vitest';
import { tasks } from '../../../engine/board/records.js';
import { addTask } from '../../../engine/board/tasks.js';
import { tempProject } from '../../support/project.js';

test('a record is found by its whole name in any letter case, and no character is a wildcard', () => {
  const { project } = tempProject();
  const titles = ['Écrire ÅÄÖ', 'Écrire ÅÄÖ again', '100% done', '100x done', 'a_b', 'axb', 'C:\\dir', '👩‍💻 Go'];
  for (const title of titles) addTask(project, { title });
  for (const title of titles) {
    expect([title.toUpperCase(), title.toLowerCase()].map((typed) => tasks.need(project, typed).title)).toEqual([
      title,
      title,
    ]);
  }
  for (const typed of ['Ecrire AAO', '100%', 'x'.repeat(60_000)]) {
    expect(() => tasks.need(project, typed)).toThrow('There is no task');
  }
});
