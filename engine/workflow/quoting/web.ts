import { OrchError } from '../../base/errors.js';
import { joinSegments, type Segment } from '../expressions/scope.js';
import { refuse } from './marked.js';

const percentEncoded = (text: string) => encodeURIComponent(Buffer.from(text).toString());

/** Values are percent-encoded, unless one starts the URL. */
export function bindUrl(segments: Segment[]): string {
  let url = '';
  let inPath = true;
  for (const [index, { text, source }] of segments.entries()) {
    const encode = source && index > 0;
    // No encoding stops "." and ".." from moving the path.
    if (encode && /^\.\.?$/.test(text) && inPath) refuse({ text, source }, `is "${text}", which would change the path`);
    inPath &&= Boolean(encode) || !/[?#]/.test(text);
    url += encode ? percentEncoded(text) : text;
  }
  return url;
}

/** Values are escaped for the body's media type. A body that is one value alone is sent whole. */
export function bindBody(segments: Segment[], contentType: string): string {
  if (/\bjson\b/i.test(contentType)) return bindJson(segments);
  const escaped = /urlencoded/i.test(contentType)
    ? percentEncoded
    : /\b(?:xml|html)\b/i.test(contentType)
      ? entities
      : undefined;
  const alone = segments.filter(({ text, source }) => source || text.trim()).length === 1;
  if (!escaped || alone) return joinSegments(segments);
  return segments.map(({ text, source }) => (source ? escaped(text) : text)).join('');
}

const entities = (text: string) => text.replace(/[<>&"']/g, (char) => `&#${char.charCodeAt(0)};`);

function bindJson(segments: Segment[]): string {
  let inString = false;
  let escaping = false;
  const bind = ({ text, source }: Segment) => {
    if (!source) {
      for (const char of text) {
        if (char === '"' && !escaping) inString = !inString;
        escaping = inString && char === '\\' && !escaping;
      }
      return text;
    }
    if (escaping) refuse({ text, source }, 'comes right after "\\"');
    if (inString) return JSON.stringify(text).slice(1, -1);
    try {
      JSON.parse(text);
      return text;
    } catch (cause) {
      const fix = `Put it in quotes, as "${source}", or set another contentType.`;
      throw new OrchError(`${source} stands outside a string in a JSON body, and is not valid JSON.`, { fix, cause });
    }
  };
  return segments.map(bind).join('');
}
