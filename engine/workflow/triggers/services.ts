import { setTimeout as sleep } from 'node:timers/promises';
import { type Child, collect, describeExit, runChild, startChild } from '../../base/child.js';
import { timeLimit } from '../../base/clock.js';
import { describeError, OrchError } from '../../base/errors.js';
import { onLines } from '../../base/lines.js';
import { addSecrets } from '../../base/mask.js';
import { tryPattern } from '../../base/patterns.js';
import { oneLine, printable } from '../../base/text.js';
import { backoff, formatDuration } from '../../base/time.js';
import type { Project } from '../../project/project.js';
import { tracker } from '../../runs/children.js';
import type { Service } from './services-file.js';

type Of<Type> = Extract<Service, { type: Type }>;

const TAIL = { maxBytes: 500, keep: 'end' } as const;
/** A process that lasted this long starts its restart delays afresh. */
const PROBE_MS = 5000;
const STEADY_MS = 60_000;

export interface Surroundings {
  project: Project;
  signal: AbortSignal;
  warn(message: string): void;
}

const quoting = (tail: string) => (tail.trim() ? `: ${oneLine(tail)}` : '.');

function optionsOf(project: Project, { workingDirectory, env }: Service) {
  addSecrets(env);
  return { cwd: workingDirectory, env, track: tracker(project, {}) };
}

async function runCommand(project: Project, service: Of<'command'>, signal?: AbortSignal): Promise<void> {
  const options = { ...optionsOf(project, service), ...TAIL, signal, timeoutMs: service.timeoutSeconds * 1000 };
  const result = await runChild(service.command, service.arguments, options);
  if (result.code !== 0) throw new OrchError(`It ${describeExit(result)}${quoting(result.stderr || result.stdout)}`);
}

async function untilReady(child: Child, { readiness }: Of<'process'>, ended: Promise<string>, signal: AbortSignal) {
  const { stdoutPattern, healthCheckUrl, timeoutSeconds, intervalMs } = readiness;
  const pattern = stdoutPattern ? new RegExp(stdoutPattern) : undefined;
  let printed = !pattern;
  const unread: string[] = [];
  const listen = (line: string) => printed || unread.push(line);
  const hasPrinted = () => {
    printed ||= tryPattern(() => unread.splice(0).some((line) => pattern?.test(printable(line))));
    return printed;
  };
  const stops = pattern ? [child.stdout, child.stderr].map((stream) => onLines(stream, listen, 2 ** 16)) : [];
  const limit = timeLimit(timeoutSeconds * 1000);
  const answers = async (url: string) => {
    const patience = AbortSignal.any([signal, limit.signal, timeLimit(PROBE_MS).signal]);
    const response = await fetch(url, { signal: patience }).catch(() => undefined);
    await response?.body?.cancel();
    return response?.ok;
  };
  try {
    if (child.pid === undefined) throw new OrchError(await ended);
    while (!hasPrinted() || (healthCheckUrl && !(await answers(healthCheckUrl)))) {
      if (limit.signal.aborted) throw new OrchError(`It was not ready in ${timeoutSeconds} s.`);
      const early = await Promise.race([ended, sleep(printed ? intervalMs : 20, undefined, { signal })]);
      if (early) throw new OrchError(early);
    }
  } finally {
    for (const stop of [...stops, limit.stop]) stop();
    child.stdout.resume();
  }
}

/** Resolves once the process is ready, with what stops it. */
async function keepRunning(service: Of<'process'>, { project, signal, warn }: Surroundings) {
  const { name, restartPolicy, forceKill, shutdownTimeoutSeconds } = service;
  const stop = new AbortController();
  const start = () => {
    const graceMs = forceKill ? 0 : shutdownTimeoutSeconds * 1000;
    const options = { ...optionsOf(project, service), graceMs, signal: stop.signal };
    const child = startChild(service.command, service.arguments, options);
    child.stdout.resume();
    const errors = collect(child.stderr, TAIL);
    const ended = child.exited.then((exit) => `It ${describeExit(exit)}${quoting(errors.text())}`, describeError);
    return { child, ended, since: performance.now() };
  };
  let current = start();
  try {
    await untilReady(current.child, service, current.ended, signal);
  } catch (error) {
    stop.abort();
    await current.ended;
    throw error;
  }
  project.emit('service:started', { name });

  const supervising = (async () => {
    for (let failures = 1; ; failures++) {
      const how = await current.ended;
      if (stop.signal.aborted) return;
      const clean = await current.child.exited.then(
        ({ code }) => code === 0,
        () => false,
      );
      if (restartPolicy === 'never' || (restartPolicy === 'onFailure' && clean)) {
        return warn(`The service "${name}" has stopped. ${how}`);
      }
      if (performance.now() - current.since > STEADY_MS) failures = 1;
      const delay = backoff(failures, 250, 30_000);
      warn(`The service "${name}" starts again in ${formatDuration(delay)}. ${how}`);
      if (!(await sleep(delay, true, { signal: stop.signal }).catch(() => false))) return;
      current = start();
    }
  })();
  return () => {
    stop.abort();
    return supervising;
  };
}

/**
 * Runs the `beforeStart` commands, then starts the processes, each once the one before is ready. Gives what undoes it.
 * If a required one fails, it is all undone and the failure thrown.
 */
export async function startServices(services: Service[], around: Surroundings): Promise<() => Promise<void>> {
  const { project, signal, warn } = around;
  const failure = ({ name }: Service, error: unknown) => `The service "${name}" failed. ${describeError(error)}`;
  const commands = (runAt: Of<'command'>['runAt']) =>
    services.flatMap((service) => (service.type === 'command' && service.runAt === runAt ? service : []));
  const stops: (() => Promise<void>)[] = [];
  const stopAll = async () => {
    for (const stop of stops.splice(0).reverse()) await stop();
    for (const service of commands('afterStop')) {
      await runCommand(project, service).catch((error) => warn(failure(service, error)));
    }
  };

  for (const service of [...commands('beforeStart'), ...services.filter(({ type }) => type === 'process')]) {
    if (signal.aborted) break;
    try {
      if (service.type === 'command') await runCommand(project, service, signal);
      else stops.push(await keepRunning(service, around));
    } catch (error) {
      if (signal.aborted) break;
      if (service.required) {
        await stopAll();
        throw new OrchError(failure(service, error), { fix: 'Put it right, or give it "required": false.' });
      }
      warn(failure(service, error));
    }
  }
  return stopAll;
}
