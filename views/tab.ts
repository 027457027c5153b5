import type { DetailQuery, Line, ListName, Row } from '../engine/commands/screen/types.js';
import type { Crumb, State } from '../store/state.js';
import type { Argv } from '../store/transport.js';
import type { Action } from './action.js';
import type { Column } from './text.js';

/** One page of the detail. Its content is a command's output, a part of the read model, or made from the row. */
export type Pane<R> = { title: string; for?(row: R): boolean } & (
  | {
      command(row: R): Argv;
      live?(row: R): boolean;
      /** Flags that cut long output short until someone turns to read it. The command's data then has `more`. */
      glance?: Argv;
      /** Flags for a quick answer that is nearly always the right one. It is shown until the command has its own. */
      preview?(row: R): Argv | undefined;
    }
  | { reads: DetailQuery['kind'] }
  | { lines(row: R, state: State): Line[] }
);

/** For a command whose output changes only when its row does. */
export const unchanging = (): boolean => false;

/** More lines than any screen has. */
export const START_OF_DIFF = ['--lines', '200'];

export interface List<R extends Row = Row> {
  title: string;
  list: ListName;
  /** What to press first. */
  empty(state: State): string;
  /** Follows the title and the count. */
  caption?(state: State): string;
  columns(row: R, state: State): Column[];
  /** The inner list that Enter leads to. Without one, Enter opens the detail. */
  opens?(row: R): Crumb | undefined;
  panes: Pane<R>[];
  /** The pane to show until the user picks one; the first by default. */
  firstPane?(row: R, state: State): string;
  /** Shown with every pane. */
  banner?(row: R): Line[];
  /** The list has the whole screen until a row is opened. */
  wide?: true;
  /** Its rows are lines of text, whose number says nothing. */
  uncounted?: true;
  actions: Action[];
}

/** A list with a key of its own. Its title in lower case is the slash command that leads to it. */
export interface Tab<R extends Row = Row> extends List<R> {
  key: string;
}

/** The read model gives each list its own kind of row, which the types cannot see. */
export const tab = <R extends Row>(definition: Tab<R>): Tab => definition as unknown as Tab;
export const list = <R extends Row>(definition: List<R>): List => definition as unknown as List;
