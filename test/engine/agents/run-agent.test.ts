import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { noUsage } from '../../../engine/agents/contract.js';
import { installedAdapters } from '../../../engine/agents/registry.js';
import { supervise } from '../../../engine/agents/supervise.js';
import { inspect } from '../../../engine/base/process.js';
import { folderWith, run, withProgram } from './helpers.js';

const shell = (command, request = {}) => run('shell', { command, ...request });

describe('the shell adapter', () => {
  test('gets the prompts on stdin and its variables, and leaves no scratch folder', async () => {
    const request = { system: 'Be brief.', prompt: 'Say $(this) "as is"', env: { WHO: 'me' } };
    const { outcome, texts, scratchDir } = await shell('cat; printf %s "$WHO"; echo oops >&2', request);
    expect(outcome).toMatchObject({ kind: 'finished', summary: 'Be brief.\n\nSay $(this) "as is"\nme' });
    expect(texts('notice')).toEqual(['oops']);
    expect(existsSync(scratchDir)).toBe(false);
  });

  test.each([
    ['echo broken >&2; exit 3', 'exited with code 3.\nbroken'],
    ['echo fine; kill -9 $$', 'killed by SIGKILL'],
    ['echo "status 429: rate limit" >&2; exit 1', 'rate limit'],
  ])('`%s` has failed', async (command, reason) => {
    const { outcome } = await shell(command);
    expect(outcome).toMatchObject({ kind: 'failed', cause: 'error', reason: expect.stringContaining(reason) });
  });

  test('masks secrets in events and outcomes', async () => {
    const result = await shell('echo "$MY_TOKEN"; echo "$MY_TOKEN" >&2; exit 1', {
      env: { MY_TOKEN: 'hunter2-hunter2' },
    });
    expect(result.texts('output')).toEqual(['[masked]']);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  test.each([
    ['timeout', 'trap "exit 0" TERM; while :; do echo tick; sleep 0.05; done', { timeoutMs: 300 }],
    ['stall', 'sleep 60', { stallMs: 200 }],
  ])('is stopped by a %s', async (cause, command, limits) => {
    expect((await shell(command, { limits })).outcome).toMatchObject({ kind: 'failed', cause });
  });

  test('does not inherit the repository of a git hook that started orch', async () => {
    vi.stubEnv('GIT_DIR', '/elsewhere');
    const { outcome } = await shell('echo "[$GIT_DIR]"').finally(vi.unstubAllEnvs);
    expect(outcome.summary).toBe('[]');
  });

  test('starts nothing once cancelled', async () => {
    const { outcome, cwd } = await shell('touch ran', { signal: AbortSignal.abort() });
    expect([outcome.kind, existsSync(join(cwd, 'ran'))]).toEqual(['cancelled', false]);
  });

  test.runIf(process.platform === 'linux')('leaves no process, even outside its group', async () => {
    const { outcome, cwd } = await shell(`setsid sh -c 'echo $$ > pid; exec sleep 60' >/dev/null 2>&1 &
      until [ -s pid ]; do sleep 0.05; done`);
    expect(outcome.kind).toBe('finished');
    expect(inspect(Number(readFileSync(join(cwd, 'pid'), 'utf8')))).toBeUndefined();
  });

  test("gets the whole prompt in place of another adapter's conversation", async () => {
    const resume = { adapter: 'claude', id: 'x', spent: noUsage };
    const { outcome } = await shell('cat', { resume, freshPrompt: 'The whole task.' });
    expect(outcome).toMatchObject({ summary: 'The whole task.', conversation: undefined });
  });
});

describe("the repository's instructions", () => {
  test('come from the top down, each text once, and from the checkout if they are untracked', async () => {
    const top = folderWith({ '.git': '', 'AGENTS.md': '\uFEFFTop\r\nrule\r\n', 'app/AGENTS.md': 'App rule' });
    symlinkSync('AGENTS.md', join(top, 'CLAUDE.md'));
    const projectRoot = folderWith({ 'CLAUDE.md': 'Untracked rule', 'AGENTS.md': 'Stale rule' });
    const { outcome } = await shell("grep -v '^#' | grep .", { cwd: join(top, 'app'), projectRoot });
    expect(outcome.summary).toBe('Top\nrule\nApp rule\nUntracked rule\nDo it.');
  });

  test('are not read through a link out of the repository, nor quoted when huge', async () => {
    const cwd = folderWith({ 'AGENTS.md': 'x'.repeat(300_000) });
    symlinkSync(join(folderWith({ notes: 'Private notes' }), 'notes'), join(cwd, 'CLAUDE.md'));
    const { texts } = await shell('cat', { cwd });
    expect(texts('output').join('\n')).toContain('too long to quote');
    expect(texts('output').join('\n')).not.toContain('Private');
  });
});

describe('before an agent starts', () => {
  test.each([
    ['claude', {}, 'missing', 'npm install -g @anthropic-ai/claude-code'],
    ['gemini', {}, 'missing', 'npm install -g @google/gemini-cli'],
    ['gemini', { effort: 'high' }, 'unsupported', '--effort'],
    ['shell', { command: ' ' }, 'unsupported', '--command'],
  ])('%s with %j fails as %s', async (adapter, request, cause, fix) => {
    expect((await run(adapter, request)).outcome).toMatchObject({ cause, fix: expect.stringContaining(fix) });
  });

  test('installed agents are found in order of preference', () => {
    const path = folderWith({ gemini: '', codex: '', 'claude/is-a-folder': '' });
    expect(installedAdapters(path)).toEqual(['codex', 'gemini']);
  });
});

describe.each([
  ['claude', '{"type":"result","subtype":"success","is_error":false,"result":""}'],
  ['codex', '{"type":"turn.completed","usage":{"input_tokens":1,"output_tokens":1}}'],
])('a stand-in for %s', (adapter, success) => {
  test.each([
    ['exits 0 in silence', 'true', 'failed'],
    ['reports success and is then killed', `echo '${success}'; kill -9 $$`, 'failed'],
    ['prints lines that orch does not know', `echo 'null\n{"type":"new"}\nhello\n${success}'`, 'finished'],
  ])('that %s', async (_, script, kind) => {
    expect((await run(adapter, { env: withProgram(adapter, script) })).outcome.kind).toBe(kind);
  });

  test('gets no prompt or secret in its arguments', async () => {
    const mcpServers = [{ name: 'orch', command: 'true', args: [], env: { KEY: 'private-3' } }];
    const env = withProgram(adapter, 'echo "$@" > arguments');
    const { cwd } = await run(adapter, { env, mcpServers, prompt: 'private-1', system: 'private-2' });
    expect(readFileSync(join(cwd, 'arguments'), 'utf8')).not.toContain('private-');
  });
});

test.each([
  ['codex', 'echo "$@"', '"tool_timeout_sec"=86400'],
  ['opencode', 'echo "$OPENCODE_CONFIG_CONTENT"', '"timeout":86400000'],
  ['copilot', 'cat "$ORCH_AGENT_SCRATCH/mcp.json"', '"timeout":86400000'],
])("%s is told to give orch's tools a day, since they may wait for a person", async (adapter, show, setting) => {
  const mcpServers = [{ name: 'orch', command: 'true', args: [], env: {} }];
  const { cwd } = await run(adapter, { env: withProgram(adapter, `${show} > told`), mcpServers });
  expect(readFileSync(join(cwd, 'told'), 'utf8')).toContain(setting);
});

describe('the clocks', () => {
  afterEach(() => vi.useRealTimers());

  test.each(['ask', 'waiting'])('stop while a person is awaited through `%s`', async (how) => {
    vi.useFakeTimers();
    let waiting = how === 'waiting';
    const ask = () => new Promise((resolve) => setTimeout(resolve, 600_000, true));
    const request = { limits: { timeoutMs: 60_000, stallMs: 10_000 }, ask, waiting: () => waiting };
    const { report, signal, finish } = supervise('acp', request, () => {});
    if (how === 'ask') report.permit({ tool: 'Bash', detail: 'make' });
    await vi.advanceTimersByTimeAsync(600_000);
    waiting = false;
    await vi.advanceTimersByTimeAsync(8000);
    expect(signal.aborted).toBe(false);
    await vi.advanceTimersByTimeAsync(4000);
    expect(finish({ kind: 'cancelled' })).toMatchObject({ cause: 'stall' });
  });
});
