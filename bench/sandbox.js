import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import {
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { build } from 'rolldown';
import { startTerminal } from '../scripts/terminal.js';

const TRIAL_LIMIT_MS = 120_000;

/** A scratch folder and a bare environment, in which every measured process runs. */
export async function openSandbox(orchScript) {
  const fixtures = await bundleFixtures();
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'orch-bench-')));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    ORCH_CATALOG_FIND_OLLAMA: '0',
  };
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');

  function folder(root) {
    /** Runs a whole process, which must end with `code`. It prints to a file: backlog.md can cut long output to a socket. */
    const runWith = ({ variables, code = 0 }, command, args) => {
      const file = join(home, 'stdout');
      const output = openSync(file, 'w');
      const options = {
        cwd: root,
        env: { ...env, ...variables },
        stdio: ['ignore', output, 'pipe'],
        timeout: TRIAL_LIMIT_MS,
      };
      const start = performance.now();
      const { status, stderr, error } = spawnSync(command, args, options);
      const ms = performance.now() - start;
      closeSync(output);
      const stdout = readFileSync(file, 'utf8');
      assert.equal(status, code, `${command} ${args.join(' ')} failed: ${error ?? stdout + stderr}`);
      return { ms, stdout };
    };
    const run = (command, ...args) => runWith({}, command, args);
    const orch = (...args) => run(process.execPath, orchScript, ...args);
    return {
      root,
      run,
      runWith,
      orch,
      json: (...args) => JSON.parse(orch(...args, '--json').stdout),
      start: (command, ...args) => spawn(command, args, { cwd: root, env, stdio: ['pipe', 'pipe', 'inherit'] }),
      terminal: (script) => startTerminal([process.execPath, script], { cwd: root, env, columns: 120, rows: 40 }),
      write(file, content) {
        mkdirSync(dirname(join(root, file)), { recursive: true });
        writeFileSync(join(root, file), content);
      },
    };
  }

  function repository(files = 1) {
    const made = folder(mkdtempSync(join(home, 'repository-')));
    for (let n = 0; n < files; n++) made.write(`src/${n % 25}/${n}.js`, `export const value = ${n};\n`.repeat(100));
    made.run('git', 'init', '-q', '-b', 'main');
    made.run('git', 'add', '.');
    made.run('git', 'commit', '-qm', 'Start');
    return made;
  }

  function project({ files, tasks = 0, status = 'todo' } = {}) {
    const made = repository(files);
    made.orch('init');
    made.run(process.execPath, join(fixtures, 'seed.js'), String(tasks), status);
    return made;
  }

  const remove = () => rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  return { ...folder(home), orchScript, fixtures, repository, project, remove };
}

/** The Ink floor is bundled as orch is, or it would be an easy mark. */
async function bundleFixtures() {
  const dir = join(import.meta.dirname, '.tmp');
  for (const name of ['seed', 'age', 'ink-floor', 'ai-sdk-floor', 'hono-floor', 'kubernetes']) {
    await build({
      input: join(import.meta.dirname, 'fixtures', `${name}.js`),
      platform: 'node',
      external: ['@photostructure/sqlite', 'react-devtools-core'],
      // A peer brings another React.
      resolve: { alias: { react: join(import.meta.dirname, '../node_modules/react') } },
      transform: { define: { 'process.env.NODE_ENV': '"production"' } },
      output: { dir, format: 'esm', minify: true },
    });
  }
  return dir;
}
