// Whatever they are given, the parsers give a value or an error that is meant for the user.
import { PassThrough } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { OrchError } from '../../engine/base/errors.js';
import { complete } from '../../engine/commands/complete.js';
import { fieldsOf } from '../../engine/commands/fields.js';
import { readInvocation } from '../../engine/commands/invocation.js';
import { inline } from '../../engine/commands/markdown.js';
import { takeOptions } from '../../engine/commands/options.js';
import { splitLine, splitPartial } from '../../engine/commands/split.js';
import { allCommands } from '../../engine/commands/table.js';
import { parseCondition } from '../../engine/workflow/expressions/condition.js';
import { parseTemplate } from '../../engine/workflow/expressions/parse.js';
import { bindCode, bindCommand } from '../../engine/workflow/quoting/code.js';
import { bindBody, bindUrl } from '../../engine/workflow/quoting/web.js';
import { table } from '../../src/table.js';
import { readKeys } from '../../src/tui/keyboard.js';
import { hostileText } from '../support/hostile.js';
import { tempFolder } from '../support/project.js';

const MANY = { numRuns: 2000 };
const AWKWARD = ['__proto__', 'constructor', 'toString', '\0', '\ud800', '😀', '\n', ' ', '', '-1', '1e999'];
const piece = (words) => fc.oneof({ arbitrary: fc.constantFrom(...words), weight: 5 }, fc.constantFrom(...AWKWARD));
const several = (one) => fc.array(one, { maxLength: 14, size: 'max' });
const textOf = (words, gap = '') => several(piece(words)).map((pieces) => pieces.join(gap));

async function valueOrRefusal(parse) {
  try {
    expect(await parse()).toBeDefined();
  } catch (error) {
    if (!(error instanceof OrchError)) throw error;
  }
}

const names = { steps: new Set(['a', 'a.b']), inputs: { x: {} } };
const expression = textOf('a|a.b|.|output|files|[0]|[|param.|vars.|env.|step.|orchestration.|x|raw '.split('|')).map(
  (inside) => `{{${inside}}}`,
);
const templateOf = (words, gap) =>
  several(fc.oneof(expression, piece(words), piece(words))).map((pieces) => pieces.join(gap));

test('a template loses no text', async () => {
  await fc.assert(
    fc.asyncProperty(templateOf(['{{', '}}', '{', '}', '{{a.output}}'], ''), (text) =>
      valueOrRefusal(() => {
        const parts = parseTemplate(text, names);
        expect(parts.map((part) => part.source ?? part).join('')).toBe(text);
        return parts;
      }),
    ),
    MANY,
  );
});

test('conditions', async () => {
  const words = `( ) ! == != < >= && || and not contains = & " ' 1 yes {{a.output}} {{param.x}}`.split(' ');
  await fc.assert(
    fc.asyncProperty(templateOf(words, ' '), hostileText, (text, value) =>
      valueOrRefusal(() =>
        parseCondition(parseTemplate(text, names))((parts) =>
          parts.map((part) => (part.source ? value : part)).join(''),
        ),
      ),
    ),
    MANY,
  );
});

const write = (name) => name;
test.each([
  ...['sh', 'bash', 'python', 'node', 'pwsh', 'other'].map((language) => [
    language,
    (all) => bindCode(all, language, write),
  ]),
  ['a command', (all) => bindCommand(all.slice(0, 4), [all.slice(4, 6), all.slice(6)], write)],
  ['a URL', bindUrl],
  ...['application/json', 'application/xml', 'application/x-www-form-urlencoded'].map((type) => [
    type,
    (all) => bindBody(all, type),
  ]),
])('quoting for %s', async (_, bind) => {
  const words =
    `' " \` \\ $( $(( \${ $' ) )) } { [[ ]] <<E <<'E' <<- E # ; ;; | case in esac eval sh -c f" """ /* // @" "@ <# http://a/ ?`.split(
      ' ',
    );
  const value = fc.oneof(hostileText, piece(['7'])).map((text) => ({ text, source: '{{param.x}}' }));
  const code = textOf([...words, ' ', ' ', '\n']).map((text) => ({ text }));
  await fc.assert(
    fc.asyncProperty(several(fc.oneof(code, value)), (all) => valueOrRefusal(() => bind(all))),
    { numRuns: 500 },
  );
});

test('long input takes no time that grows with its square', () => {
  const length = 500_000;
  const words = 'a '.repeat(length / 2);
  expect(bindCode([{ text: words }, { text: 'v', source: '{{param.x}}' }], 'sh', write)).toContain('values.sh');
  expect(splitLine(words)).toHaveLength(length / 2);
  expect(parseTemplate('{'.repeat(length), names)).toHaveLength(1);
  expect(inline(' '.repeat(length))).toHaveLength(length);
});

// Each of these would outlast the test's time limit, or the memory, if it were read again at each repeat.
const VALUE = { text: 'v', source: '{{param.x}}' };
test.each([
  ['python', '"', '\\"'],
  ['python', '', "\\'''\n"],
  ['node', "'", "\\'"],
  ['node', '', '/* '],
  ['node', '', '=/['],
  ['pwsh', '', '<# '],
  ['pwsh', '', "@'\n "],
  ['sh', '', '! '],
  ['sh', '', 'a >b '],
  ['sh', 'read ', 'a '],
  ['sh', 'sh -', 'ccc', '1'],
])('a %s script that begins %j and repeats %j is read once', (language, start, repeated, end = '') => {
  const text = `${start}${repeated.repeat(100_000)}${end}\n`;
  expect(bindCode([VALUE, { text: `\n${text}` }], language, write).endsWith(text)).toBe(true);
});

test('a long pipeline of values is checked to its end', () => {
  const pipeline = Array.from({ length: 30_000 }, () => [VALUE, { text: '|' }]).flat();
  const late = { text: 'a b', source: '{{param.late}}' };
  expect(() => bindCode([...pipeline, late, { text: '|python' }], 'sh', write)).toThrow('{{param.late}} stands in');
  expect(() => bindCode([VALUE, { text: ' <<a'.repeat(101) }], 'sh', write)).toThrow('more than 100 here-documents');
});

test.each([
  ['python', 'return"', '"', 'return"a\\x20b"'],
  ['python', '"open\nx = "', '"', '"open\nx = "a\\x20b"'],
  ['node', '/*\n', '*/', '/*\n*/'],
  ['node', 'i++ / 2; f("', '")', 'i++ / 2; f("a\\u0020b")'],
])('in %s, the place of a value after %j is known', (language, before, after, bound) => {
  expect(bindCode([{ text: before }, { ...VALUE, text: 'a b' }, { text: after }], language, write)).toBe(bound);
});

test('a line in the slash bar is split, completed and read', async () => {
  const commands = await allCommands(table);
  const line = fc.constantFrom(...commands).chain(({ path, input }) => {
    const flags = fieldsOf(input).flatMap(({ name, short = 'x' }) => [
      `--${name}`,
      `--no-${name}`,
      `--${name}=`,
      `-${short}`,
    ]);
    const word = fc.array(piece([...flags, ...`-- - = , " ' \\ “ # 7 7d help`.split(' ')]), { maxLength: 2 });
    return fc
      .tuple(fc.constantFrom(path, path, path.split(' ')[0], 'help', ''), fc.array(word, { maxLength: 5 }))
      .map(([start, words]) => [start, ...words.map((pieces) => pieces.join(''))].join(' '));
  });
  const cwd = tempFolder().root;
  await fc.assert(
    fc.asyncProperty(line, async (text) => {
      expect(await complete(splitPartial(text), { table, surface: 'tui', cwd })).toBeInstanceOf(Array);
      await valueOrRefusal(async () => {
        const invocation = await readInvocation(table, takeOptions(splitLine(text)).words);
        return invocation.help ?? invocation.command.input.safeParse(invocation.input);
      });
    }),
    { numRuns: 500 },
  );
});

test('keys and pastes hold no control character, and the keyboard works after any bytes', async () => {
  const bytes = textOf([
    '\u001b',
    '[',
    'O',
    '200~',
    '201~',
    '\u001b[200~',
    '1;5',
    'A',
    '<0;1;1M',
    ']52;',
    '\u009b',
    '\r',
    '\u007f',
  ]);
  await fc.assert(
    fc.property(bytes, fc.uint8Array(), (text, noise) => {
      const input = new PassThrough();
      const keys = [];
      readKeys(input, (key) => keys.push(key), expect.unreachable);
      for (const chunk of [text, noise, 'zz\u001b[201~q']) input.emit('data', Buffer.from(chunk));
      expect(keys.map((key) => key.text ?? '').join('')).not.toMatch(/[^\P{Cc}\n\t]/u);
      expect(keys.at(-1)).toEqual({ name: 'q', text: 'q' });
    }),
    MANY,
  );
});
