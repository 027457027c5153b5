import type { TaskRow } from '../../engine/commands/screen/types.js';
import { send } from '../../store/commands.js';
import { onRow, onRows } from '../action.js';
import { placeLine } from '../run-row.js';
import { START_OF_DIFF, tab } from '../tab.js';
import { taskColumns } from '../task-row.js';
import { paragraphs } from '../text.js';
import { handBack, pickResult, raceTask, tellTask } from '../wizards/review.js';
import { editTask, newTask, rejectTask } from '../wizards/tasks.js';
import { openReview } from './review.js';

const hasEnded = ({ status }: TaskRow) => status === 'failed' || status === 'cancelled';
const isRacing = ({ race }: TaskRow) => race === 'open' || race === 'entrant';
const its = ({ status }: TaskRow) => `this one is ${status.replace('in_progress', 'running')}`;
const unlessInReview = (verb: string) => (task: TaskRow) =>
  task.status === 'review' ? undefined : `Only a task in review can be ${verb}; ${its(task)}.`;

export const tasksTab = tab<TaskRow>({
  title: 'Tasks',
  key: 'T',
  list: 'tasks',
  empty: () => 'No tasks yet. Press n to add one, then r to run it.',
  caption: ({ grouped, screen }) =>
    [grouped && 'by goal', screen?.summary.backlog && 'new ones wait for your reviews'].filter(Boolean).join(' · '),
  columns: (task, { now }) => taskColumns(task, now),
  panes: [
    { title: 'Output', reads: 'log' },
    {
      title: 'Diff',
      command: ({ id }) => ['task', 'diff', id],
      live: ({ status }) => status === 'in_progress',
      glance: START_OF_DIFF,
      preview: ({ status }) => (status === 'review' ? ['--saved'] : undefined),
    },
    { title: 'Checks', reads: 'checks' },
    { title: 'Attempts', reads: 'attempts' },
    { title: 'Race', for: ({ race }) => !!race, command: ({ id }) => ['task', 'race', id] },
    { title: 'Info', command: ({ id }) => ['task', 'show', id] },
  ],
  firstPane({ status, runId, lines, race }) {
    // After a race the output ends with whichever entrant spoke last, which may be one that failed.
    if (race === 'open' || (race === 'over' && status === 'done')) return 'Race';
    return !runId ? 'Info' : status === 'review' && lines ? 'Diff' : 'Output';
  },
  // The rest of a race's note is its ranking, which has a pane.
  banner: ({ note, where, race }) =>
    note ? paragraphs(`▲ ${note}`, 'warn').slice(0, race === 'open' ? 1 : 3) : placeLine(where),
  actions: [
    { keys: ['n'], label: 'new', help: 'Add a task', slash: ['task add'], run: newTask },
    onRows<TaskRow>({
      keys: ['r'],
      label: (task) => (hasEnded(task) ? 'retry' : 'run'),
      help: 'Run it; a failed or cancelled task starts again',
      slash: ['run', 'task retry'],
      whyNot(task, { screen }) {
        if (task.status === 'review') return 'It is in review: a approves it, x sends it back.';
        if (task.takenOver) return 'You have taken it over: u hands it back.';
        if (task.status === 'done' || task.status === 'in_progress') return `There is nothing to start; ${its(task)}.`;
        return screen?.summary.agents ? undefined : 'There is no agent to run it. Press A, then n or h, to add one.';
      },
      commands: (task) => [...(hasEnded(task) ? [['task', 'retry', task.id]] : []), ['run', task.id]],
    }),
    onRows<TaskRow>({
      keys: ['a'],
      label: 'approve',
      help: 'Approve it, and land it on the base branch',
      slash: ['task approve'],
      whyNot: unlessInReview('approved'),
      commands: ({ id }) => [['task', 'approve', id]],
    }),
    onRow<TaskRow>({
      keys: ['x'],
      label: 'reject',
      help: 'Send it back to its agent, with a reason',
      slash: ['task reject'],
      whyNot: unlessInReview('rejected'),
      run: rejectTask,
    }),
    onRow<TaskRow>({
      keys: ['v'],
      label: ({ status }) => (status === 'review' ? 'review' : undefined),
      help: 'Review its diff line by line, and comment',
      slash: ['task comment'],
      whyNot: ({ runId, race }) =>
        race === 'open' ? 'Select one of its entrants.' : runId ? undefined : 'It has not run yet.',
      run: openReview,
    }),
    onRow<TaskRow>({
      keys: ['t'],
      label: ({ status }) => (status === 'in_progress' ? 'tell' : undefined),
      help: 'Send its agent a correction, also while it works',
      slash: ['task tell'],
      whyNot: (task) =>
        hasEnded(task) || task.status === 'done' ? `No agent would read it; ${its(task)}.` : undefined,
      run: (session, task) => tellTask(session, task),
    }),
    onRow<TaskRow>({
      keys: ['u'],
      label: ({ status, takenOver }) => (takenOver ? 'hand back' : status === 'in_progress' ? 'take over' : undefined),
      help: "Take over its conversation in the agent's own program, or hand it back",
      slash: ['task takeover', 'task handback'],
      whyNot: ({ runId }) => (runId ? undefined : 'It has not run yet.'),
      run: (session, task) =>
        task.takenOver ? handBack(session, task) : send(session, [['task', 'takeover', task.id]]),
    }),
    onRow<TaskRow>({
      keys: ['b'],
      label: (task) => (isRacing(task) ? 'pick' : 'race'),
      help: 'Race several agents on it, or pick the best of its race',
      slash: ['task race', 'task pick'],
      whyNot(task, { screen }) {
        if (isRacing(task)) return undefined;
        if (['in_progress', 'review', 'done'].includes(task.status)) return `It cannot be raced; ${its(task)}.`;
        return (screen?.summary.agents ?? 0) > 1 ? undefined : 'A race needs two agents. Press h to hire one.';
      },
      run: (session, task) => (isRacing(task) ? pickResult(session, task) : raceTask(session, task)),
    }),
    onRows<TaskRow>({
      keys: ['p'],
      help: 'Approve it as a pull request: push its branch, and open one with gh',
      whyNot: unlessInReview('proposed'),
      confirm: (subject) => `Push ${subject} and open a pull request?`,
      commands: ({ id }) => [['task', 'approve', id, '--pr']],
    }),
    onRows<TaskRow>({
      keys: ['c'],
      label: 'cancel',
      help: 'Cancel it, stopping its agent; the work is kept',
      slash: ['task cancel'],
      whyNot: (task) =>
        hasEnded(task) || task.status === 'done' ? `There is nothing to cancel; ${its(task)}.` : undefined,
      commands: ({ id }) => [['task', 'cancel', id]],
    }),
    onRow<TaskRow>({
      keys: ['e'],
      label: 'edit',
      help: 'Edit it, or give it to another agent',
      slash: ['task edit', 'task assign'],
      run: editTask,
    }),
    onRows<TaskRow>({
      keys: ['d'],
      label: 'delete',
      help: 'Delete it; z brings it back',
      slash: ['task delete'],
      whyNot: ({ status }) => (status === 'in_progress' ? 'It is running. Press c to cancel it first.' : undefined),
      commands: ({ id }) => [['task', 'delete', id]],
    }),
    {
      keys: ['s'],
      label: ({ collapsed }) => (collapsed ? 'show all' : undefined),
      help: 'Show all tasks, or only the first ten',
      run: (session) => session.remember({ collapsed: !session.get().collapsed }),
    },
    {
      keys: ['g'],
      help: 'Group by goal, or stop grouping',
      run: (session) => session.remember({ grouped: !session.get().grouped }),
    },
  ],
});
