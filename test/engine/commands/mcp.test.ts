import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { corpus, orchScript, tempFolder, tempProject } from '../../support/project.js';
import { hasTerminal, openTerminal } from '../../support/terminal.js';
import { withWorkflows } from '../../support/workflow-cli.js';
import { awkward, call, check, collectionText, everything, serversPath, survivors } from '../mcp/support.js';

const commandLine = ({ command, args }) => [command, ...args].map((word) => `'${word}'`).join(' ');
const passing = collectionText(awkward(), [call('a', 'echo'), check('ok', 'a', { op: 'no_error' })]);

describe('mcp run', () => {
  it.runIf(corpus)('passes the sample collections on the real servers', async () => {
    const folder = tempFolder();
    const env = { PATH: serversPath(), FS_ROOT: tempFolder().root, MEMORY_FILE: folder.path('memory.jsonl') };
    const { stdout, exitCode } = await folder.start(['mcp', 'run', join(corpus, 'mcp-collections')], { env });
    expect(stdout).toContain('3 of 3 collections passed.');
    expect(exitCode).toBe(0);
  });

  it('prints only the report with -o json, saves it, and records a run outside any project', async () => {
    const folder = tempFolder();
    folder.write('a.yaml', passing);
    const report = JSON.parse((await folder.orch('run', 'a.yaml', '-o', 'json', '-R', 'out')).stdout);
    expect(report).toMatchObject({
      collection_name: 'Test',
      status: 'passed',
      collection_hash: expect.stringMatching(/^[\da-f]{12}$/),
      server: { name: 'awkward', version: '1.2.3' },
      steps: [
        { id: 'a', step_id: 'a', type: 'tool_call', status: 'success', tool_name: 'echo' },
        { id: 'ok', status: 'passed', assertion_type: 'no_error' },
      ],
    });
    expect(JSON.parse(folder.read(`out/${report.run_id}.json`))).toEqual(report);
    expect(await folder.json('runs', 'retry', report.id)).toMatchObject({
      kind: 'collection',
      status: 'succeeded',
      steps: [{ name: 'a' }, { name: 'ok', status: 'succeeded' }],
    });
  });

  it('runs a folder, with expected against actual, JUnit and coverage', async () => {
    const folder = tempFolder();
    const wrong = check('wrong', 'a', { op: 'jsonpath_eq', path: 'content[0].text', value: '<b>' });
    folder.write('t/a.yaml', passing);
    folder.write('t/deep/b.yml', collectionText(awkward(), [call('a', 'echo'), wrong]));
    folder.write('t/broken.yaml', 'server: {transport: stdio\nsteps: []');
    folder.write('t/other.yaml', 'steps: []');
    const { stdout, exitCode } = await folder.orch(
      'mcp',
      'run',
      't',
      '--junit',
      'j.xml',
      '--coverage',
      '--no-report',
      '--no-verbose',
    );
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/failed at t\/deep\/b\.yml:\d+:\d+\n.*\n +expected: "<b>"\n +actual: +"\{\}"/);
    expect(stdout).toMatch(/1 of 10 tools.*1 of 3 collections passed/s);
    expect(stdout).not.toContain('no_error');
    expect(folder.read('j.xml')).toMatch(/<testsuites tests="5" failures="1" errors="1".*&#60;b&#62;/s);
    expect(folder.exists('reports')).toBe(false);
    expect(await folder.orch('mcp', 'run', '**/a.yaml', '-q', '--min-coverage', '50')).toMatchObject({
      exitCode: 1,
      stdout: 'Test: passed\nThe coverage of awkward is 10%, under 50%.',
    });
  });

  it('lets no secret into a report, a log or the screen', async () => {
    const folder = tempProject();
    const steps = [call('a', 'leak'), check('b', 'a', { op: 'is_error' }), call('c', 'crash')];
    folder.write('a.yaml', collectionText({ ...awkward(), env: { API_TOKEN: 'hunter2-hunter2' } }, steps));
    const { all, exitCode } = await folder.orch('mcp', 'run', 'a.yaml', '-r', '--junit', 'reports/j.xml');
    const written = ['reports', '.orchestry/runs'].flatMap((dir) =>
      readdirSync(folder.path(dir)).map((file) => folder.read(join(dir, file))),
    );
    expect([exitCode, written.length]).toEqual([1, 4]);
    for (const text of [all, ...written])
      expect([text.includes('[masked]'), text.includes('hunter2')]).toEqual([true, false]);
  });

  it('stops on Ctrl+C or `runs cancel`, leaving no process', async () => {
    const folder = tempProject();
    const steps = [call('a', 'note', { file: 'started', text: 'x' }), call('b', 'hang')];
    folder.write(
      'a.yaml',
      collectionText({ ...awkward(), env: { PID_FILE: 'pids' } }, steps, { defaults: { timeout_ms: 0 } }),
    );
    const begin = async (marks) => {
      const child = folder.orch('mcp', 'run', 'a.yaml');
      await expect.poll(() => folder.read('started')).toBe(marks);
      return { child };
    };
    const first = await begin('x');
    first.child.kill('SIGINT');
    expect((await first.child).exitCode).toBe(130);

    const second = await begin('xx');
    const [{ id }] = await folder.json('runs', 'list');
    expect(await folder.json('runs', 'cancel', id)).toMatchObject({ status: 'cancelled' });
    expect((await second.child).exitCode).toBe(1);
    expect(survivors(folder.path('pids'))).toEqual([]);
  });

  it('runs again when a collection is added, and not for its own reports', async () => {
    const folder = tempFolder();
    folder.write('a.yaml', passing);
    const child = folder.orch('mcp', 'run', '.', '--watch');
    let seen = '';
    child.all.on('data', (chunk) => {
      seen += chunk;
    });
    await expect.poll(() => seen).toContain('Watching');
    folder.write('b.yaml', passing);
    await expect.poll(() => seen).toMatch(/2 of 2 collections passed.*Watching/s);
    child.kill('SIGINT');
    await child;
    expect(readdirSync(folder.path('reports'))).toHaveLength(3);
  });

  it.runIf(hasTerminal)('runs detached from the slash bar', async () => {
    const folder = tempProject();
    folder.write('a.yaml', passing);
    const terminal = openTerminal([process.execPath, orchScript], { cwd: folder.root, env: process.env });
    await terminal.see('Tasks');
    terminal.command('mcp run a.yaml');
    await expect.poll(() => readdirSync(folder.path('reports'))).toHaveLength(1);
    expect(await folder.json('runs', 'list')).toMatchObject([{ kind: 'collection', status: 'succeeded' }]);
  });
});

describe('without YAML', () => {
  it('calls with typed values, and saves a test that passes', async () => {
    const folder = tempFolder();
    const server = commandLine(everything('stdio'));
    const { stdout } = await folder.orch('mcp', 'call', server, 'get-sum', 'a=2', 'b=40', '--save', 't.yaml');
    expect(stdout).toContain('is 42.');
    await folder.orch('mcp', 'call', 't.yaml', 'echo', 'message=1,2', '--save', 't.yaml');
    expect(await folder.json('mcp', 'run', 't.yaml')).toMatchObject({ summary: { total: 6, passed: 6 } });
    expect((await folder.orch('validate', 't.yaml')).stdout).toMatch(/Transport +stdio.*echo_result +assert/s);
  });

  it('inspects a server of an mcp.json', async () => {
    const folder = tempFolder();
    folder.write('.mcp.json', JSON.stringify({ mcpServers: { one: awkward(), two: everything() } }));
    expect(await folder.orch('inspect')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('one, two') });
    const { stdout } = await folder.orch('inspect', '--server', 'two', '-v');
    expect(stdout).toMatch(/a \(number, required\) First number.*tool: get-sum\n +input:\n +a: 0.*"inputSchema"/s);
  });

  it('catches stray output and drift', async () => {
    const folder = tempFolder();
    const checkOf = (mode, ...flags) =>
      folder.orch('mcp', 'check', commandLine(awkward(mode)), '--snapshot', 's.json', ...flags);
    expect((await checkOf('plain', '--update')).exitCode).toBe(0);
    expect(await checkOf('banner')).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/Listening on stdio!.*1 error/s),
    });
    expect(await checkOf('changed')).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('is now "Something new"'),
    });
  });

  it.runIf(hasTerminal)('writes a passing test through the wizard', async () => {
    const folder = tempFolder();
    const terminal = openTerminal([process.execPath, orchScript, 'new', 't/a.yaml'], {
      cwd: folder.root,
      env: process.env,
      rows: 100,
    });
    for (const [question, answer] of [
      ['Name [a]:', ''],
      ['Number or name:', 'stdio'],
      ['its arguments:', commandLine(everything('stdio'))],
      [/none\s+Number or name:/, 'echo'],
      [/^message:/m, '42'],
      [/in future\?\s+\[y\/N\]/, 'y'],
      [/a\.yaml\?\s+\[y\/N\]/, 'y'],
    ]) {
      await terminal.see(question);
      terminal.type(`${answer}\r`);
    }
    await terminal.see('Wrote t/a.yaml');
    expect(await folder.json('run', 't/a.yaml')).toMatchObject({ steps: [{}, {}, { expected_value: 'Echo: 42' }] });
    expect((await folder.orch('mcp', 'new')).exitCode).toBe(2);
  });
});

it('orch run takes a glob or a folder of collections', async () => {
  const { call: orch, write } = withWorkflows(tempProject());
  for (const file of ['t/a.yaml', 't/b.yml']) write(file, passing);
  const statuses = async (word) => (await orch('run', word, '--no-report')).data.map(({ status }) => status);
  expect(await statuses('t/*.yaml')).toEqual(['passed']);
  expect(await statuses('t/')).toEqual(['passed', 'passed']);
  await expect(orch('run', 'u/*')).rejects.toThrow('There is no MCP collection in u/*.');
  await expect(orch('run', 't/', '--dry-run')).rejects.toThrow('--dry-run does not apply to MCP collections.');
});
