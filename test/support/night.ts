import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect } from 'vitest';
import { addAgent } from '../../engine/board/agents.js';
import { agents, tasks } from '../../engine/board/records.js';
import { readClaims } from '../../engine/board/scheduler/claims.js';
import { liveRuns } from '../../engine/runs/runs.js';
import { tempBoard } from '../engine/board/scheduler/support.js';
import { standIns } from './stand-ins.js';

const AGENT = join(import.meta.dirname, 'night-agent.sh');
const CHECK = `! ls broken-* 2>/dev/null && ! grep -q '^<<<<<<<' shared && [ "$(cat slots/* 2>/dev/null | wc -l)" -le 1 ]`;
const PLAYS = { work: 8, conflict: 4, fail: 3, quota: 3, break: 2, clash: 2, hang: 1, stray: 1 };

/** Whole numbers below a limit, the same ones for the same seed. */
async function dice(seed) {
  const rolls = await fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 5000 });
  return (limit) => rolls.pop() % limit;
}

function setUp(size, roll) {
  const board = tempBoard({ files: { shared: 'nobody\n' }, config: { checks: { sound: CHECK } } });
  for (const folder of ['calls', 'written']) mkdirSync(board.out.path(folder));
  const config = { stall_timeout_ms: 2500 };
  for (const name of ['A', 'B', 'C']) board.agent(name, `exec sh '${AGENT}'`, config);
  for (const name of ['D', 'E', 'F']) addAgent(board.project, { name, adapter: 'claude', config });

  const deck = Object.entries(PLAYS).flatMap(([play, weight]) => Array(weight).fill(play));
  const added = [];
  for (let at = 0; at < size; at++) {
    const needs = Array.from({ length: at < 6 ? 0 : [0, 0, 1, 2][roll(4)] }, () => added[roll(at)].id);
    const plays = Array.from({ length: 4 }, () => deck[roll(deck.length)]);
    // A stray edit is outside the scope, and so waits for a person.
    const scope = plays[0] === 'stray' ? ['work', 'shared', 'slots'] : undefined;
    const task = board.task(`Task ${at}`, { depends_on: [...new Set(needs)], max_attempts: 2 + roll(3), scope });
    board.out.write(`plays/${task.id}`, `${plays.join('\n')}\n`);
    added.push(task);
  }
  return board;
}

/** Works through a seeded board, killing the scheduler at moments spread over the night, and checks the morning. */
export async function night({ seed, size, kills }) {
  const roll = await dice(seed);
  const board = setUp(size, roll);
  const env = standIns({ claude: `exec sh '${AGENT}' claude` });
  const calls = () => readdirSync(board.out.path('calls')).length;

  for (let kill = 1; kill <= kills; kill++) {
    const serving = board.start(['serve'], env);
    await new Promise((resolve) => serving.stdout.once('data', resolve));
    await expect.poll(calls, { timeout: 300_000 }).toBeGreaterThanOrEqual(Math.floor((kill * size * 0.6) / kills));
    await sleep(roll(900));
    serving.kill('SIGKILL');
    expect(await serving).toMatchObject({ signal: 'SIGKILL', stderr: '' });
  }
  const last = await board.start(['serve', '--once'], env);
  expect(last.stdout).toContain('serve:finished');

  const landings = landingsIn(board);
  checkTasks(board, landings);
  await checkLeftovers(board);
  for (const { commit } of landings) {
    const tree = board.out.path(`trees/${commit}`);
    mkdirSync(tree, { recursive: true });
    execFileSync('sh', ['-c', `git -C "$0" archive ${commit} | tar x && ${CHECK}`, board.root], { cwd: tree });
  }
  await checkReport(board, landings);
  return tasks.select(board.project).map(({ status }) => status);
}

/** What git says was added to the base, oldest first. */
function landingsIn({ git }) {
  const log = git('log', '--reverse', '--numstat', '--format=%x00%H %(trailers:key=Orch-Task,valueonly)', 'main');
  return log
    .split('\0')
    .slice(2)
    .map((entry) => {
      const [head, ...files] = entry.split('\n').filter(Boolean);
      const [commit, id] = head.split(' ');
      const total = (column) => files.reduce((sum, file) => sum + Number(file.split('\t')[column]), 0);
      return { id, commit, files: files.length, added: total(0), removed: total(1) };
    });
}

const idsOf = (records) => records.map(({ id }) => id).sort();

function checkTasks(board, landings) {
  const all = tasks.select(board.project);
  const waiting = board.inbox();
  expect(idsOf(landings)).toEqual(idsOf(all.filter(({ status }) => status === 'done')));
  expect(waiting.map(({ taskId }) => taskId).sort()).toEqual(idsOf(all.filter(({ status }) => status === 'review')));
  const waitsForPerson = (task) =>
    task.status === 'review' ||
    (task.status === 'todo' && task.depends_on.some((id) => waitsForPerson(board.get({ id }))));

  for (const task of all) {
    const { id, status } = task;
    const about = JSON.stringify(task);
    expect(status === 'done' || status === 'failed' || waitsForPerson(task), about).toBe(true);
    expect(task.attempts, about).toBeLessThanOrEqual(task.max_attempts);
    // Nothing in this night needs a person but an edit outside the scope.
    if (status === 'review') expect(task.hold.kind, about).toBe('scope');
    if (status === 'failed' && task.last_error.kind !== 'dependency')
      expect(task.attempts, about).toBe(task.max_attempts);
    if (status === 'done') {
      const place = (of) => landings.findIndex((landing) => landing.id === of);
      for (const need of task.depends_on) expect(place(need), about).toBeLessThan(place(id));
    }
    if (!board.out.exists(`written/${id}`)) continue;
    // Every line that an agent is known to have written, in any attempt, is still there.
    const kept = board.git('show', `${status === 'done' ? 'main' : task.work.branch}:work/${id}`).split('\n');
    expect(kept, about).toEqual(expect.arrayContaining(board.out.read(`written/${id}`).trim().split('\n')));
  }
}

async function checkLeftovers(board) {
  const { project, git } = board;
  const unfinished = tasks.select(project).filter(({ status, work }) => status !== 'done' && work);
  const trees = [...git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)$/gm)].map(([, path]) => path);
  expect(trees.map((path) => basename(path)).sort()).toEqual(['checks', 'project', ...idsOf(unfinished)]);
  const folders = readdirSync(join(project.dataDir, 'workspaces')).map((name) => name.replace(/\..*/, ''));
  expect([...new Set(folders)].sort()).toEqual(idsOf(unfinished));
  expect(git('branch', '--format=%(refname:short)').split('\n').sort()).toEqual(
    ['main', ...unfinished.map(({ work }) => work.branch)].sort(),
  );
  const scratch = join(project.dataDir, 'scratch');
  expect(existsSync(scratch) ? readdirSync(scratch) : []).toEqual([]);
  expect(git('status', '--porcelain', '--', ':!.orchestry')).toBe('');
  // The copier of a large database outlives the command that started it by a few seconds.
  const left = () => processesWith(`OUT=${board.out.root}`);
  expect(left().filter((line) => !line.includes('backup refresh'))).toEqual([]);
  await expect.poll(left).toEqual([]);
  expect([liveRuns(project), readClaims(project), project.db.all('SELECT * FROM children')]).toEqual([[], [], []]);
  expect(agents.select(project).filter(({ current_task }) => current_task)).toEqual([]);
  expect(project.db.all("SELECT * FROM events WHERE doc LIKE '%orchestrator:error%'")).toEqual([]);
}

function processesWith(variable) {
  const read = (pid, file) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'latin1').split('\0');
    } catch {
      return [];
    }
  };
  const pids = existsSync('/proc') ? readdirSync('/proc').filter(Number) : [];
  return pids.filter((pid) => read(pid, 'environ').includes(variable)).map((pid) => read(pid, 'cmdline').join(' '));
}

async function checkReport(board, landings) {
  const byId = (records) => records.toSorted((a, b) => a.id.localeCompare(b.id));
  const completed = agents.select(board.project).reduce((sum, { stats }) => sum + stats.tasks_completed, 0);
  expect(completed).toBe(landings.length);
  const report = await board.json('report', '--since', '12h');
  const landed = report.landed.map((entry) => ({ ...entry, files: entry.files.length }));
  expect(byId(landed)).toMatchObject(byId(landings));
  expect(idsOf(report.failed)).toEqual(idsOf(tasks.select(board.project, "WHERE status = 'failed'")));
  expect(idsOf(report.waiting)).toEqual(idsOf(board.inbox()));
}
