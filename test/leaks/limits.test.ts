// The built product is taken past the limits of docs/limits.md, with a cap on its memory.
import { statSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listen } from '../support/a2a.js';
import { tempProject } from '../support/project.js';
import { child, sh, transform } from '../support/workflow.js';
import { withWorkflows } from '../support/workflow-cli.js';

const MB = 2 ** 20;
const text = (length) => 'x'.repeat(length);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const repo = withWorkflows(tempProject());
const { orch } = repo;
function file(name, content, size = 0) {
  repo.write(name, typeof content === 'string' ? content : JSON.stringify(content));
  if (size) truncateSync(repo.path(name), size);
  return name;
}
const validate = (definition) => ['validate', repo.flow('flow.json', definition)];
const shell = ['agent', 'add', 'Dev', '--adapter', 'shell', '--command', 'true'];
const chain = (count, link) => ({
  v0: 'xx',
  ...Object.fromEntries(times(count, (n) => [`v${n + 1}`, link(`{{vars.v${n}}}`)])),
});
const organisation = (agents) => {
  file('.orchestry/orgs/big.yml', { name: 'Big', agents });
  return ['org', 'deploy', 'big'];
};

test.each([
  ['a file with no end', () => ['validate', '/dev/zero'], /20 MB/],
  ['uses of an alias', () => ['validate', file('a.yaml', `a: &a 1\nb: [${'*a,'.repeat(10_001)}]`)], /10,000/],
  ['aliases written out', () => ['validate', file('a.yaml', `a: &a ${text(MB)}\nb: [${'*a,'.repeat(900)}]`)], /20 MB/],
  ['a condition', () => validate([transform('a', 'x', { when: '!'.repeat(1001) })]), /1000 words/],
  [
    'variables within variables',
    () => validate({ variables: chain(101, String), steps: [transform('a', '{{vars.v101}}')] }),
    /100/,
  ],
  ['a title', () => ['task', 'add', text(501)], /500/],
  ['a description', () => ['task', 'add', 'T', '-d', text(100_001)], /100,?000/],
  ['a context value', () => ['context', 'set', 'key', text(100_001)], /100,?000/],
  ["an agent's name", () => shell.with(2, text(101)), /100/],
  ["an agent's variables", () => [...shell, ...times(101, (n) => `--env=V${n}=1`)], /100/],
  ['a message', () => ['msg', 'broadcast', text(4001)], /4,?000/],
  ['a subject', () => ['msg', 'broadcast', 'Hi', '-s', text(201)], /200/],
  ['attachments', () => ['task', 'add', 'T', ...times(51, (n) => `--attach=${file(`f${n}`, '')}`)], /\b50\b/],
  ['an attachment', () => ['task', 'add', 'T', '--attach', file('big', '', 50 * MB + 1)], /50 Mi?B/],
  ['an organisation', () => organisation(times(51, (n) => ({ name: `A${n}`, template: 'qa' }))), /\b50\b/],
  ["an entry's count", () => organisation([{ name: 'A', template: 'qa', count: 21 }]), /\b20\b/],
  ["a plan's attachments", () => ['plan', 'Go', ...times(13, (n) => `--attach=${file(`f${n}`, 'x')}`)], /\b12\b/],
  [
    "a crew's tasks",
    () => [
      'crew',
      'run',
      file('crew.yaml', { workflow: { tasks: [{ id: 'a', description: 'A' }], task_sequence: times(201, () => 'a') } }),
      'Go',
    ],
    /\b200\b/,
  ],
  ["an agent's skills", () => [...shell, '--skills', times(101, (n) => `s${n}`).join()], /100/],
  ["an agent's required collections", () => [...shell, ...times(101, (n) => `--requires=c${n}.yaml`)], /\b100\b/],
  ['a skill', () => file('.orchestry/skills/big/SKILL.md', '# Big', MB + 1) && ['skill', 'show', 'big'], /1 MB/],
  ['servers for a question', () => ['ask', 'Hi', ...times(51, (n) => `--mcp=true ${n}`)], /\b50\b/],
  ['agents for a question', () => ['ask', 'Hi', ...times(51, (n) => `--agent=A${n}`)], /\b50\b/],
])('past its limit, one short error: %s', async (_, argv, limit) => {
  const { exitCode, all } = await orch(...argv());
  expect(all.replaceAll(repo.root, '')).toMatch(limit);
  expect(all).not.toMatch(/^\s+at |-V to see/m);
  expect(all.length).toBeLessThan(1000);
  expect([1, 2]).toContain(exitCode);
});

test('each step that passes a limit fails alone', async () => {
  const { url } = await listen((request, response) => {
    if (request.url === '/loop') return void response.writeHead(302, { location: '/loop' }).end();
    const pour = () => response.write(text(MB));
    response.on('drain', pour);
    pour();
  });
  const cases = [
    [sh('output', 'yes'), /10 Mi?B|10,485,760/],
    [{ name: 'body', type: 'Http', method: 'GET', url }, /10 Mi?B|10,485,760/],
    [{ name: 'redirects', type: 'Http', method: 'GET', url: `${url}/loop` }, /more than 10 times/],
    [sh('argument', 'true', { arguments: [text(128 * 1024)] }), /128 Ki?B/],
    [transform('length', '{{vars.long}}'.repeat(257)), /256 MB/],
    [
      {
        name: 'attachment',
        type: 'Prompt',
        provider: 'openai',
        systemPrompt: 'Read',
        userPrompt: 'Read',
        attachments: [{ type: 'file', path: file('huge', '', 20 * MB + 1) }],
      },
      /20 MB/,
    ],
    [transform('pieces', '{{vars.v40}}'), /limit/],
    [sh('nesting', `${'$('.repeat(101)}echo {{step.name}}${')'.repeat(101)}`), /100 levels/],
    [
      { name: 'control', type: 'Script', shell: 'sh', script: 'yes | head -c 70000 > "$ORCHESTRA_CONTROL_FILE"' },
      /64 Ki?B/,
    ],
    [child('items', 'small', { forEach: JSON.stringify(times(10_001, Number)), itemParameter: 'item' }), /10,?000/],
  ];
  repo.flow('orchestrations/small.json', { inputs: { item: {} }, steps: [transform('a', '{{param.item}}')] });
  const steps = [...cases.map(([step]) => step), sh('loud', 'yes | head -c 30000000 >&2')];
  const flow = repo.flow('steps.json', { variables: { ...chain(40, (one) => one + one), long: text(MB) }, steps });
  const { stdout, stderr } = await repo.start(['run', flow, '--json'], {
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'key-for-openai' },
  });
  expect(stdout, stderr.slice(0, 2000)).not.toBe('');
  const report = JSON.parse(stdout);
  expect(Object.fromEntries(report.steps.map(({ name, error, status }) => [name, error ?? status]))).toEqual({
    ...Object.fromEntries(cases.map(([{ name }, limit]) => [name, expect.stringMatching(limit)])),
    loud: 'succeeded',
  });
  expect(statSync(repo.path(`.orchestry/runs/${report.id}.jsonl`)).size).toBeLessThan(16 * MB);
});
