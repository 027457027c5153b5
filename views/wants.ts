import type { DetailQuery } from '../engine/commands/screen/types.js';
import type { Wants } from '../store/session.js';
import { crumbOf, placeOf, type State } from '../store/state.js';
import { detailOf } from './detail.js';
import { COLLAPSED_ROWS, inside, layoutOf } from './layout.js';
import { listOf } from './tabs/index.js';

/** How far back the output pane scrolls. `orch logs` has the rest. */
const LOG_EVENTS = 2000;

function detailQuery(state: State): DetailQuery | undefined {
  const detail = detailOf(state);
  if (!detail || !('reads' in detail.pane)) return undefined;
  const kind = detail.pane.reads;
  if (kind !== 'log') return { kind, width: detail.size.width };
  return state.frozenAt === undefined
    ? { kind, count: detail.size.height + 1 }
    : { kind, count: LOG_EVENTS, before: state.frozenAt };
}

export const wants: Wants = {
  query(state) {
    const { list } = listOf(state);
    const { cursor, search } = placeOf(state);
    const layout = layoutOf(state);
    return {
      list,
      cursor,
      search,
      of: crumbOf(state)?.of,
      items: crumbOf(state)?.items,
      grouped: state.grouped,
      limit: list === 'tasks' && state.collapsed ? COLLAPSED_ROWS : undefined,
      height: inside(layout.list ?? layout.body).height,
      detail: detailQuery(state),
    };
  },
  command(state) {
    const detail = detailOf(state);
    if (!detail || !('command' in detail.pane)) return undefined;
    const { row, pane, size } = detail;
    const flags = state.focus === 'list' ? pane.glance : undefined;
    return { argv: pane.command(row), flags, preview: pane.preview?.(row), width: size.width, live: pane.live?.(row) };
  },
};
