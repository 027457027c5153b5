import type { Segment } from '../expressions/scope.js';
import { MARK, MAX_NESTING, Marked, nestsTooDeeply, plain, refuse } from './marked.js';

// A value in a string is written as base64 in a subexpression. A string that would not expand it is rewritten as one
// that does. PowerShell takes typographic quotes for plain ones.

const SINGLE = "['\u2018-\u201b]";
const DOUBLE = '["\u201c-\u201e]';
const sticky = (source: string) => new RegExp(source, 'y');
const BLOCK_COMMENT = /<#[\s\S]*?(?:#>|(?<unclosed>$))/y;
const LINE_COMMENT = /(?<![^\s;(){}|])#[^\n]*/y;
const VERBATIM_HERE = sticky(`@${SINGLE}[ \\t]*\\r?\\n(?:${SINGLE}@|([\\s\\S]*?)(?:\\r?\\n${SINGLE}@|(?<unclosed>$)))`);
const VERBATIM = sticky(`${SINGLE}((?:${SINGLE}{2}|${SINGLE.replace('[', '[^')}+)*)(?:${SINGLE}|(?<unclosed>))`);
const EXPANDING_HERE = sticky(`@${DOUBLE}[ \\t]*(?=\\r?\\n)`);
const EXPANDING_HERE_END = sticky(`\\n${DOUBLE}@`);
const QUOTE = sticky(DOUBLE);
const TWO_QUOTES = sticky(`${DOUBLE}{2}`);

const decoded = (text: string) =>
  `$([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('${Buffer.from(text).toString('base64')}')))`;

/** `text` as a PowerShell expression. */
export const powerShellString = (text: string): string => `"${decoded(text)}"`;

export function bindPowerShell(segments: Segment[]): string {
  const marked = new Marked(segments);
  const { text } = marked;
  let at = 0;
  const take = (pattern: RegExp) => {
    const match = marked.read(pattern, at);
    at += match?.[0].length ?? 0;
    return match;
  };
  const stepOver = (write: (position: number) => string) => {
    const char = text[at];
    if ((char === '`' || char === '$') && text[at + 1] === MARK)
      refuse(marked.valueAt(at + 1), `comes right after "${char}"`);
    if (char === MARK) marked.replace(at, at + 1, write(at));
    at += char === '`' ? 2 : 1;
  };
  const rewrite = (start: number, body: string, doubled: boolean) => {
    if (!body.includes(MARK)) return;
    let mark = start;
    const escaped = body.replace(new RegExp(`[\`$\0]|${DOUBLE}|${SINGLE}{2}`, 'g'), (piece) => {
      if (piece.length === 2) return doubled ? piece.slice(1) : piece;
      if (piece !== MARK) return `\`${piece}`;
      mark = text.indexOf(MARK, mark + 1);
      return decoded(marked.valueAt(mark).text);
    });
    marked.replace(start, at, `"${escaped}"`);
  };

  const expanding = (end: RegExp, depth: number) => {
    while (at < text.length) {
      if (end === QUOTE && take(TWO_QUOTES)) continue;
      if (take(end)) return;
      if (text.startsWith('$(', at)) {
        at += 2;
        code(depth + 1);
      } else stepOver((position) => decoded(marked.valueAt(position).text));
    }
  };
  /** Up to the end, or to the `)` that closes a subexpression. */
  const code = (depth: number) => {
    if (depth > MAX_NESTING) throw nestsTooDeeply();
    for (let open = 0; at < text.length;) {
      const start = at;
      const comment = take(BLOCK_COMMENT) ?? take(LINE_COMMENT);
      const here = !comment && take(VERBATIM_HERE);
      const verbatim = here || (!comment && take(VERBATIM));
      if (comment) marked.replace(start, at, comment[0].replaceAll(MARK, ''));
      else if (verbatim) rewrite(start, verbatim[1] ?? '', !here);
      else if (take(EXPANDING_HERE)) expanding(EXPANDING_HERE_END, depth);
      else if (take(QUOTE)) expanding(QUOTE, depth);
      else {
        open += text[at] === '(' ? 1 : text[at] === ')' ? -1 : 0;
        stepOver((position) => plain(marked.valueAt(position), 'outside a string'));
        if (open < 0 && depth > 0) return;
      }
    }
  };
  code(0);
  return marked.result();
}
