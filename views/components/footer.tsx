import { Box } from 'ink';
import type { ReactNode } from 'react';
import { plural } from '../../engine/base/text.js';
import type { Line } from '../../engine/commands/screen/types.js';
import { textOf } from '../../store/line-editor.js';
import type { Bar, State } from '../../store/state.js';
import { shownKey } from '../action.js';
import { activeActions } from '../actions/index.js';
import { questionLines } from '../layout.js';
import { fit, lineWidth, muted, paragraphs, say, wrapAll } from '../text.js';
import { Input } from './input.js';
import { Lines } from './lines.js';

const MENU_ROWS = 8;
const NOTICE_ROWS = 5;
/** When the footer is short of room these stay longest, as they lead to everything else. */
const KEPT_LONGEST = ['?', '/', 'esc'];
/** And these go first, from the end. A key with two meanings is listed by its word. */
const DROPPED_FIRST = ['enter', 'm', 'race', 'e', 'z', 'w', 'h', 'team', 'o', '@', 'd', 'q'];

/** The keys that work here and now, as many as fit. */
function hints(state: State): Line {
  const all = activeActions(state).flatMap(({ keys: [key = ''], label, whyNot }) => {
    const word = whyNot?.(state) ? undefined : typeof label === 'function' ? label(state) : label;
    const name = key === 'down' ? (state.look.ascii ? 'up/down' : '↑↓') : shownKey(key, state);
    return word ? [{ key, word, line: [say(` ${name}`, 'accent'), say(` ${word}`), say(' ')] }] : [];
  });
  const justDone = state.notice?.lines[0]?.[0]?.tone === 'good';
  const need = ({ key, word }: { key: string; word: string }) =>
    KEPT_LONGEST.includes(key) || (key === 'enter' && state.dialog) || (key === 'z' && justDone)
      ? -2
      : DROPPED_FIRST.findIndex((name) => name === key || name === word);
  let room = state.columns + 1;
  const kept = all
    .toSorted((a, b) => need(a) - need(b))
    .filter(({ line }) => {
      const fits = lineWidth(line) <= room;
      if (fits) room -= lineWidth(line);
      return fits;
    });
  return all
    .filter((hint) => kept.includes(hint))
    .flatMap(({ line }) => line)
    .slice(0, -1);
}

function menu({ edit, completions, chosen }: Bar, rows: number): Line[] {
  const pasted = textOf(edit)
    .split('\n')
    .filter((line) => line.trim());
  if (pasted.length > 1) {
    const title = [say(`${plural(pasted.length, 'line')}; enter runs them in order`, 'strong')];
    return [title, ...pasted.slice(0, rows - 1).map((line) => [muted(`  ${line}`)])];
  }
  const top = Math.max(0, chosen - rows + 1);
  const shown = completions.slice(top, top + rows);
  const width = Math.min(30, Math.max(...shown.map(({ value }) => lineWidth([say(value)]))));
  return shown.map(({ value, help }, index) => [
    say(top + index === chosen ? '▸ ' : '  ', 'accent'),
    ...fit([say(value, top + index === chosen ? 'accent' : undefined)], width),
    muted(`  ${help}`),
  ]);
}

function notice({ dialog, notice, screen, columns }: State): Line[] {
  if (dialog?.kind === 'confirm') return questionLines(dialog.question, columns);
  const problem = screen?.summary.problem;
  const lines = notice?.lines ?? (problem && !dialog ? paragraphs(problem, 'bad') : []);
  return wrapAll(lines, columns - 2).slice(0, NOTICE_ROWS);
}

/** The last two lines of the screen. Completions and long notices grow upwards, over the panels. */
export function Footer({ state }: { state: State }): ReactNode {
  const { dialog, columns, rows } = state;
  const typing = dialog?.kind === 'bar' || dialog?.kind === 'search' ? dialog : undefined;
  const prompt = typing?.kind === 'bar' ? ' /' : ' Search: ';
  const offered = typing?.kind === 'bar' ? menu(typing, Math.min(MENU_ROWS, rows - 7)) : [];
  const told = notice(state);
  const content = (told.length > 0 ? told : offered).slice(4 - rows).map((line) => [say(' '), ...line]);
  const covers = content.length > (typing ? 0 : 1);
  const above = covers ? [[muted('─'.repeat(columns))], ...content] : content;
  return (
    <Box position="absolute" marginTop={rows - above.length - (typing ? 2 : 1)} flexDirection="column">
      <Lines lines={above.map((line) => fit(line, columns))} width={columns} />
      {typing && (
        <Box>
          <Lines lines={[[say(prompt, 'accent')]]} width={prompt.length} />
          <Input edit={typing.edit} width={columns - prompt.length - 1} />
        </Box>
      )}
      <Lines lines={[hints(state)]} width={columns} />
    </Box>
  );
}
