import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

const root = resolve(import.meta.dirname, '../..');

function makeBundle() {
  mkdirSync(join(root, '.tmp'), { recursive: true });
  const folder = mkdtempSync(join(root, '.tmp', 'bundle-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  execFileSync(process.execPath, [join(root, 'scripts/bundle.js'), folder], { stdio: 'inherit' });
  return join(folder, 'orch.js');
}

/** Bundles the current source for this test run alone, so that tests never meet a stale or half-written `dist`. */
export default function bundle(project) {
  // Each suite loads this file anew.
  globalThis.orchBundle ??= makeBundle();
  project.provide('orchScript', globalThis.orchBundle);
}
