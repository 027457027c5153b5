import { isOn } from '../../board/review/comments.js';
import type { LineComment } from '../../board/review/types.js';
import type { PatchFile, PatchLine } from '../../workspace/patch.js';
import type { FileChange } from '../../workspace/types.js';
import { type Block, code, type Span, span, type Tone } from '../blocks.js';
import type { Line } from '../screen/types.js';
import { highlight } from './syntax.js';

const SIGNS: Partial<Record<PatchLine['kind'], string>> = { added: '+', removed: '-', kept: ' ' };
const TONES: Partial<Record<PatchLine['kind'], Tone>> = {
  added: 'good',
  removed: 'bad',
  header: 'strong',
  hunk: 'accent',
  remark: 'muted',
};
const GUTTER = 5;
/** A whole diff has syntax colours for so many lines; the rest is green and red. */
const COLOURED_LINES = 3000;

/** Each line of a file's diff with its sign. A hunk's new side is coloured as one text, for what spans lines. */
export function paint({ path, lines }: PatchFile, colours = true): Span[][] {
  const hunks: PatchLine[][] = [];
  for (const line of colours ? lines : []) {
    if (line.kind === 'hunk') hunks.push([]);
    else if (line.kind === 'added' || line.kind === 'kept') hunks.at(-1)?.push(line);
  }
  const coloured = new Map<PatchLine, Span[] | undefined>();
  for (const hunk of hunks) {
    const spans = highlight(
      path,
      hunk.map(({ text }) => text),
    );
    for (const [at, line] of hunk.entries()) coloured.set(line, spans[at]);
  }
  return lines.map((line) => {
    const [sign = '', tone] = [SIGNS[line.kind], TONES[line.kind]];
    const parts = (coloured.get(line) ?? [span(line.text)]).map((part) => span(part.text, part.tone ?? tone));
    const [first, ...rest] = parts;
    return first && first.tone === tone ? [span(sign + first.text, tone), ...rest] : [span(sign, tone), ...parts];
  });
}

/** Whether a line of git's tells a reader nothing that the file's heading does not. */
export const isPlumbing = ({ kind, text }: PatchLine): boolean =>
  kind === 'header' && /^(diff |index |--- |\+\+\+ |similarity |rename to |new file mode 100644)/.test(text);

/** `totals` is for a file of which only the start was read. */
export function fileHeading({ path, lines }: PatchFile, totals?: FileChange): Line {
  const count = (wanted: 'added' | 'removed') => totals?.[wanted] ?? lines.filter(({ kind }) => kind === wanted).length;
  return [span(path, 'strong'), span(`  +${count('added')}`, 'good'), span(` -${count('removed')}`, 'bad')];
}

export function withNumber({ number, kind }: PatchLine, spans: Span[]): Line {
  const toned = kind === 'header' ? spans.map(({ text }) => span(text, 'muted')) : spans;
  return [
    span(`${String(number ?? '').padStart(GUTTER - 1)} `, 'muted'),
    ...toned.map((part) => ({ ...part, hang: true as const })),
  ];
}

export const commentLines = ({ text }: LineComment): Line[] =>
  text.split('\n').map((part) => [span(`${' '.repeat(GUTTER)}│ `, 'accent'), span(part, 'strong')]);

/** For a `reader`, by file, with line numbers and the comments. Otherwise as git wrote it, so that it still applies. */
export function diffBlock(
  files: PatchFile[],
  reader: boolean,
  comments: LineComment[] = [],
  cut?: { lines: number; files: FileChange[] },
): Block {
  const most = cut?.lines ?? Number.POSITIVE_INFINITY;
  let seen = 0;
  const lines = files.flatMap((whole, index) => {
    if (seen >= most) return [];
    const file = { ...whole, lines: whole.lines.slice(0, most - seen) };
    const painted = paint(file, seen < COLOURED_LINES);
    seen += file.lines.length;
    if (!reader) return painted;
    const body = file.lines.flatMap((line, at) => {
      const said = comments.filter((comment) => isOn(comment, file.path, line)).flatMap(commentLines);
      return isPlumbing(line) ? [] : [withNumber(line, painted[at] ?? []), ...said];
    });
    const totals = whole === files.at(-1) ? cut?.files.find(({ path }) => path === whole.path) : undefined;
    return [...(index > 0 ? [[]] : []), fileHeading(whole, totals), ...body];
  });
  return code(lines);
}
