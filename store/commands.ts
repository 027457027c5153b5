import type { Choice } from '../engine/commands/command.js';
import type { Line } from '../engine/commands/screen/types.js';
import { openForm } from './form.js';
import { liveViewer } from './live.js';
import type { Session } from './session.js';
import type { Notice } from './state.js';
import type { Argv, Dialogue, Reply } from './transport.js';

/** Longer output opens the viewer instead of a notice. */
const NOTICE_LINES = 3;
/** The viewer's border and padding. */
const CHROME_COLUMNS = 4;

export const plainText = (lines: Line[]): string =>
  lines.map((line) => line.map(({ text }) => text).join('')).join('\n');

export function confirm(session: Session, question: string, lines: Line[] = []): Promise<boolean> {
  const { dialog } = session.get();
  return new Promise((resolve) => {
    const answer = (yes: boolean) => {
      session.set({ dialog });
      resolve(yes);
    };
    session.set({ dialog: { kind: 'confirm', title: 'Before you answer', lines, top: 0, question, answer } });
  });
}

function choose(session: Session, question: string, options: Choice[]): Promise<string> {
  return new Promise((resolve, reject) => {
    const form = openForm({
      title: 'Choose',
      intro: question,
      verb: 'go',
      fields: [{ name: 'choice', label: 'Choice', options }],
      submit: async ({ choice = '' }) => void resolve(choice),
      cancel: () => reject(new Error('Nothing was chosen.')),
    });
    session.set({ dialog: form });
  });
}

/** Runs one command, showing its progress and its questions but not its result. */
export async function call<Data>(session: Session, argv: Argv, live?: Dialogue['live']): Promise<Reply<Data>> {
  let notice: Notice | undefined;
  const progress = (text: string) => {
    notice = { lines: [[{ text, tone: 'muted' }]], busy: true };
    session.set({ notice });
  };
  progress(`${argv.slice(0, 2).join(' ')}…`);
  const reply = await session.transport.run<Data>(argv, {
    width: session.get().columns - CHROME_COLUMNS,
    signal: session.signal,
    confirm: (question, shown) => confirm(session, question, shown),
    choose: (question, choices) => choose(session, question, choices),
    progress,
    live,
  });
  if (session.get().notice === notice) session.set({ notice: undefined });
  return reply;
}

/** Shows a result: in passing if it is short or the user is busy with something else, otherwise in the viewer. */
export function show(session: Session, title: string, lines: Line[]): void {
  if (lines.length === 0) return;
  if (lines.length <= NOTICE_LINES || session.get().dialog)
    session.set({ notice: { lines: lines.slice(0, NOTICE_LINES) } });
  else session.set({ dialog: { kind: 'viewer', title, lines, top: 0 } });
}

/** A success without its details and its hints, which name commands where the footer names keys. */
export const headline = (lines: Line[]): Line[] =>
  lines[0]?.[0]?.tone === 'good' ? lines.filter(([first]) => first?.tone === 'good' || first?.tone === 'warn') : lines;

export const inFull = (lines: Line[]): Line[] => lines;

/** Runs a command whose effect the lists will show, so that only a refusal is told. */
export async function begin<Data>(
  session: Session,
  argv: Argv,
  done?: (data: Data, lines: Line[]) => unknown,
): Promise<void> {
  const { data, lines } = await call<Data>(session, argv);
  if (data === undefined) show(session, argv.slice(0, 2).join(' '), lines);
  else await done?.(data, lines);
  await session.refresh();
}

/** Runs the commands in order until one fails, and shows what they gave. */
export async function send(session: Session, commands: Argv[], digest = headline): Promise<boolean> {
  let ok = true;
  let lines: Line[] = [];
  for (const [index, argv] of commands.entries()) {
    const viewer = liveViewer(session, argv[0] ?? '');
    const reply = await call(session, argv, commands.length === 1 ? viewer.draw : undefined);
    if (!viewer.finish(reply.lines)) lines = lines.concat(digest(reply.lines));
    ok = reply.ok;
    if (ok) continue;
    const left = commands.length - index - 1;
    if (left > 0) lines.push([{ text: `Stopped at command ${index + 1}; ${left} not run.`, tone: 'warn' }]);
    break;
  }
  show(session, commands.length === 1 ? (commands[0]?.join(' ') ?? '') : `${commands.length} commands`, lines);
  await session.refresh();
  return ok;
}

/** The data of a command that only reads. Its error is thrown. */
export async function ask<Data>(session: Session, argv: Argv): Promise<Data> {
  const { ok, data, lines } = await session.transport.run<Data>(argv, { width: session.get().columns });
  if (!ok) throw new Error(plainText(lines));
  return data as Data;
}
