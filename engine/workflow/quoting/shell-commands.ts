import { integer, isPlain, plain, refuse, type Value } from './marked.js';

// Quoting keeps a value from the shell that runs the script. These rules keep it from commands that would parse it again.

/** A word as its command will receive it, as far as that can be known without running anything. */
export interface Word {
  text: string;
  /** The values in it, those inside its command substitutions too, each with its offset in `text`. */
  values: (Value & { offset: number; substituted?: boolean })[];
}

export interface SimpleCommand {
  words: Word[];
  /** Values that reach its stdin: by a here-document, a here-string, or a pipe. Add to it with `feed`. */
  input: Value[];
}

/** Input is refused for holding any value, or one that is not plain, so the first of each stands for all the rest. */
export function feed(input: Value[], values: Value[]): void {
  for (const value of values) if (input.length === 0 || (input.length === 1 && !isPlain(value))) input.push(value);
}

export type Language = 'sh' | 'bash' | 'python' | 'node' | 'pwsh' | 'other';

const PROGRAMS: [name: RegExp, language: Language, codeFlag: RegExp][] = [
  [/^(?:sh|dash|ash)$/, 'sh', /^-(?=.*c)[a-z]+$/],
  [/^(?:bash|zsh|ksh|mksh)$/, 'bash', /^-(?=.*c)[a-z]+$/],
  [/^python[\d.]*$/, 'python', /^-[a-zA-Z]*c$/],
  [/^(?:node|nodejs|bun)$/, 'node', /^(?:-[ep]|-pe|--eval|--print)$/],
  [/^(?:pwsh|powershell)(?:\.exe)?$/, 'pwsh', /^-c(?:om\w*)?$/i],
  [/^(?:perl|ruby|lua|php|osascript|Rscript)$/, 'other', /^-[a-zA-Z]*[eEr]$/],
  [/^(?:fish|t?csh|su|runuser|flock|script)$/, 'other', /^(?:-[a-z]*c|--command)$/],
];

const baseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);
const programOf = (path: string) => PROGRAMS.find(([name]) => name.test(baseName(path)));

export const languageOf = (program: string): Language => programOf(program)?.[1] ?? 'other';
export const isShell = (language: Language): language is 'sh' | 'bash' => language === 'sh' || language === 'bash';

/** The words that an interpreter named anywhere in the command will run as code, as in `sudo sh -c CODE`. */
export function codeWords(words: string[]): Map<number, Language> {
  const found = new Map<number, Language>();
  let program: (typeof PROGRAMS)[number] | undefined;
  let armed = false;
  for (const [index, word] of words.entries()) {
    if (program && armed && !(isShell(program[1]) && /^[-+]/.test(word) && !/\s/.test(word))) {
      found.set(index, program[1]);
      // PowerShell joins all that follows -Command.
      if (program[1] !== 'pwsh') [program, armed] = [undefined, false];
    } else if (program?.[2].test(word)) armed = true;
    else program = programOf(word) ?? program;
  }
  return found;
}

const PREFIXES = /^(?:[!{]|if|then|elif|else|while|until|do|time|command|builtin|exec|coproc|-[p-])$/;
const ASSIGNMENT = /^[A-Za-z_]\w*(?:\[[^\]]*\])?\+?=/;
const NAMES_VARIABLES = /^(?:read|unset|getopts|mapfile|readarray)$/;
const DECLARES = /^(?:export|readonly|local|declare|typeset)$/;
const REPARSES = /^(?:ssh|watch|parallel)$/;
const TAKES_A_PROGRAM = /^(?:[gm]?awk|g?sed)$/;

/** Refuses the values that this command would treat as code, a variable's name or arithmetic. */
export function checkCommand({ words: all, input }: SimpleCommand): void {
  const start = all.findIndex(({ text }) => !PREFIXES.test(text) && !ASSIGNMENT.test(text));
  const words = start < 0 ? [] : all.slice(start);
  const name = words[0]?.text ?? '';
  const args = words.slice(1);
  const each = (some: (Word | undefined)[], check: (value: Word['values'][number]) => unknown) => {
    for (const value of some.flatMap((word) => word?.values ?? [])) check(value);
  };
  const asName = (value: Value) => refuse(value, "is used as a variable's name");
  const asCode = (by: string) => (value: Value) => refuse(value, `is given to ${by}, which would run it as code`);
  const after = (flag: RegExp) => args.filter((_, index) => flag.test(words[index]?.text ?? ''));
  const notAfter = (flag: RegExp) => args.filter((_, index) => !flag.test(words[index]?.text ?? ''));

  for (const word of all) {
    const subscript = /^[A-Za-z_]\w*\[/.test(word.text) ? word.text.search(/\]\+?=/) : -1;
    each([word], (value) => value.offset <= subscript && integer(value, 'a subscript'));
  }
  if (['eval', 'trap', 'alias'].includes(name)) each(args, asCode(name));
  if (name === '.' || name === 'source') {
    each(args.slice(0, 1), (value) => value.substituted && asCode(name)(value));
    input.forEach(asCode(name));
  }
  if (name === 'let') each(args, (value) => integer(value, 'arithmetic'));
  if (name === 'for' || name === 'select') each(args.slice(0, 1), asName);
  if (NAMES_VARIABLES.test(name)) each(notAfter(/^-\w*[dpt]$/), asName);
  if (['printf', 'test', '[', '[['].includes(name)) each(after(/^-v$/), asName);
  if (DECLARES.test(name)) {
    const evaluated = args.some(({ text }) => /^-\w*[inaA]/.test(text));
    for (const word of args) {
      const equals = ASSIGNMENT.exec(word.text)?.[0].length ?? Number.POSITIVE_INFINITY;
      each([word], (value) => (value.offset < equals ? asName(value) : evaluated && integer(value, `a typed ${name}`)));
    }
  }
  if (name === '[[') {
    const numeric = /^-(?:eq|ne|lt|le|gt|ge)$/;
    const before = args.filter((_, index) => numeric.test(args[index + 1]?.text ?? ''));
    each([...before, ...after(numeric)], (value) => integer(value, 'a numeric test'));
  }
  if (REPARSES.test(baseName(name))) each(args, (value) => plain(value, `in a command for ${name}`));
  if (TAKES_A_PROGRAM.test(baseName(name))) {
    const program = [notAfter(/^-[vFf]$/).find(({ text }) => !text.startsWith('-')), ...after(/^-\w*e$/)];
    each(program, (value) => plain(value, `in a program for ${name}`));
  }

  const code = codeWords(words.map(({ text }) => text));
  for (const [index, language] of code) {
    each(
      [words[index]],
      isShell(language) ? asCode('a nested shell') : (value) => plain(value, "in another language's code"),
    );
  }
  // With no code argument and no file, an interpreter reads its program from stdin.
  const last = words.findLastIndex(({ text }) => programOf(text));
  const rest = words.slice(last + 1);
  const file = rest.some(({ text }) => text === '-s' || text === '-')
    ? undefined
    : rest.find(({ text }) => !text.startsWith('-'));
  if (
    last < 0 ||
    code.size > 0 ||
    (file && file.text !== '/dev/stdin' && !file.values.some((value) => value.substituted))
  )
    return;
  const fed = [...input, ...(file?.values ?? [])];
  if (isShell(languageOf(words[last]?.text ?? ''))) fed.forEach(asCode('a nested shell'));
  else for (const value of fed) plain(value, "in another language's code");
}
