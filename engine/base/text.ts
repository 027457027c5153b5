// Pure text helpers. They use nothing from Node, so the store and the views may import them.

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the sequences to remove
const ESCAPES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|[ -/]*[0-~])/g;
// Controls other than tab and newline, and the marks that reorder text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove
const CONTROLS = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;
const UNPRINTABLE = new RegExp(`${ESCAPES.source}|${CONTROLS.source}`, 'g');

/** Text that is safe to write to a terminal. Tabs and newlines stay. */
export const printable = (text: string): string => text.replace(UNPRINTABLE, '');

/** Text whose lines end in LF, whichever system it was saved on. */
export const unixLines = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Printable text on one line. */
export const oneLine = (text: string): string => printable(text).replace(/\s+/g, ' ').trim();

/** At most `max` UTF-16 units, keeping the start and never half a character. */
export const clip = (text: string, max: number): string =>
  text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;

/** As `clip`, keeping the end. */
export const clipStart = (text: string, max: number): string =>
  text.length <= max ? text : `…${text.slice(text.length - max + 1).replace(/^[\udc00-\udfff]/, '')}`;

/** So many lines from the start, each with its line end. */
export const firstLines = (text: string, count: number): string =>
  text.slice(0, text.split('\n', count).join('\n').length + 1);

/** `1 task`, `2 tasks`. */
export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** `a, b, c and 4 more`. */
export const listSome = (items: readonly string[], most = 8): string =>
  items.length <= most ? items.join(', ') : `${items.slice(0, most).join(', ')} and ${items.length - most} more`;

/** Lower-case ASCII words joined by hyphens, for branch and folder names. May be empty. */
export const slug = (text: string, max = 40): string =>
  (
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  )
    .join('-')
    .slice(0, max)
    .replace(/-$/, '');

/** One word of a POSIX shell command, quoted only if it has to be. */
export const shellWord = (word: string): string =>
  /^[\w:/.@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Any text as one word of a POSIX shell. */
export const singleQuoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
