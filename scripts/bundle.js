// Bundles orch into `dist`, or into the folder given. Each `import()` becomes a chunk that loads on first use.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'rolldown';

const root = resolve(import.meta.dirname, '..');
const dir = resolve(root, process.argv[2] ?? 'dist');

// Node spends about a millisecond on each file that it loads, so what every command needs goes in two chunks: `start`,
// which is all that --help loads, and `core`. A group takes in whatever its files import and no earlier group has.
const group = (name, files) => ({
  name,
  test: (id) => files.some((file) => id.replace(/\.[jt]s$/, '') === join(root, file)),
});
const groups = [
  group('start', ['src/cli/main']),
  group('core', [
    'src/cli/host',
    'engine/commands/execute',
    'engine/board/goals',
    'engine/board/state',
    'engine/board/scheduler/lease',
    'engine/project/feed',
    'engine/commands/parse',
    'engine/commands/runs/view',
    'engine/runs/inbox',
    'engine/runs/quota',
    'engine/commands/runs/dead-runs',
    'engine/workflow/run/lifecycle',
  ]),
  // What both the board and workflows need.
  group('agents', [
    'engine/board/agent-env',
    'engine/board/fallback',
    'engine/board/prompt/sections',
    'engine/runs/budget',
  ]),
  // What running anything needs, and then what running a workflow needs besides.
  group('run', [
    'engine/commands/runs/run',
    'engine/base/child',
    'engine/base/json',
    'engine/base/lines',
    'engine/base/problems',
    'engine/runs/log',
    'engine/workflow/config',
    'node_modules/p-limit/index',
    'node_modules/zod/v4/classic/coerce',
  ]),
  group('workflow', ['engine/commands/workflow/target', 'engine/workflow/steps/transform']),
  group('board', ['engine/commands/board/task']),
  group('collection', ['engine/commands/mcp/suite', 'engine/mcp/collection/runner']),
  group('workspace', ['engine/workspace/index']),
];

await build({
  cwd: root,
  input: {
    orch: 'src/orch.ts',
    library: 'src/library/index.ts',
    openai: 'src/library/openai.ts',
    relay: 'src/library/relay.ts',
  },
  platform: 'node',
  external: ['@photostructure/sqlite', 'react-devtools-core'],
  // The ES module builds: one's main file hides its imports from bundlers, and the other's loads more slowly.
  resolve: {
    alias: {
      '@modelcontextprotocol/client/_shims': join(root, 'scripts/mcp-client-shims.js'),
      'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
      yaml: join(root, 'node_modules/yaml/browser/index.js'),
    },
  },
  transform: { define: { 'process.env.NODE_ENV': '"production"' } },
  output: {
    dir,
    format: 'esm',
    minify: true,
    cleanDir: true,
    chunkFileNames: '[name]-[hash].js',
    codeSplitting: { groups: groups.map((group, at) => ({ ...group, priority: groups.length - at })) },
  },
});
chmodSync(join(dir, 'orch.js'), 0o755);

// The portal's page, which the server looks for beside orch.js.
await build({
  cwd: root,
  input: { portal: 'src/portal/main.tsx' },
  platform: 'browser',
  transform: {
    define: { 'process.env.NODE_ENV': '"production"' },
    jsx: { importSource: join(root, 'src/portal/plain') },
  },
  output: { dir: join(dir, 'portal'), format: 'esm', minify: true, codeSplitting: false },
});
cpSync(join(root, 'src/portal/static'), join(dir, 'portal'), { recursive: true });

// Only the package needs the library's declarations.
if (!process.argv[2]) {
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--project', 'tsconfig.library.json'], { cwd: root, stdio: ['ignore', 2, 2] });
}
