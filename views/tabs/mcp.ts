import type { ListedRow, RunRow, ServerRow } from '../../engine/commands/screen/types.js';
import type { Parameter } from '../../engine/mcp/parameters.js';
import { inFull, send } from '../../store/commands.js';
import type { Session } from '../../store/session.js';
import { crumbOf, type State } from '../../store/state.js';
import { onRow } from '../action.js';
import { costColumns, stateColumn, statusColumn } from '../run-row.js';
import { list, type Pane, tab, unchanging } from '../tab.js';
import { muted, paragraphs, say } from '../text.js';
import type { Visit } from '../wizards/mcp.js';
import { cancelRun, hasRun, keepingActions, outputPane, runColumns, type WithRun } from './runs.js';

const wizards = () => import('../wizards/mcp.js');
const CONNECT_PATIENCE_MS = 30_000;

const reportPane: Pane<WithRun> = { title: 'Report', for: hasRun, reads: 'report' };
const firstPane = ({ run }: WithRun) => (run?.status === 'running' ? 'Output' : 'Report');
const unlessCollection = ({ server }: ServerRow) =>
  server ? 'This server has no tests yet. Press t, call a tool, and save the call with s.' : undefined;
const runTests = async (session: Session, file: string) => (await wizards()).runTests(session, file);

export const mcpTab = tab<ServerRow>({
  title: 'MCP',
  key: 'M',
  list: 'servers',
  empty: () => 'No tests of MCP servers yet. Press n to connect to a server, call a tool, and save the call as a test.',
  columns: ({ id, title, server, problem, run }, { now }) => [
    problem ? stateColumn('✗ broken', 'bad') : server ? stateColumn('○ server', 'muted') : statusColumn(run, now),
    { content: [say(title)], note: id === title ? '' : server ? id.split(' ')[0] : id },
    { content: [muted(run?.status === 'running' ? (run.progress ?? '') : '')], width: 7, from: 66, align: 'right' },
    ...costColumns(run, now).slice(0, 1),
  ],
  opens: ({ file, title, runId }) => (runId ? { list: 'Reports', of: file, title } : undefined),
  panes: [
    reportPane,
    outputPane,
    {
      title: 'Steps',
      for: ({ server }) => !server,
      command: ({ file }) => ['mcp', 'validate', file],
      live: unchanging,
    },
    { title: 'Info', for: ({ server }) => !!server, lines: () => [[muted('Press t to connect and see its tools.')]] },
  ],
  firstPane,
  actions: [
    {
      keys: ['n'],
      label: 'connect',
      help: 'Connect to a server by its command or URL, and see its tools',
      slash: ['mcp inspect', 'mcp new'],
      run: async (session) => (await wizards()).newConnection(session),
    },
    onRow<ServerRow>({
      keys: ['r'],
      label: 'run',
      help: 'Run the collection',
      slash: ['mcp run'],
      whyNot: unlessCollection,
      run: (session, { file }) => runTests(session, file),
    }),
    onRow<ServerRow>({
      keys: ['t'],
      label: 'tools',
      help: 'Connect to its server, and see its tools',
      patienceMs: CONNECT_PATIENCE_MS,
      run: async (session, row) => (await wizards()).connectTo(session, row),
    }),
    cancelRun,
    onRow<ServerRow>({
      keys: ['v'],
      label: 'lint',
      help: "Lint its server's tools, and catch stray output",
      slash: ['mcp check'],
      run: (session, { file, server }) =>
        send(session, [['mcp', 'check', file, ...(server ? [`--server=${server}`] : [])]], inFull),
    }),
  ],
});

export const reportsList = list<RunRow>({
  title: 'Reports',
  list: 'reports',
  empty: () => 'No reports are left. Press esc to go back.',
  columns: (row, state) => runColumns(row, state).slice(0, -1),
  panes: [reportPane, outputPane],
  firstPane,
  actions: [
    {
      keys: ['r'],
      label: 'run again',
      help: 'Run the collection again',
      run: (session) => runTests(session, crumbOf(session.get())?.of ?? ''),
    },
    cancelRun,
    ...keepingActions,
  ],
});

/** `shape` is its type, or for an array or an object what its JSON looks like. */
export type ToolParameter = Parameter & { shape: string };

export interface ToolItem {
  name: string;
  description: string;
  parameters: ToolParameter[];
}

type ToolRow = ListedRow<ToolItem>;

const visitOf = (state: State) => crumbOf(state)?.kept as Visit;
const callOf = (state: State, { id }: ToolRow) => visitOf(state).calls.get(id);
const savedIn = (state: State) => visitOf(state).file;

export const toolsList = list<ToolRow>({
  title: 'Tools',
  list: 'given',
  empty: () => 'This server has no tools. Press esc to go back.',
  columns(row, state) {
    const call = callOf(state, row);
    const mark = call?.saved ? say('★', 'good') : call?.result.isError ? say('✗', 'bad') : say(call ? '✓' : '', 'good');
    return [
      { content: [mark], width: 1 },
      { content: [say(row.title)], note: row.item.description },
    ];
  },
  panes: [
    {
      title: 'Tool',
      lines: ({ item: { description, parameters } }) => [
        ...paragraphs(description),
        ...parameters.map(({ name, shape, required, description: about }) => [
          say(`${name} `, 'accent'),
          muted(`${shape}${required ? '' : ', optional'}  `),
          say(about),
        ]),
      ],
    },
    { title: 'Result', lines: (row, state) => callOf(state, row)?.lines ?? [[muted('Press enter to call it.')]] },
  ],
  firstPane: (row, state) => (callOf(state, row) ? 'Result' : 'Tool'),
  actions: [
    onRow<ToolRow>({
      keys: ['enter', 'c'],
      label: 'call',
      help: 'Call it, after a form made from its schema',
      patienceMs: CONNECT_PATIENCE_MS,
      run: async (session, row) => (await wizards()).callTool(session, row.item),
    }),
    onRow<ToolRow>({
      keys: ['s'],
      label: 'save as test',
      help: 'Save the last call, and checks of its result, as a test',
      whyNot(row, state) {
        const call = callOf(state, row);
        return call ? (call.saved ? 'That call is saved already.' : undefined) : 'Press enter to call it first.';
      },
      run: async (session, { id }) => (await wizards()).saveCall(session, id),
    }),
    {
      keys: ['r'],
      label: 'run tests',
      help: "Run this server's saved tests",
      whyNot: (state) => (savedIn(state) ? undefined : 'No test is saved yet. Call a tool, then press s.'),
      run: (session) => runTests(session, savedIn(session.get()) ?? ''),
    },
  ],
});
