import { eastAsianWidth } from 'get-east-asian-width';

// Not string-width: loading it builds a segmenter and an emoji pattern, which takes as long as starting Node.

/** Characters that each stand alone in one column: Latin letters, arrows, box lines, Braille, and orch's other marks. */
const NARROW = /^[ -~\u00ae-\u02ff\u2190-\u21ff\u2500-\u25fc\u2800-\u28ff—’•…›★✓✗]*$/;
let segmenter: Intl.Segmenter | undefined;

function graphemes(text: string): Intl.Segments {
  segmenter ??= new Intl.Segmenter();
  return segmenter.segment(text);
}

function columnsOf(grapheme: string): number {
  if (/\p{Emoji_Presentation}|\p{Emoji}\uFE0F/u.test(grapheme)) return 2;
  const base = /[^\p{Mn}\p{Me}\p{Cf}\p{Cc}]/u.exec(grapheme)?.[0].codePointAt(0);
  return base === undefined ? 0 : eastAsianWidth(base) + (grapheme.match(/(?<!^)\p{Mc}/gu)?.length ?? 0);
}

/** The terminal columns that text takes up. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  return Array.from(graphemes(text)).reduce((sum, { segment }) => sum + columnsOf(segment), 0);
}

/** The longest start of `text` that fits, never ending inside a character. */
export function cutToWidth(text: string, columns: number): string {
  if (NARROW.test(text)) return text.slice(0, columns);
  let used = 0;
  for (const { segment, index } of graphemes(text)) {
    used += columnsOf(segment);
    if (used > columns) return text.slice(0, index);
  }
  return text;
}
