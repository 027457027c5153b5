import type { Segment } from '../expressions/scope.js';
import { MARK, Marked, plain, refuse } from './marked.js';

// Python and JavaScript. In a string, all but letters and digits are written as escapes, so a value could not end the
// string even if the scanner were wrong about which kind it is.

const OUTSIDE = 'outside an ordinary string';
const hex = (code: number, width: number) => code.toString(16).padStart(width, '0');

function fill(marked: Marked, start: number, end: number, escaped?: (text: string) => string): void {
  const text = marked.text.slice(start, end);
  for (const { index } of text.matchAll(/\0/g)) {
    const value = marked.valueAt(start + index);
    let backslashes = 0;
    while (text[index - backslashes - 1] === '\\') backslashes++;
    if (escaped && backslashes % 2 === 1) refuse(value, 'comes right after "\\"');
    marked.replace(start + index, start + index + 1, escaped ? escaped(value.text) : plain(value, OUTSIDE));
  }
}

/** For a language that orch cannot scan. */
export function bindPlain(segments: Segment[]): string {
  return segments
    .map(({ text, source }) => (source ? plain({ text, source }, 'in a script that orch cannot quote for') : text))
    .join('');
}

const STRINGS = [/"(?:[^\\"\n]+|\\[\s\S])*(?:"|(?<unclosed>))/y, /'(?:[^\\'\n]+|\\[\s\S])*(?:'|(?<unclosed>))/y];
const PYTHON_TOKENS = [
  /#[^\n]*/y,
  /"""(?:[^\\"]+|\\[\s\S]|"(?!""))*(?:"""|(?<unclosed>))/y,
  /'''(?:[^\\']+|\\[\s\S]|'(?!''))*(?:'''|(?<unclosed>))/y,
  ...STRINGS,
];

const pythonEscaped = (text: string) =>
  text.replace(/^\d|[^A-Za-z0-9]/gu, (char) => {
    const code = char.codePointAt(0) ?? 0;
    return code < 0x100 ? `\\x${hex(code, 2)}` : `\\U${hex(code, 8)}`;
  });

export function bindPython(segments: Segment[]): string {
  const marked = new Marked(segments);
  let from = 0;
  for (const { 0: opener, 1: prefix = '', index } of marked.text.matchAll(/#|(?:\b([a-z]{1,2}))?["']/gi)) {
    const start = index + opener.length - 1;
    const token = index >= from && marked.token(PYTHON_TOKENS, start);
    if (!token) continue;
    fill(marked, from, index);
    from = start + token.length;
    if (opener === '#') fill(marked, index, from, () => '');
    else if (/[rb]/i.test(prefix)) fill(marked, index, from);
    else if (!/[ft]/i.test(prefix)) fill(marked, index, from, pythonEscaped);
    else fillFormatted(marked, index, from);
  }
  fill(marked, from, marked.text.length);
  return marked.result();
}

/** An f-string: what stands in braces is code. */
function fillFormatted(marked: Marked, start: number, end: number): void {
  let depth = 0;
  let from = start;
  for (const { 0: token, index } of marked.text.slice(start, end).matchAll(/\{+|\}+/g)) {
    fill(marked, from, start + index, depth === 0 ? pythonEscaped : undefined);
    from = start + index;
    const count = depth === 0 ? token.length % 2 : token.length;
    depth = Math.max(0, depth + (token.startsWith('{') ? count : -count));
  }
  fill(marked, from, end, depth === 0 ? pythonEscaped : undefined);
}

const javaScriptEscaped = (text: string) =>
  text.replace(/^\d|[^A-Za-z0-9]/g, (char) => `\\u${hex(char.charCodeAt(0), 4)}`);

const JS_TOKENS = [/\/\/[^\n]*/y, /\/\*[\s\S]*?(?:\*\/|(?<unclosed>$))/y, ...STRINGS, /[\w$]+|\s+|[\s\S]/y];
const JS_REGEX = /\/(?![/*])(?:[^/\\\n[]+|\\.|\[(?:[^\]\\\n]+|\\.)*\]?)*(?:\/|(?<unclosed>))/y;
const JS_TEMPLATE_TEXT = /(?:[^\\`$]+|\\[\s\S]?|\$(?!\{))*(?:`|\$\{|$)/y;
const BEFORE_AN_OPERAND = /^(?:return|typeof|case|in|of|await|yield|throw|[^\w$)\]}"'`\0]?)$/;

export function bindJavaScript(segments: Segment[]): string {
  const marked = new Marked(segments);
  const { text } = marked;
  // A tagged template may read its text raw, where escapes would show.
  const braces: ('block' | 'template' | 'tagged')[] = [];
  let previous = '';
  for (let at = 0; at < text.length;) {
    const operand = BEFORE_AN_OPERAND.test(previous);
    let token = (operand && marked.token([JS_REGEX], at)) || marked.token(JS_TOKENS, at);
    const kind = token === '`' ? (operand ? 'template' : 'tagged') : token === '}' ? braces.pop() : undefined;
    const comment = /^\/[/*]/.test(token);
    if (token === '{') braces.push('block');
    if (kind && kind !== 'block') {
      token += marked.token([JS_TEMPLATE_TEXT], at + 1);
      if (token.endsWith('${')) braces.push(kind);
    }
    const inString = kind === 'template' || (token.length > 1 && /^["']/.test(token));
    if (token.includes(MARK))
      fill(marked, at, at + token.length, comment ? () => '' : inString ? javaScriptEscaped : undefined);
    if (!comment && token.trim()) previous = token.endsWith('${') ? '' : token;
    at += token.length;
  }
  return marked.result();
}
