import type { Line } from '../../engine/commands/screen/types.js';
import { editingKeys } from '../../store/line-editor.js';
import type { Session } from '../../store/session.js';
import type { State } from '../../store/state.js';
import { type Action, type Group, shownKey } from '../action.js';
import { fit, muted, say } from '../text.js';
import { slashBar } from './bar.js';
import { anywhereActions, detailGroup, listGroup, placesGroup, tabGroups, welcomeGroup } from './browse.js';
import { close, confirmGroup, formGroup, searchGroup, severalGroup, viewerMovement } from './dialogs.js';

const bar = slashBar(() =>
  groups.flatMap((group) =>
    group.actions.flatMap((action) => action.slash?.map((name) => ({ name, action, group })) ?? []),
  ),
);

const openBar: Action = {
  keys: ['/', ':'],
  label: 'command',
  help: 'Type any orch command',
  run: (session) => bar.open(session),
};
const paste = (session: Session, { name, text }: { name: string; text?: string }) =>
  name === 'paste' && bar.open(session, text);

const anywhereGroup: Group = {
  title: 'Anywhere',
  active: ({ dialog }) => !dialog,
  actions: [
    ...anywhereActions,
    {
      keys: ['q', 'Q', 'ctrl+c'],
      label: 'quit',
      help: 'Quit; agents go on working',
      slash: ['quit'],
      run: (session) => session.quit(),
    },
    openBar,
    {
      keys: ['?'],
      label: 'help',
      help: 'Show the keys',
      slash: ['help'],
      run: (session) =>
        session.set({ dialog: { kind: 'viewer', title: 'Help', lines: helpLines(session.get()), top: 0 } }),
    },
  ],
  // Pasted text is never taken for keys.
  otherwise: paste,
};

const viewerGroup: Group = {
  title: 'In the help or a result',
  active: ({ dialog }) => dialog?.kind === 'viewer',
  actions: [
    { keys: ['esc', 'enter', 'q', '?', 'ctrl+c'], label: 'close', help: 'Close it', run: close },
    ...viewerMovement.map((action) => ({ ...action, label: action.keys.includes('down') ? 'scroll' : undefined })),
    openBar,
  ],
  otherwise: paste,
};

/** The action table. A key goes to the first active group that has it. */
export const groups: Group[] = [
  welcomeGroup,
  ...tabGroups,
  listGroup,
  detailGroup,
  placesGroup,
  anywhereGroup,
  bar.group,
  severalGroup,
  formGroup,
  searchGroup,
  viewerGroup,
  confirmGroup,
];

/** The actions that have a key now, each key once. */
export function activeActions(state: State): Action[] {
  const all = groups.filter(({ active }) => active(state)).flatMap(({ actions }) => actions);
  const taken = new Set<string>();
  return all.filter(({ keys }) => {
    const free = keys[0] !== undefined && !taken.has(keys[0]);
    for (const key of keys) taken.add(key);
    return free;
  });
}

export interface Reference {
  title: string;
  entries: Pick<Action, 'keys' | 'help' | 'slash'>[];
}

/** Every key, under its heading. The help and docs/keys.md both show this. */
export const reference = (ordered = groups): Reference[] => [
  ...ordered.map(({ title, actions }) => ({ title, entries: actions })),
  { title: 'In any text field', entries: editingKeys },
];

function helpLines(state: State): Line[] {
  const here = ({ active }: Group) => Number(active({ ...state, dialog: undefined }));
  const names = (keys: string[]) =>
    keys
      .slice(0, 2)
      .map((key) => shownKey(key, state))
      .join(' ');
  return [
    [muted('Capitals and digits go places, and lower case acts. /--help lists the commands.')],
    ...reference(groups.toSorted((a, b) => here(b) - here(a))).flatMap(({ title, entries }): Line[] => [
      [],
      [say(title, 'strong')],
      ...entries.map(({ keys, help, slash }) => [
        ...fit([say(names(keys) || `/${slash?.[0]}`, 'accent')], 15),
        say(help),
      ]),
    ]),
  ];
}
