import { setTimeout as sleep } from 'node:timers/promises';
import { timed } from '../measure.js';

const DIFF = 'export const value1 ';
const opened = (key, text, back = '╭ Tasks') => [
  [key, text],
  ['esc', back],
];
// A key, or words after `type`, and what shows that it has been acted on.
const KEYS = [
  ['G', '╭ Goals'],
  ['A', '╭ Agents'],
  ['L', '╭ Actions'],
  ['W', 'flow0'],
  ['M', 'Sums'],
  ['P', '╭ Plan'],
  ['I', '╭ Inbox'],
  ['G', '╭ Goals'],
  ['T', DIFF],
  ['end', 'Old task'],
  ['home', DIFF],
  [']', '[Checks]'],
  [']', '#1 succeeded'],
  [']', 'Held'],
  [']', 'the last line'],
  [']', DIFF],
  ['m', 'value30 '],
  ['m', '╭ Tasks'],
  ['! v', /› Review +file 1/],
  ['end', /▸ +\d+ \+export/],
  ['esc', '╭ Tasks'],
  ['s', 'first 10'],
  ['s', /╭ Tasks \d/],
  ['g', 'by goal'],
  ['g', /╭ Tasks \d+ ─/],
  ...opened('n', 'Title'),
  ...opened('e', '╭ Edit'),
  ...opened('x', 'What'),
  ...opened('?', '╭ Help'),
  ...opened('R', '╭ report'),
  ...opened('$', /╭ cost|Nothing was spent/),
  ...opened(',', '╭ Settings'),
  ...opened('h', '╭ Agent shop'),
  ...opened('o', '╭ Deploy'),
  ...opened('@', '╭ Message'),
  ['/', 'Set up orch'],
  ...opened('type task show ', /tsk_0+ +Old task 0|tsk_\w+ +In review/, '? help'),
  ['\\', 'Search:'],
  ...opened('type task 7', 'matching "task 7"', /╭ Tasks \d+ ─/),
  ['W', 'flow0'],
  ['enter', '› Runs'],
  ...opened('enter', '› Steps', '› Runs'),
  ['esc', '╭ Workflows'],
  ...opened('n', '╭ New workflow', '╭ Workflows'),
  ['P', '╭ Planner'],
  ...opened('n', '╭ New plan', '╭ Planner'),
  ['b', '╭ Browse'],
  ...opened('enter', '› Sessions', /╭ Planner \d/),
  ['A', '╭ Agents'],
  ...opened('n', '╭ New agent', '╭ Agents'),
  ['G', '╭ Goals'],
  ...opened('n', '╭ New goal', '╭ Goals'),
];

export async function* keys(sandbox, project, record) {
  for (;;) {
    const terminal = project.terminal(sandbox.orchScript);
    const shows = (text) =>
      terminal.drawn((screen) => (text instanceof RegExp ? text.test(screen) : screen.includes(text)));
    try {
      await timed(record, 'first frame', () => shows('In review'));
      for (const [at, [key, text]] of KEYS.entries()) {
        await sleep(100);
        if (key.startsWith('type ')) terminal.type(key.slice('type '.length));
        else terminal.press(key.replace('! ', ''));
        await timed(record, `${key} (key ${at + 1})`, () => shows(text));
      }
    } finally {
      await terminal.close();
    }
    yield;
  }
}
