import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { whenDue } from './clock.js';
import { errorCode, OrchError } from './errors.js';
import { endGroup } from './process.js';

/** Records a child, so that it can be ended after a crash. Returns the function that forgets it. */
export type Track = (pid: number) => () => void;

export interface ChildOptions {
  cwd?: string;
  /** Laid over this process's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Written to stdin, which is then closed. Without it `startChild` leaves stdin open. */
  input?: string | Uint8Array;
  /** Aborting ends the whole group. */
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Time between SIGTERM and SIGKILL; 5 s by default. */
  graceMs?: number;
  track?: Track;
}

export interface Exit {
  /** Null when a signal ended the child. */
  code: number | null;
  signal: NodeJS.Signals | null;
  timedOut: boolean;
  aborted: boolean;
}

export interface Child extends Pick<ChildProcessWithoutNullStreams, 'pid' | 'stdin' | 'stdout' | 'stderr'> {
  /** Settles once the group is gone and the output read. Rejects with `StartError` if it could not start. */
  exited: Promise<Exit>;
  /** Ends the whole group. */
  stop(): Promise<void>;
}

/** A program that could not be started. `missing` means that it was not found. */
export class StartError extends OrchError {
  readonly missing: boolean;

  constructor(command: string, cwd: string | undefined, cause: Error) {
    const noFolder = cwd !== undefined && !existsSync(cwd);
    const missing = !noFolder && errorCode(cause) === 'ENOENT';
    const absent = command.includes('/')
      ? 'it, or the interpreter that it names, does not exist'
      : 'it is not on the PATH';
    const reason = noFolder ? `the folder ${cwd} does not exist` : missing ? absent : cause.message;
    super(`Could not start ${command}: ${reason}.`, { cause });
    this.missing = missing;
  }
}

/** Removes what would point git at another repository, as it does when orch is started from a hook. */
export const NO_INHERITED_REPOSITORY = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  GIT_LITERAL_PATHSPECS: undefined,
};

// How long a process that left the group may hold the pipes open after the child has gone.
const DRAIN_MS = 1000;

/** Starts a program in a process group of its own. Whatever is left of the group when the program exits is ended. */
export function startChild(command: string, args: readonly string[], options: ChildOptions = {}): Child {
  const { cwd, env, input, signal, timeoutMs } = options;
  const child = spawn(command, args, { cwd, env: env && { ...process.env, ...env }, detached: true });
  const { pid, stdin, stdout, stderr } = child;
  const forget = pid === undefined ? undefined : options.track?.(pid);

  let ending: Promise<void> | undefined;
  const stop = () => {
    ending ??= pid === undefined ? Promise.resolve() : endGroup(pid, options.graceMs);
    return ending;
  };
  let timedOut = false;
  const onTimeout = () => {
    timedOut = true;
    void stop();
  };
  const stopClock = timeoutMs ? whenDue((awake) => timeoutMs - awake, onTimeout) : undefined;
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) void stop();

  // A child may exit without reading its input.
  stdin.on('error', () => {});
  if (input?.length === 0) stdin.destroy();
  else if (input !== undefined) stdin.end(input);

  const closed = new Promise((resolve) => child.once('close', resolve));
  const wait = async (): Promise<Exit> => {
    const [code, killedBy] = await new Promise<[number | null, NodeJS.Signals | null]>((resolve, reject) => {
      child.once('error', (error) => reject(new StartError(command, cwd, error)));
      child.once('exit', (...status) => resolve(status));
    }).finally(() => {
      stopClock?.();
      signal?.removeEventListener('abort', stop);
    });
    const aborted = signal?.aborted ?? false;
    await stop();
    // The immediate lets pipes be read once more, in case the event loop was blocked for the whole wait.
    const drain = setTimeout(() => setImmediate(() => [stdout.destroy(), stderr.destroy()]), DRAIN_MS);
    await closed;
    clearTimeout(drain);
    forget?.();
    return { code, signal: killedBy, timedOut, aborted };
  };
  const exited = wait();
  exited.catch(() => {});
  return { pid, stdin, stdout, stderr, exited, stop };
}

export interface RunOptions extends ChildOptions {
  /** Bytes kept of each stream; 64 MiB by default. */
  maxBytes?: number;
  /** Which end of a longer stream is kept; the start by default. */
  keep?: 'start' | 'end';
}

export interface Finished extends Exit {
  stdout: string;
  stderr: string;
  /** Whether stdout was longer than `maxBytes`. */
  truncated: boolean;
}

/** Runs a program to its end and gives its output. A non-zero exit is data, not an error. */
export async function runChild(command: string, args: readonly string[], options: RunOptions = {}): Promise<Finished> {
  const child = startChild(command, args, { ...options, input: options.input ?? '' });
  const stdout = collect(child.stdout, options);
  const stderr = collect(child.stderr, options);
  const exit = await child.exited;
  return { ...exit, stdout: stdout.text(), stderr: stderr.text(), truncated: stdout.truncated() };
}

/** Keeps one end of a stream in bounded memory. */
export function collect(
  stream: Readable,
  { maxBytes = 64 * 2 ** 20, keep = 'start' }: Pick<RunOptions, 'maxBytes' | 'keep'> = {},
) {
  const chunks: Buffer[] = [];
  let held = 0;
  let seen = 0;
  stream.on('data', (chunk: Buffer) => {
    seen += chunk.length;
    if (keep === 'start' && held >= maxBytes) return;
    chunks.push(chunk);
    held += chunk.length;
    while (keep === 'end' && chunks[0] && held - chunks[0].length >= maxBytes) held -= chunks.shift()?.length ?? 0;
  });
  const bytes = () => Buffer.concat(chunks);
  return {
    text: () => (keep === 'start' ? bytes().subarray(0, maxBytes) : bytes().subarray(-maxBytes)).toString(),
    truncated: () => seen > maxBytes,
  };
}

/** How a child ended, to follow its name: `exited with code 2`. */
export function describeExit(exit: Exit): string {
  if (exit.timedOut) return 'ran out of time';
  return exit.signal ? `was killed by ${exit.signal}` : `exited with code ${exit.code}`;
}
