import {
  askedFields,
  currentField,
  type Form,
  finalAnswers,
  focusField,
  neighbour,
  stepOption,
  togglePick,
  withEdit,
  withFault,
} from '../../store/form.js';
import { applyKey, editOf, textOf } from '../../store/line-editor.js';
import type { Session } from '../../store/session.js';
import { dialogOf, type State, withPlace } from '../../store/state.js';
import type { Group } from '../action.js';
import { inside, pageOf } from '../layout.js';
import { wrapAll } from '../text.js';
import { movement } from './browse.js';

const SUBMIT_PATIENCE_MS = 30_000;

export const close = (session: Session): void => session.set({ dialog: undefined });

const formOf = (state: State) => dialogOf(state, 'form') as Form;
const change = (next: (form: Form) => Form) => (session: Session) =>
  session.set({ dialog: next(formOf(session.get())) });
const verbOf = (state: State) => formOf(state).verb ?? 'save';
const isPicker = (state: State) => currentField(formOf(state))?.options !== undefined;

const stepField = (step: number) => (form: Form) => focusField(form, neighbour(form, step));
const stepDown = (step: number) => (form: Form) =>
  currentField(form)?.options ? stepOption(form, step) : stepField(step)(form);

async function submit(session: Session): Promise<void> {
  const form = formOf(session.get());
  const faulty = withFault(form, askedFields(form));
  if (faulty) return session.set({ dialog: faulty });
  // Closed meanwhile, so that a slow command cannot be sent twice.
  close(session);
  const error = await form.submit(finalAnswers(form));
  if (error) session.set({ dialog: { ...form, error } });
  await session.refresh();
}

function advance(session: Session): unknown {
  const form = formOf(session.get());
  const following = neighbour(form, 1);
  if (!following) return submit(session);
  const here = form.fields.filter(({ name }) => name === form.at);
  return session.set({ dialog: withFault(form, here) ?? focusField(form, following) });
}

export const severalGroup: Group = {
  title: 'In a choice of several',
  active: ({ dialog }) => dialog?.kind === 'form' && currentField(dialog)?.several === true,
  actions: [{ keys: ['space'], label: 'tick', help: 'Tick the option, or untick it', run: change(togglePick) }],
};

export const formGroup: Group = {
  title: 'In a wizard',
  active: ({ dialog }) => dialog?.kind === 'form',
  actions: [
    {
      keys: ['enter'],
      label: (state) => (neighbour(formOf(state), 1) ? 'next' : verbOf(state)),
      help: 'The next field; on the last, save',
      patienceMs: SUBMIT_PATIENCE_MS,
      run: advance,
    },
    {
      keys: ['ctrl+s'],
      label: (state) => (neighbour(formOf(state), 1) ? verbOf(state) : undefined),
      help: 'Save now, leaving the other fields as they are',
      patienceMs: SUBMIT_PATIENCE_MS,
      run: submit,
    },
    {
      keys: ['esc', 'ctrl+c'],
      label: 'cancel',
      help: 'Leave without saving',
      run(session) {
        formOf(session.get()).cancel?.();
        close(session);
      },
    },
    {
      keys: ['down'],
      label: (state) => (isPicker(state) ? 'choose' : undefined),
      help: 'The next option or field; typing narrows the options',
      run: change(stepDown(1)),
    },
    { keys: ['up'], help: 'The previous option or field', run: change(stepDown(-1)) },
    { keys: ['tab'], help: 'The next field', run: change(stepField(1)) },
    {
      keys: ['shift+tab'],
      label: (state) => (neighbour(formOf(state), -1) ? 'back' : undefined),
      help: 'The previous field',
      run: change(stepField(-1)),
    },
    {
      keys: ['ctrl+o'],
      label: 'editor',
      help: 'Write this field in $EDITOR',
      whyNot: (state) => (isPicker(state) ? 'This field is a choice.' : undefined),
      async run(session) {
        const form = formOf(session.get());
        const text = await session.transport.edit(textOf(form.edit), `${form.at}.md`);
        session.set({ dialog: withEdit(form, editOf(text.trimEnd())) });
      },
    },
  ],
  otherwise: (session, key) => change((form) => withEdit(form, applyKey(form.edit, key)))(session),
};

const bodyOf = (state: State) => inside(pageOf(state));

function scrollViewer(session: Session, lines: number): void {
  const state = session.get();
  const viewer = dialogOf(state, 'viewer') ?? dialogOf(state, 'confirm');
  if (!viewer) return;
  const { width, height } = bodyOf(state);
  const last = wrapAll(viewer.lines, width).length - height;
  const top = Math.max(0, Math.min(last, Math.min(last, viewer.top) + lines));
  session.set({ dialog: { ...viewer, top } });
}

export const viewerMovement = movement(scrollViewer, (state) => bodyOf(state).height);

const answer = (yes: boolean) => (session: Session) => dialogOf(session.get(), 'confirm')?.answer(yes);

export const confirmGroup: Group = {
  title: 'At a question',
  active: ({ dialog }) => dialog?.kind === 'confirm',
  actions: [
    { keys: ['y', 'Y'], label: 'yes', help: 'Yes', run: answer(true) },
    { keys: ['n', 'N', 'esc', 'ctrl+c'], label: 'no', help: 'No', run: answer(false) },
  ],
  otherwise: (session, key) => viewerMovement.find(({ keys }) => keys.includes(key.name))?.run(session, key),
};

export const searchGroup: Group = {
  title: 'In a search',
  active: ({ dialog }) => dialog?.kind === 'search',
  actions: [
    { keys: ['enter', 'down'], label: 'keep', help: 'Keep the search, and go back to the list', run: close },
    {
      keys: ['esc', 'ctrl+c'],
      label: 'clear',
      help: 'Clear the search',
      run: (session) => session.set({ dialog: undefined, ...withPlace(session.get(), { search: '' }) }),
    },
  ],
  otherwise(session, key) {
    const state = session.get();
    const edit = applyKey(dialogOf(state, 'search')?.edit ?? editOf(), key);
    const place = withPlace(state, { search: textOf(edit), cursor: { index: 0, top: 0 } });
    session.set({ dialog: { kind: 'search', edit }, ...place });
  },
};
