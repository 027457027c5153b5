import { defineConfig } from 'vitest/config';

/** The tests of docs/limits.md. They, and the orch that they start, get 256 MB of heap. */
const CAPPED = [
  'leaks/{counts,limits}',
  'engine/agents/run-agent',
  'engine/base/bounds',
  'engine/mcp/runner',
  'engine/workflow/{format,runner}',
  'engine/workspace/checks',
  'src/a2a/commands',
  'src/mcp/server',
  'src/server/guards',
].map((name) => `test/${name}.test.ts`);
const CAP = '--max-old-space-size=256';

const suite = (name, include, exclude = [], more = {}) => ({
  test: {
    name,
    include,
    exclude: ['**/node_modules/**', ...exclude],
    globalSetup: ['test/support/bundle.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 120_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    ...more,
  },
});

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      suite(
        'main',
        ['test/**/*.test.{ts,tsx}'],
        [
          'test/agent-clis/**',
          'test/browser/**',
          'test/install/**',
          'test/k8s/**',
          'test/mcp-servers/**',
          'test/soak/**',
          ...CAPPED,
        ],
      ),
      suite('capped', CAPPED, [], { execArgv: [CAP, '--expose-gc'], env: { ORCH_TEST_NODE_OPTIONS: CAP } }),
      suite('agents', ['test/agent-clis/**/*.test.ts']),
      suite('mcp', ['test/mcp-servers/**/*.test.ts']),
      suite('browser', ['test/browser/**/*.test.ts']),
      suite('k8s', ['test/k8s/**/*.test.ts']),
      suite('soak', ['test/soak/**/*.test.ts']),
      suite('install', ['test/install/**/*.test.ts']),
    ],
  },
});
