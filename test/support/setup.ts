import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, inject } from 'vitest';
import { endMarked } from '../../engine/base/process.js';

// Each test file gets an environment of its own: a fresh HOME, no keys, and a PATH with no coding agent on it.

const AGENT_PROGRAMS = /^(claude|codex|opencode|copilot|gemini|cursor-agent|agent|orch|orchestry|orchestra|ao)$/;

const sandbox = realpathSync(mkdtempSync(join(tmpdir(), 'orch-test-')));
const bin = join(sandbox, 'bin');
for (const folder of ['bin', 'home', 'tmp']) mkdirSync(join(sandbox, folder));

// The tests stay on this Node, and orch, with all else that they start, runs on another.
if (process.env.ORCH_TEST_NODE) {
  process.execPath = process.env.ORCH_TEST_NODE;
  symlinkSync(process.execPath, join(bin, 'node'));
}

const path = [bin];
for (const folder of new Set(process.env.PATH.split(delimiter).filter((entry) => existsSync(entry)))) {
  const programs = readdirSync(folder);
  if (!programs.some((name) => AGENT_PROGRAMS.test(name))) path.push(folder);
  else {
    const copy = mkdtempSync(join(sandbox, 'path-'));
    for (const name of programs) if (!AGENT_PROGRAMS.test(name)) symlinkSync(join(folder, name), join(copy, name));
    path.push(copy);
  }
}
writeFileSync(join(bin, 'orch'), `#!/bin/sh\nexec '${process.execPath}' '${inject('orchScript')}' "$@"\n`, {
  mode: 0o755,
});

const KEPT = /^(ORCH_TEST_|VITEST|NODE_ENV$|NODE_EXTRA_CA_CERTS$)/;
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
Object.assign(process.env, {
  PATH: path.join(delimiter),
  HOME: join(sandbox, 'home'),
  TMPDIR: join(sandbox, 'tmp'),
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  GIT_CONFIG_NOSYSTEM: '1',
  // Each fresh HOME would compile the bundle anew.
  NODE_COMPILE_CACHE: join(inject('orchScript'), '../compiled'),
  ORCH_CATALOG_FIND_OLLAMA: '0',
  ORCH_TEST_SANDBOX: sandbox,
});
if (process.env.ORCH_TEST_NODE_OPTIONS) process.env.NODE_OPTIONS = process.env.ORCH_TEST_NODE_OPTIONS;

fc.configureGlobal({ seed: 20270102, numRuns: 200 });

afterAll(async () => {
  await endMarked('ORCH_TEST_SANDBOX', sandbox);
  rmSync(sandbox, { recursive: true, force: true, maxRetries: 5 });
});
