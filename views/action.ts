import type { Row } from '../engine/commands/screen/types.js';
import { confirm, send } from '../store/commands.js';
import type { Key } from '../store/line-editor.js';
import type { Session } from '../store/session.js';
import { type State, selectedRow } from '../store/state.js';
import type { Argv } from '../store/transport.js';

/** One entry feeds the key handler, the footer, the help, the slash bar and docs/keys.md. */
export interface Action {
  keys: string[];
  help: string;
  /** Its word in the footer. Without one it is only in the help. */
  label?: string | ((state: State) => string | undefined);
  /** Slash commands that do the same when typed with no arguments. */
  slash?: string[];
  /** It is about the selected row, so its slash commands work only on its own tab. */
  needsRow?: true;
  /** Why it cannot run now, if it cannot. */
  whyNot?(state: State): string | undefined;
  run(session: Session, key: Key): unknown;
  /** How long later keys wait for its commands, so that typing ahead finds its effect. */
  patienceMs?: number;
}

/** Actions that share a situation. A key goes to the first active group that has it. */
export interface Group {
  title: string;
  active(state: State): boolean;
  actions: Action[];
  /** Takes the keys that no action has. */
  otherwise?(session: Session, key: Key): unknown;
}

interface RowAction<R> extends Omit<Action, 'label' | 'whyNot' | 'run'> {
  label?: string | ((row: R) => string | undefined);
  whyNot?(row: R, state: State): string | undefined;
}

/** An action on the selected row. */
export function onRow<R extends Row>(action: RowAction<R> & { run(session: Session, row: R): unknown }): Action {
  const { label } = action;
  const rowOf = (state: State) => selectedRow(state) as R;
  return {
    ...action,
    needsRow: true,
    label: typeof label === 'function' ? (state) => label(rowOf(state)) : label,
    whyNot: (state) => (rowOf(state) ? action.whyNot?.(rowOf(state), state) : 'Nothing is selected.'),
    run: (session) => action.run(session, rowOf(session.get())),
  };
}

interface CommandAction<R> extends RowAction<R> {
  commands(row: R): Argv[];
  /** Asked first, for what `undo` cannot reverse. `subject` names the row, or counts the rows. */
  confirm?(subject: string): string;
}

/** An action that sends commands for each marked row that it suits, or else for the selected row. */
export function onRows<R extends Row>(action: CommandAction<R>): Action {
  const targets = (state: State): R[] => {
    const fresh = (row: Row) => state.screen?.rows.find(({ id }) => id === row.id) ?? row;
    const rows = (state.marked.length > 0 ? state.marked.map(fresh) : [selectedRow(state)]) as R[];
    return rows.filter((row) => row && !action.whyNot?.(row, state));
  };
  const single = onRow<R>({ ...action, run: () => {} });
  const { label } = action;
  return {
    ...single,
    label: typeof label === 'function' ? (state) => label(targets(state)[0] as R) : label,
    whyNot(state) {
      if (state.marked.length === 0) return single.whyNot?.(state);
      return targets(state).length > 0 ? undefined : 'That suits none of the marked rows.';
    },
    async run(session) {
      const rows = targets(session.get());
      const subject = rows.length === 1 ? `"${rows[0]?.title}"` : `these ${rows.length}`;
      if (action.confirm && !(await confirm(session, action.confirm(subject)))) return;
      session.set({ marked: [] });
      await send(session, rows.flatMap(action.commands));
    },
  };
}

const KEY_NAMES: Record<string, string> = { up: '↑', down: '↓', left: '←', right: '→' };

export const keyName = (key: string): string => KEY_NAMES[key] ?? key;

/** In ASCII an arrow goes by its name, since `v` and `^` would read as other keys. */
export const shownKey = (key: string, { look }: State): string => (look.ascii ? key : keyName(key));
