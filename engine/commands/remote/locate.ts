import { isLoopback } from '../../base/addresses.js';
import { timeLimit } from '../../base/clock.js';
import { OrchError } from '../../base/errors.js';
import { type ServerClient, serverClient } from '../../base/server-client.js';
import { findRoot } from '../../project/discover.js';
import type { Project } from '../../project/project.js';
import { runningServer, TOKEN_VARIABLE, tokenFor } from '../../project/server.js';
import { loadConfig } from '../../workflow/config.js';
import type { Context } from '../command.js';
import { standaloneStore } from '../standalone.js';

const PROBE_MS = 3000;

export interface Located {
  url: string;
  /** A flag or ORCHESTRA_URL named it, orchestra.json did, or the project's server is there. */
  by: 'user' | 'config' | 'project';
  token?: string;
}

export interface ServerStatus {
  project: string;
  root: string;
  version: string;
  pid: number;
  startedAt: string;
  running: number;
  waiting: number;
  inbox: number;
}

/** The store, if there is one already: looking for a server makes none. */
async function storeOf(ctx: Context): Promise<Project | undefined> {
  return findRoot(ctx.cwd) || (await standaloneStore(ctx.cwd)).exists() ? ctx.store() : undefined;
}

/** Where the server should be. No port is ever guessed. */
export async function locateServer(ctx: Context, flag?: string): Promise<Located | undefined> {
  const project = await storeOf(ctx);
  const named = flag ?? (process.env.ORCHESTRA_URL || undefined);
  const configured = named ? undefined : (await loadConfig(ctx.cwd)).serverUrl;
  const running = project && runningServer(project)?.url;
  // The project's own server stands in for the configured one, whichever port it was given.
  const written = named ?? running ?? configured;
  if (!written) return undefined;
  const url = written
    .trim()
    .replace(/\/+$/, '')
    .replace(/\/\/(?:[*+]|0\.0\.0\.0):/, '//127.0.0.1:');
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.search) {
    throw new OrchError(`The server's address, "${url.split('?')[0]}", is not a plain http or https URL.`, {
      fix: `Write it like http://127.0.0.1:3847, and put its token in ${TOKEN_VARIABLE}.`,
    });
  }
  // orchestra.json may have come with the repository, so it cannot send the user's token to another machine.
  const own = named || isLoopback(parsed.hostname) ? process.env[TOKEN_VARIABLE]?.trim() : undefined;
  const token = (project && tokenFor(project, url)) ?? own;
  return { url, token, by: named ? 'user' : configured ? 'config' : 'project' };
}

export const statusAt = (client: ServerClient): Promise<ServerStatus> =>
  client.get<ServerStatus>('/api/status', timeLimit(PROBE_MS).signal).catch((error) => {
    if (error instanceof OrchError) throw error;
    throw new OrchError(`${client.url} did not answer as an orch server does.`, { fix: 'Check the address.' });
  });

export const noServer = (): OrchError =>
  new OrchError('No server is running for this project, and none is configured.', {
    fix: 'Start one with `orch portal`, or give --server <url>.',
  });

/** The server that a run should use under `mode`, or nothing when it should stay in this process. */
export async function serverFor(
  ctx: Context,
  { mode = 'auto', server }: { mode?: string; server?: string },
): Promise<ServerClient | undefined> {
  if (mode === 'isolated') {
    if (server) throw new OrchError('--mode isolated uses no server.', { fix: 'Leave out --server or --mode.' });
    return undefined;
  }
  const found = await locateServer(ctx, server);
  if (mode === 'auto' && (!found || found.by === 'project')) return undefined;
  try {
    if (!found) throw noServer();
    const client = serverClient(found);
    await statusAt(client);
    return client;
  } catch (error) {
    const { message, fix } = error as OrchError;
    if (mode === 'existing') throw new OrchError(message, { kind: 'uninitialised', fix });
    ctx.progress(`${message} Going on without it.`);
    return undefined;
  }
}
