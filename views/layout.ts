import type { Line } from '../engine/commands/screen/types.js';
import type { State } from '../store/state.js';
import { roomOf } from './room.js';
import { listOf } from './tabs/index.js';
import { paragraphs, wrapAll } from './text.js';

export interface Size {
  width: number;
  height: number;
}

/** The sizes of the panels, borders included. One that is absent is not shown. */
export interface Layout {
  body: Size;
  beside: boolean;
  list?: Size;
  detail?: Size;
}

export const SMALLEST: Size = { width: 40, height: 10 };
export const COLLAPSED_ROWS = 10;

const SMALLEST_PANEL: Size = { width: 44, height: 4 };

/** The room inside a panel's border and padding. */
export const inside = ({ width, height }: Size): Size => ({
  width: Math.max(1, width - 4),
  height: Math.max(1, height - 2),
});

export const questionLines = (question: string, columns: number): Line[] =>
  wrapAll(paragraphs(`${question} (y/n)`, 'warn'), columns - 2);

/** The size of a page of text. It ends above a question of several lines, so that all of it can be read first. */
export function pageOf(state: State): Size {
  const { body } = roomOf(state);
  const asked = state.dialog?.kind === 'confirm' ? questionLines(state.dialog.question, state.columns).length : 0;
  return { ...body, height: Math.max(SMALLEST_PANEL.height, body.height - (asked > 1 ? asked : 0)) };
}

export function layoutOf(state: State): Layout {
  const { body, beside, roomForBoth } = roomOf(state);
  const length = state.screen?.length ?? 0;
  if (length === 0 || (state.focus === 'list' && (listOf(state).wide || !roomForBoth)))
    return { body, beside, list: body };
  if (state.focus === 'full' || !roomForBoth) return { body, beside, detail: body };

  const side = beside ? 'width' : 'height';
  const least = SMALLEST_PANEL[side];
  const wanted = Math.round(body[side] * (1 - state.share));
  // A short list gives the rows that it does not need to the detail.
  const needed = beside ? wanted : Math.min(wanted, length + 2);
  const list = Math.max(least, Math.min(needed, body[side] - least));
  return { body, beside, list: { ...body, [side]: list }, detail: { ...body, [side]: body[side] - list } };
}
