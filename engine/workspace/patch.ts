import type { Project } from '../project/project.js';
import { fromTop } from './changes.js';
import { openRepository } from './repository.js';

export interface PatchLine {
  /** `header` is git's word on the file, `hunk` an `@@` line, and `remark` one that starts with a backslash. */
  kind: 'header' | 'hunk' | 'remark' | 'added' | 'removed' | 'kept';
  /** For a line of the file, without its sign. */
  text: string;
  /** Its number after the change; for a removed line, before it. */
  number?: number;
}

export interface PatchFile {
  /** Relative to the project's folder. */
  path: string;
  /** As git wrote it. */
  patch: string;
  lines: PatchLine[];
}

const SIGNS: Record<string, PatchLine['kind']> = { '+': 'added', '-': 'removed', '\\': 'remark' };

/** Splits git's unified diff by file, and numbers its lines. */
export async function readPatch(project: Project, patch: string): Promise<PatchFile[]> {
  const repository = await openRepository(project.root);
  const parts = patch.split(/^(?=diff --git )/m).filter(Boolean);
  return parts.map((part) => {
    const texts = part.replace(/\n$/, '').split('\n');
    return { path: fromTop(repository, pathOf(texts)), patch: part, lines: numbered(texts) };
  });
}

/** Unless the file was renamed, the first line names it twice, in halves of equal length. */
function pathOf(texts: string[]): string {
  const renamed = texts.find((text) => text.startsWith('rename to '));
  if (renamed) return unquote(renamed.slice('rename to '.length));
  const names = (texts[0] ?? '').slice('diff --git '.length);
  return unquote(names.slice((names.length + 1) / 2)).replace(/^b\//, '');
}

const ESCAPES: Record<string, string> = { a: '\u0007', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

/** git writes a name that holds a quote, a backslash or a control character as a C string. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/\\(?:([0-7]{3})|(.))/g, (_, octal?: string, letter = '') =>
      octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
    );
}

function numbered(texts: string[]): PatchLine[] {
  let next: { before: number; after: number } | undefined;
  return texts.map((text): PatchLine => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) next = { before: Number(hunk[1]), after: Number(hunk[2]) };
    if (hunk || !next) return { kind: hunk ? 'hunk' : 'header', text };
    const kind = SIGNS[text[0] ?? ''] ?? 'kept';
    if (kind === 'remark') return { kind, text };
    const number = kind === 'removed' ? next.before : next.after;
    if (kind !== 'added') next.before++;
    if (kind !== 'removed') next.after++;
    return { kind, text: text.slice(1), number };
  });
}
