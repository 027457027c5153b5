import { PassThrough } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import chalk from 'chalk';
import { render } from 'ink';
import { createElement } from 'react';
import { billingWarnings } from '../../engine/agents/billing.js';
import { describeError } from '../../engine/base/errors.js';
import type { Borrower } from '../../engine/commands/command.js';
import type { CommandTable } from '../../engine/commands/table.js';
import { openProject } from '../../engine/project/project.js';
import type { Key } from '../../store/line-editor.js';
import { createSession } from '../../store/session.js';
import { firstState } from '../../store/state.js';
import { FIRST_MEMORY } from '../../store/transport.js';
import { App } from '../../views/app.js';
import { keyHandler } from '../../views/keys.js';
import { FIRST_TAB } from '../../views/tabs/index.js';
import { wants } from '../../views/wants.js';
import { listenForSignals } from '../cli/interrupt.js';
import { notifyTerminal } from '../cli/notify.js';
import { FrameWriter } from './frame-writer.js';
import { readKeys } from './keyboard.js';
import { localTransport, memoryOf } from './transport.js';

export interface TuiOptions {
  cwd: string;
  table: CommandTable;
  color: boolean;
  ascii: boolean;
}

/**
 * Frames make short-lived garbage all day. Left alone, V8 keeps 100 MB of room for it, round a heap of 20.
 * It refuses its cached code once a flag has changed, so this comes after the first frame.
 */
function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=50');
}

/** Shows the dashboard of the project at `cwd` until the user quits. It starts no work and stops none. */
export async function openTui({ cwd, table, color, ascii }: TuiOptions): Promise<void> {
  const { stdin, stdout } = process;
  const project = openProject(cwd);
  const writer = new FrameWriter(stdout);
  const size = () => ({ columns: writer.columns, rows: writer.rows });
  const takeTerminal = () => {
    stdin.setRawMode(true).resume();
    writer.enter();
  };
  const giveTerminalBack = () => {
    writer.leave();
    stdin.setRawMode(false).pause();
  };
  function away<T>(work: () => T): T {
    giveTerminalBack();
    try {
      return work();
    } finally {
      takeTerminal();
    }
  }
  const edit = (content: string, name: string) =>
    import('../cli/editor.js').then((editor) => away(() => editor.edit(content, name, true)));
  const lendTerminal = (borrower: Borrower) =>
    import('../cli/lend.js').then((lend) => away(() => lend.lendTerminal(borrower)));

  const transport = localTransport({ project, cwd, table, edit, lendTerminal });
  const look = { color, ascii };
  const session = createSession(transport, wants, firstState({ ...FIRST_MEMORY, ...size(), look, tab: FIRST_TAB }));
  try {
    session.set(memoryOf(project).read());
    const cautions = billingWarnings();
    if (cautions.length > 0) session.say(cautions.join('\n'), 'warn');
  } catch (error) {
    session.say(describeError(error), 'warn');
  }
  await session.refresh();

  const listen = (source: NodeJS.EventEmitter, event: string, listener: () => void) => {
    source.on(event, listener);
    return () => source.off(event, listener);
  };
  const interruption = listenForSignals();
  interruption.addEventListener('abort', session.quit);
  const listeners = [
    notifyTerminal(project, stdout),
    listen(process, 'SIGQUIT', session.quit),
    // Before a crash is reported, or its message would vanish with the alternate screen.
    listen(process, 'uncaughtExceptionMonitor', giveTerminalBack),
    listen(process, 'exit', giveTerminalBack),
    listen(stdin, 'end', session.quit),
    listen(stdout, 'resize', () => {
      writer.forget();
      session.set(size());
      void session.refresh();
    }),
  ];
  // These stay: a terminal that has gone also fails the writes that restore it.
  stdin.on('error', session.quit);
  stdout.on('error', session.quit);

  const press = keyHandler(session);
  const onKey = (key: Key) => {
    if (key.name !== 'ctrl+z') return void press(key);
    giveTerminalBack();
    process.kill(0, 'SIGTSTP');
    takeTerminal();
  };
  readKeys(stdin, onKey, (why) => session.say(why, 'bad'));

  // Bold, dim and the cursor's inverse are needed even without colour, and chalk turns them off under CI=true.
  chalk.level = 1;
  takeTerminal();
  const app = render(createElement(App, { session }), {
    stdout: writer as unknown as NodeJS.WriteStream,
    // Keys are read above. Ink gets a keyboard on which nobody types.
    stdin: Object.assign(new PassThrough(), { isTTY: true, setRawMode() {}, ref() {}, unref() {} }) as never,
    debug: true,
    patchConsole: false,
    exitOnCtrlC: false,
  });
  session.signal.addEventListener('abort', () => app.unmount());
  session.follow();
  keepHeapSmall();
  try {
    await app.waitUntilExit();
  } finally {
    session.quit();
    giveTerminalBack();
    for (const remove of listeners) remove();
  }
  interruption.throwIfAborted();
}
