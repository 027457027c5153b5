import type { Completion } from '../engine/commands/complete.js';
import type { Cursor, Line, Row, Screen } from '../engine/commands/screen/types.js';
import type { Form } from './form.js';
import type { Edit } from './line-editor.js';
import type { Memory } from './transport.js';

export interface Bar {
  kind: 'bar';
  edit: Edit;
  completions: Completion[];
  /** The highlighted completion, or -1. */
  chosen: number;
  /** While browsing the history: how far back, and what had been typed before. */
  recalled?: { back: number; draft: string };
}

/** A command's output, or the help. */
export interface Viewer {
  kind: 'viewer';
  title: string;
  lines: Line[];
  /** Wrapped lines above the view. */
  top: number;
  /** Stands for the running command that fills it. */
  live?: symbol;
}

/** A question of yes or no, over whatever the command showed before it asked. */
export interface Confirm extends Omit<Viewer, 'kind'> {
  kind: 'confirm';
  question: string;
  answer(yes: boolean): void;
}

/** Whatever has the keyboard in place of the list. */
export type Dialog = Bar | Viewer | Confirm | Form | { kind: 'search'; edit: Edit };

export interface Notice {
  lines: Line[];
  /** It stays until its command ends, where others go at the next key. */
  busy?: boolean;
}

/** What each tab remembers while another is shown. */
export interface Place {
  cursor: Cursor;
  search: string;
  /** The chosen pane's title. */
  pane?: string;
}

/** A step down from a tab's own list into an inner one, such as from a workflow to its runs. */
export interface Crumb {
  /** The inner list's title. */
  list: string;
  of: string;
  title: string;
  /** Its rows, when a command gave them once. */
  items?: unknown[];
  /** Whatever else the list's actions share. It lasts until the list is left. */
  kept?: unknown;
}

export interface Look {
  color: boolean;
  ascii: boolean;
}

export interface State extends Memory {
  columns: number;
  rows: number;
  look: Look;
  /** The time of the latest tick. Ticks come only while something runs. */
  now: number;
  tab: string;
  /** Where Esc leads from the inbox. */
  previousTab: string;
  places: Record<string, Place>;
  /** For each tab, the way down to the list that it shows. */
  trails: Record<string, Crumb[]>;
  /** `full` is the detail alone. */
  focus: 'list' | 'detail' | 'full';
  /** Lines from the start of the detail, or from the end of a log. */
  scroll: number;
  /** A log that has been scrolled stays at this byte. */
  frozenAt?: number;
  marked: Row[];
  screen?: Screen;
  /** The output of the command that the detail pane shows. */
  output?: { argv: string; lines: Line[]; more?: true };
  dialog?: Dialog;
  notice?: Notice;
}

const FIRST_PLACE: Place = { cursor: { index: 0, top: 0 }, search: '' };

export const trailOf = (state: State): Crumb[] => state.trails[state.tab] ?? [];
export const crumbOf = (state: State): Crumb | undefined => trailOf(state).at(-1);

const addressOf = (state: State) => [state.tab, ...trailOf(state).map(({ list, of }) => `${list} ${of}`)].join('\n');

export const placeOf = (state: State): Place => state.places[addressOf(state)] ?? FIRST_PLACE;

export const withPlace = (state: State, change: Partial<Place>): Pick<State, 'places'> => ({
  places: { ...state.places, [addressOf(state)]: { ...placeOf(state), ...change } },
});

export const selectedRow = ({ screen }: State): Row | undefined =>
  screen?.rows[screen.cursor.index - screen.cursor.top];

export const dialogOf = <Kind extends Dialog['kind']>({ dialog }: State, kind: Kind) =>
  dialog?.kind === kind ? (dialog as Extract<Dialog, { kind: Kind }>) : undefined;

export const firstState = (given: Memory & Pick<State, 'columns' | 'rows' | 'look' | 'tab'>): State => ({
  ...given,
  now: Date.now(),
  previousTab: given.tab,
  places: {},
  trails: {},
  focus: 'list',
  scroll: 0,
  marked: [],
});

/** Set along with anything that changes what the detail pane is about. */
export const UNSCROLLED = { scroll: 0, frozenAt: undefined };
