// Node spends about a millisecond on each file that it loads, and more on code that it has no use for. So modules that
// the same common jobs need share a chunk, named for those jobs. The bundler splits the rest as it likes.
import { join } from 'node:path';

/** What each job loads with `import()`. Every job after `core` needs `core` too, and all need `start`. */
const JOBS = {
  start: ['src/cli/main'],
  core: [
    'src/cli/host',
    'engine/commands/execute',
    'engine/commands/parse',
    // Small, and wanted by nearly every command.
    'engine/board/goals',
    'engine/board/state',
    'engine/board/scheduler/lease',
    'engine/commands/runs/dead-runs',
    'engine/commands/runs/view',
    'engine/project/feed',
    'engine/runs/inbox',
    'engine/runs/quota',
    'engine/workflow/run/lifecycle',
  ],
  board: ['task', 'goal', 'context', 'inbox'].map((noun) => `engine/commands/board/${noun}`),
  task: [
    'engine/commands/runs/run',
    'engine/commands/runs/board',
    'engine/board/scheduler/drive',
    'engine/agents/shell',
  ],
  workflow: [
    'engine/commands/runs/run',
    'engine/commands/workflow/target',
    'engine/workflow/config-files',
    'engine/workflow/steps/command',
    'engine/workflow/steps/transform',
  ],
  tui: ['src/tui/index'],
  ask: ['engine/commands/ask/ask', 'engine/commands/ask/answer', 'engine/agents/model/adapter'],
  collection: ['engine/commands/mcp/suite', 'engine/mcp/collection/runner'],
};

/** Gives the function that names a module's chunk. */
export function chunkNamer(root) {
  let needs;
  return (id, bundle) => {
    needs ??= Object.entries(JOBS).map(([job, files]) => {
      const modules = new Set(files.map((file) => join(root, `${file}.ts`)));
      for (const module of modules) {
        const found = bundle.getModuleInfo(module);
        if (!found) throw new Error(`scripts/chunks.js names ${module}, which is not in the bundle.`);
        for (const imported of found.importedIds) modules.add(imported);
      }
      return { job, modules };
    });
    const jobs = needs.flatMap(({ job, modules }) => (modules.has(id) ? job : []));
    const name = jobs.find((job) => job === 'start' || job === 'core') ?? jobs.join('.');
    // Many commands share a module with the dashboard, and none of them should load Ink for it.
    return name && name !== 'tui' ? name : null;
  };
}
