import type { Line, WorkflowRow } from '../../engine/commands/screen/types.js';
import { inFull, send } from '../../store/commands.js';
import { onRow, onRows } from '../action.js';
import { clock, day } from '../format.js';
import { costColumns, isLive, stateColumn, statusColumn, troubleOf } from '../run-row.js';
import { tab, unchanging } from '../tab.js';
import { muted, paragraphs, say } from '../text.js';
import { answering } from './inbox.js';
import { cancelRun, hasRun, outputPane } from './runs.js';

const wizards = () => import('../wizards/workflows.js');

const DAY_MS = 86_400_000;

/** When it fires next, or else what fires it or why nothing does. A time, unlike a countdown, needs no redrawing. */
function triggerNote({ firing }: WorkflowRow, now: number): Line {
  if (!firing) return [];
  const { type, status, next_at, queued } = firing;
  if (queued > 0) return [say(`${queued} queued`, 'accent')];
  if (status === 'no server') return [say(status, 'warn')];
  if (status !== 'armed' && status !== 'running') return [muted(status.replace('active ', ''))];
  if (!next_at) return [muted(type)];
  return [say(`◷ ${Date.parse(next_at) - now < DAY_MS ? clock(next_at, 5) : day(next_at).slice(0, 6)}`)];
}

const hasTrigger = ({ firing }: WorkflowRow) => firing !== undefined;
const unlessTriggered = (row: WorkflowRow) =>
  hasTrigger(row) ? undefined : 'It has no trigger. Press e to give it one, or r to run it.';

export const workflowsTab = tab<WorkflowRow>({
  title: 'Workflows',
  key: 'W',
  list: 'workflows',
  empty: () => 'No workflows yet. Press n to make one from a template, or type /register and a file.',
  columns: (row, { now }) => [
    row.problem ? stateColumn('✗ broken', 'bad') : statusColumn(row.run, now, row.ask),
    { content: [say(row.title)], note: row.description },
    { content: triggerNote(row, now), width: 10 },
    ...costColumns(row.run, now, 66),
  ],
  opens: ({ title, runId }) => (runId ? { list: 'Runs', of: title, title } : undefined),
  panes: [
    { title: 'Last run', for: hasRun, reads: 'steps' },
    outputPane,
    { title: 'Trigger', for: hasTrigger, command: ({ file }) => ['triggers', 'get', file] },
    { title: 'Graph', command: ({ file }) => ['graph', file], live: unchanging },
    { title: 'Info', command: ({ file }) => ['get', file], live: unchanging },
  ],
  banner: (row) => (row.problem ? paragraphs('Press e to put it right.', 'warn') : troubleOf(row, row.run)),
  actions: [
    {
      keys: ['n'],
      label: 'new',
      help: 'Make a workflow from a template',
      slash: ['new'],
      run: async (session) => (await wizards()).newWorkflow(session),
    },
    ...answering,
    onRow<WorkflowRow>({
      keys: ['r'],
      label: ({ run }) => (isLive(run) ? 'run again' : 'run'),
      help: 'Run it, after a form of its inputs',
      slash: ['run'],
      run: async (session, row) => (await wizards()).runWorkflow(session, row),
    }),
    onRow<WorkflowRow>({
      keys: ['b'],
      label: 'fire',
      help: 'Fire its trigger now; this is what starts a loop',
      slash: ['triggers fire'],
      whyNot: unlessTriggered,
      run: async (session, row) => (await wizards()).runWorkflow(session, row, 'fire'),
    }),
    cancelRun,
    onRow<WorkflowRow>({
      keys: ['e'],
      label: 'edit',
      help: 'Edit it in $EDITOR; it is saved only when valid',
      slash: ['edit'],
      run: (session, { file }) => send(session, [['edit', file]]),
    }),
    onRow<WorkflowRow>({
      keys: ['t'],
      label: 'dry run',
      help: 'Show what each step would do, and do none of it',
      run: async (session, row) => (await wizards()).runWorkflow(session, row, 'dry'),
    }),
    onRow<WorkflowRow>({
      keys: ['v'],
      help: 'Validate it',
      slash: ['validate'],
      run: (session, { file }) => send(session, [['validate', file]], inFull),
    }),
    onRows<WorkflowRow>({
      keys: ['p'],
      label: ({ firing }) => (firing?.enabled ? 'disable' : 'enable'),
      help: 'Disable its trigger, or enable it',
      whyNot: unlessTriggered,
      commands: ({ file, firing }) => [['triggers', firing?.enabled ? 'disable' : 'enable', file]],
    }),
    onRows<WorkflowRow>({
      keys: ['d'],
      label: 'remove',
      help: 'Take it off the list; its file and its runs stay',
      confirm: (subject) => `Take ${subject} off the list? /register brings a file back.`,
      commands: ({ id }) => [['remove', id]],
    }),
  ],
});
