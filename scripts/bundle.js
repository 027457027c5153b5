// Bundles orch into `dist`, or into the folder given. Each `import()` becomes a chunk that loads on first use.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'rolldown';
import { builtins } from './builtins.js';
import { chunkNamer } from './chunks.js';

const root = resolve(import.meta.dirname, '..');
const dir = resolve(root, process.argv[2] ?? 'dist');

await build({
  cwd: root,
  input: {
    orch: 'src/orch.ts',
    library: 'src/library/index.ts',
    openai: 'src/library/openai.ts',
    relay: 'src/library/relay.ts',
  },
  platform: 'node',
  preserveEntrySignatures: 'allow-extension',
  plugins: [builtins],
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
    codeSplitting: { groups: [{ name: chunkNamer(root), debugName: 'jobs', includeDependenciesRecursively: false }] },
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
