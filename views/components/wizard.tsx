import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Line } from '../../engine/commands/screen/types.js';
import {
  askedFields,
  currentField,
  type Field,
  type Form,
  matchingOptions,
  pickedOf,
  pointerOf,
} from '../../store/form.js';
import { inside, type Size } from '../layout.js';
import { blank, cut, fit, lineWidth, muted, paragraphs, say, wrapAll } from '../text.js';
import { Input } from './input.js';
import { Panel } from './lines.js';

const FEWEST_OPTIONS = 3;
const NOTE_ROWS = 3;

/** An answer as the user chose it: a picker's values go by their labels. */
function shownAnswer({ answers }: Form, { name, options, several }: Field): string {
  const answer = answers[name] ?? '';
  return (several ? answer.split(',') : [answer])
    .map((part) => options?.find(({ value }) => value === part)?.label ?? part.replaceAll('\n', '↵'))
    .join(', ');
}

/** At most `rows` lines, the last saying so if there were more. */
function firstOf(lines: Line[], rows: number, width: number): Line[] {
  if (lines.length <= rows) return lines;
  return lines.slice(0, rows).map((line, row) => (row < rows - 1 ? line : [...cut(line, width - 1), muted('…')]));
}

/** The current picker's options in `height` rows, then the chosen one's note if it does not fit beside it. */
function picker(form: Form, { width, height }: Size): Line[] {
  const field = currentField(form);
  if (!field?.options) return [];
  const options = matchingOptions(form);
  if (options.length === 0) return [[muted('    Nothing matches')]];
  const at = Math.max(
    0,
    options.findIndex(({ value }) => value === pointerOf(form)),
  );
  const labels = Math.min(width - 6, Math.max(...options.map(({ label }) => lineWidth([say(label)]))));
  const below = options.map(({ note = '' }) => {
    const lines = paragraphs(note);
    return wrapAll(lines.slice(lineWidth(lines[0] ?? []) > width - labels - 8 ? 0 : 1), width - 6);
  });
  const longest = Math.max(...below.map(({ length }) => length));
  const noteRows = Math.max(0, Math.min(NOTE_ROWS, longest, height - FEWEST_OPTIONS));
  const rows = Math.max(1, height - noteRows);
  const top = Math.max(0, Math.min(at - Math.floor(rows / 2), options.length - rows));
  const list = options.slice(top, top + rows).map(({ value, label, note = '' }, index): Line => {
    const chosen = top + index === at;
    const picked = field.several ? pickedOf(form).includes(value) : chosen;
    const more = (index === 0 && top > 0 && '↑') || (index === rows - 1 && top + rows < options.length && '↓');
    return [
      muted(` ${more || ' '}`),
      say(field.several && chosen ? '▸ ' : '  ', 'accent'),
      picked ? say(field.several ? '✓ ' : '● ', 'accent') : muted('○ '),
      ...fit([say(label, chosen ? 'accent' : undefined)], labels),
      muted(`  ${note.split('\n')[0]}`),
    ];
  });
  const note = firstOf(below[at] ?? [], noteRows, width - 6).map((line) => [blank(6), ...line]);
  return [...list, ...Array.from({ length: noteRows }, (_, row) => note[row] ?? [])];
}

export function Wizard({ form, size }: { form: Form; size: Size }): ReactNode {
  const { width, height } = inside(size);
  const fields = askedFields(form);
  const at = fields.findIndex(({ name }) => name === form.at);
  const current = fields[at];
  const labels = Math.min(Math.floor(width / 2), Math.max(...fields.map(({ label }) => label.length)) + 4);
  const fieldLine = (field: Field): Line => {
    return field === current
      ? fit([say(`▸ ${field.label}`, 'accent')], labels)
      : [...fit([muted(`  ${field.label}`)], labels), say(shownAnswer(form, field))];
  };

  const error = firstOf(
    wrapAll(form.error ? paragraphs(`✗ ${form.error}`, 'bad') : [], width),
    Math.floor(height / 2),
    width,
  );
  const spare = height - error.length - fields.length;
  const introRows = Math.max(0, spare - 1 - (current?.options ? FEWEST_OPTIONS + 1 : 0));
  const text = firstOf(wrapAll(form.intro ? paragraphs(form.intro.trimEnd()) : [], width), introRows, width);
  const intro = text.length > 0 ? [...text, []] : [];
  const before = [...intro, ...fields.slice(0, at + 1).map(fieldLine)];
  const options = picker(form, { width, height: Math.max(FEWEST_OPTIONS, spare - intro.length) });
  const top = Math.max(0, Math.min(before.length - 1, before.length + options.length + error.length - height));
  const lines = [...before, ...options, ...fields.slice(at + 1).map(fieldLine)].slice(top, top + height - error.length);

  const hint = current?.options
    ? `${shownAnswer(form, current)}  (${current.hint || 'type to narrow'})`.trimStart()
    : current?.hint;
  return (
    <Panel size={size} title={[say(form.title, 'strong')]} focused lines={[...lines, ...error]}>
      <Box position="absolute" marginTop={before.length - top} marginLeft={labels + 2}>
        <Input edit={form.edit} width={width - labels} hint={hint} />
      </Box>
    </Panel>
  );
}
