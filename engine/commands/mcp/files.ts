import { existsSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { OrchError } from '../../base/errors.js';
import { readText } from '../../base/files.js';
import { isInside } from '../../base/paths.js';
import { isCollection } from '../../mcp/collection/shape.js';
import { isDocumentName, parseDocument } from '../../workflow/format/document.js';
import type { FileTarget } from '../runs/targets.js';

/** A file that was asked for: parsed, or with the reason why it could not be. */
export type Source = FileTarget | { file: string; unreadable: string };

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Whether the words name one file. Its report is then printed alone, and not in a list. */
export const isOneFile = (cwd: string, [word = '', ...others]: string[]): boolean =>
  others.length === 0 && (existsSync(resolve(cwd, word)) ? !isFolder(resolve(cwd, word)) : !/[*?[{]/.test(word));

/** A path as the user would type it. */
export const shortPath = (cwd: string, path: string): string => (isInside(cwd, path) ? relative(cwd, path) : path);

export async function readSource(file: string): Promise<Source> {
  try {
    return { file, document: await parseDocument(readText(file), file) };
  } catch (error) {
    if (!(error instanceof OrchError)) throw error;
    return { file, unreadable: error.message };
  }
}

/** The folder that a word searches, and which of the files under it the word means. */
export async function searchOf(cwd: string, word: string) {
  const path = resolve(cwd, word);
  if (existsSync(path)) return { folder: path, matches: (_: string) => true };
  const picomatch = (await import('picomatch')).default;
  const { base, glob } = picomatch.scan(word);
  const [folder, matcher] = [resolve(cwd, base), picomatch(glob || '*')];
  return { folder, matches: (file: string) => matcher(relative(folder, file)) };
}

/** Every collection that files, folders and globs name, each once. A search passes over other kinds of file. */
export async function findSources(cwd: string, words: string[]): Promise<Source[]> {
  const found = new Map<string, Source>();
  for (const word of words) {
    const sources = isOneFile(cwd, [word]) ? [await readSource(resolve(cwd, word))] : await search(cwd, word);
    if (sources.length === 0) {
      throw new OrchError(`There is no MCP collection in ${word}.`, { fix: 'Write one with `orch mcp new`.' });
    }
    for (const source of sources) found.set(source.file, source);
  }
  return [...found.values()];
}

export async function search(cwd: string, word: string): Promise<Source[]> {
  const { folder, matches } = await searchOf(cwd, word);
  const sources: Source[] = [];
  for (const file of isFolder(folder) ? (await documentsUnder(folder)).filter(matches) : []) {
    if (looksLikeOne(file)) sources.push(await readSource(file));
    // The dashboard searches a whole repository, and goes on taking keys meanwhile.
    await setImmediate();
  }
  return sources.filter((source) => 'unreadable' in source || isCollection(source.document.value));
}

/** By its text, so that a collection with a syntax error is still found. Saved reports have `run_id`. */
function looksLikeOne(file: string): boolean {
  try {
    const text = readText(file);
    return (
      /\bsteps["']?\s*:/.test(text) && /\btransport["']?\s*:|\btool_call\b/.test(text) && !/^\{\s*"run_id"/.test(text)
    );
  } catch {
    return /\.ya?ml$/i.test(file);
  }
}

export const isPassedOver = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

async function documentsUnder(folder: string): Promise<string[]> {
  const found = (await readdir(folder, { withFileTypes: true }))
    .filter((entry) => !isPassedOver(entry.name) && (entry.isDirectory() || isDocumentName(entry.name)))
    .sort((a, b) => a.name.localeCompare(b.name))
    .map((entry) => (entry.isDirectory() ? documentsUnder(join(folder, entry.name)) : join(folder, entry.name)));
  return (await Promise.all(found)).flat();
}
