import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runChild } from '../base/child.js';
import { timeLimit } from '../base/clock.js';
import { type AdapterName, findProgram } from './registry.js';

export type Login = 'yes' | 'no' | 'unknown';

/** No `path` means that the agent is not installed. A login of `yes` is one that is present, not one proved valid. */
export type Probe = { path?: string; version?: string; login: Login };

const TIMEOUT_MS = 30_000;

const STATUS_ARGUMENTS: Partial<Record<AdapterName, string[]>> = {
  claude: ['auth', 'status'],
  codex: ['login', 'status'],
};

/** Asks an installed agent for its version and login, in an empty folder. It sends the model nothing. */
export async function probeAgent(name: AdapterName, env: Record<string, string> = {}): Promise<Probe> {
  const path = findProgram(name, env.PATH);
  if (!path) return { login: 'unknown' };
  const cwd = mkdtempSync(join(tmpdir(), 'orch-probe-'));
  const run = (args: string[]) => runChild(path, args, { cwd, env, timeoutMs: TIMEOUT_MS });

  async function login(): Promise<Login> {
    if (name === 'codex' && (env.CODEX_API_KEY ?? process.env.CODEX_API_KEY)) return 'yes';
    const args = STATUS_ARGUMENTS[name];
    if (args) {
      const { code } = await run(args);
      return code === 0 ? 'yes' : code === 1 ? 'no' : 'unknown';
    }
    // OpenCode opens a session with or without a login, and asking Cursor may open a browser.
    if (name !== 'copilot' && name !== 'gemini') return 'unknown';
    const { opensSession } = await import('./acp/connection.js');
    const signal = timeLimit(TIMEOUT_MS).signal;
    return opensSession({ adapter: name, prompt: '', system: '', cwd, scratchDir: cwd, env, signal });
  }

  try {
    const version = /\d+\.\d+\.\d+/.exec((await run(['--version'])).stdout)?.[0];
    return { path, version, login: await login() };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
