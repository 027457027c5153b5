import { Box } from 'ink';
import type { ReactNode } from 'react';
import { clip } from '../../engine/base/text.js';
import type { Line, Row } from '../../engine/commands/screen/types.js';
import { placeOf, type State, trailOf } from '../../store/state.js';
import { detailLines, detailOf } from '../detail.js';
import { inside, layoutOf, pageOf, type Size } from '../layout.js';
import { isWelcome, listOf } from '../tabs/index.js';
import { cut, grid, lineWidth, muted, say, wrapAll } from '../text.js';
import { strip } from './header.js';
import { Panel, positionOf } from './lines.js';
import { Wizard } from './wizard.js';

const WELCOME: Line[] = [
  [say('Agents work in their own copies of this repository. Their work lands once its checks pass.')],
  [],
  ...[
    ['enter', 'Deploy a ready-made team and give it a goal'],
    ['h', 'Hire one agent from the shop'],
    ['A n', 'Make an agent of your own'],
    ['n', 'Write a task first'],
    ['W M P', 'Run a workflow, test an MCP server, or plan a goal'],
    ['?', 'See every key'],
  ].map(([key = '', text = '']) => [say(`  ${key.padEnd(7)}`, 'accent'), say(text)]),
];

/** The way down to an inner list, each part cut so that the list's own title stays in view. */
function crumbs(state: State, width: number, own: Line): Line {
  const trail = trailOf(state);
  const room = Math.max(12, Math.floor((width - 1 - lineWidth(own)) / trail.length) - 3);
  return trail.flatMap(({ title }) => [...cut([say(title)], room), muted(' › ')]);
}

function List({ state, size }: { state: State; size: Size }): ReactNode {
  const tab = listOf(state);
  const { width, height } = inside(size);
  const { search } = placeOf(state);
  const screen = state.screen?.list === tab.list ? state.screen : undefined;
  const { rows = [], total = 0, length = 0, cursor } = screen ?? {};

  const laidOut = grid(
    rows.map((row) => (row.kind === 'heading' ? [] : tab.columns(row, state))),
    width - 2,
  );
  const rowLine = (row: Row, index: number): Line => {
    if (row.kind === 'heading') return [say(row.title, 'strong')];
    const selected = row.id === cursor?.id;
    const mark = `${selected ? '▸' : ' '}${state.marked.some(({ id }) => id === row.id) ? '•' : ' '}`;
    const cells = laidOut[index] ?? [];
    return [say(mark, 'accent'), ...(selected ? cells.map(({ text, tone = 'strong' }) => say(text, tone)) : cells)];
  };
  const empty = search ? `Nothing matches "${search}". Press esc to clear the search.` : tab.empty(state);
  const notes = [
    screen && !tab.uncounted && (length < total ? `first ${length} of ${total}` : String(total)),
    tab.caption?.(state),
    search && `matching "${search}"`,
    state.marked.length > 0 && `${state.marked.length} marked`,
  ];
  const title = [say(tab.title, 'strong'), say(` ${notes.filter(Boolean).join(' · ')}`)];
  return (
    <Panel
      size={size}
      title={[...crumbs(state, width, title), ...title]}
      position={length > height && cursor ? `${cursor.index + 1} of ${length}` : undefined}
      focused={state.focus === 'list' || rows.length === 0}
      lines={rows.length > 0 ? rows.map(rowLine) : wrapAll([[screen ? say(empty) : muted('…')]], width)}
    />
  );
}

function Detail({ state, size }: { state: State; size: Size }): ReactNode {
  const detail = detailOf(state);
  if (!detail) return null;
  const { row, panes, pane, isLog } = detail;
  const { height } = detail.size;
  const lines = detailLines(state, detail);
  const last = Math.max(0, lines.length - height);
  const top = isLog ? Math.max(0, last - state.scroll) : Math.min(last, state.scroll);
  const titles = strip(
    panes.map(({ title }) => title),
    pane.title,
  );
  const named = row.kind !== 'activity' && lineWidth(titles) + row.id.length + 7 <= size.width;
  const earlier = top === 0 && state.screen?.detail?.log?.more ? 'older output is in /logs · ' : '';
  const paused = state.scroll > 0 ? `${earlier}end follows` : undefined;
  const span = positionOf(top, height, lines.length);
  const position = span && 'command' in pane && state.output?.more ? `${span}+` : span;
  // With the list out of sight, only the border can say what this is about.
  const subject = layoutOf(state).list ? undefined : clip(row.title, Math.floor(size.width / 3));
  return (
    <Panel
      size={size}
      title={[...(named ? [muted(`${row.id}  `)] : []), ...titles]}
      position={[subject, isLog ? paused : position].filter(Boolean).join(' · ')}
      focused={state.focus !== 'list'}
      lines={lines.slice(top, top + height)}
    />
  );
}

function Page({ title, lines, top, size }: { title: string; lines: Line[]; top: number; size: Size }): ReactNode {
  const { width, height } = inside(size);
  const all = wrapAll(lines, width);
  const first = Math.max(0, Math.min(top, all.length - height));
  return (
    <Panel
      size={size}
      title={[say(title, 'strong')]}
      position={positionOf(first, height, all.length)}
      focused
      lines={all.slice(first, first + height)}
    />
  );
}

export function Body({ state }: { state: State }): ReactNode {
  const { body, beside, list, detail } = layoutOf(state);
  const { dialog } = state;
  if (dialog?.kind === 'form') return <Wizard form={dialog} size={body} />;
  if (dialog && 'lines' in dialog && dialog.lines.length > 0) {
    return <Page title={dialog.title} lines={dialog.lines} top={dialog.top} size={pageOf(state)} />;
  }
  if (isWelcome(state)) return <Page title="Welcome to orch" lines={WELCOME} top={0} size={body} />;
  return (
    <Box flexDirection={beside ? 'row' : 'column'}>
      {list && <List state={state} size={list} />}
      {detail && <Detail state={state} size={detail} />}
    </Box>
  );
}
