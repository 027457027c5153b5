import { OrchError } from '../../base/errors.js';
import { singleQuoted } from '../../base/text.js';
import type { Segment } from '../expressions/scope.js';
import { integer, MARK, MAX_NESTING, Marked, nestsTooDeeply, refuse, type Value } from './marked.js';
import { checkCommand, feed, type SimpleCommand, type Word } from './shell-commands.js';

// A value never enters a script's text. It is put in a variable, and `${v+"$v"}` stands where the expression stood:
// that expands to exactly the value, in double quotes and out of them. The scanner finds the places where it would not.

export interface BoundScript {
  script: string;
  /** Shell text that sets the script's variables. Source it first. Empty when there are no values. */
  assignments: string;
}

/** `extra` are words that the caller will add to the script's last command. */
export function bindShell(segments: Segment[], dialect: 'sh' | 'bash', extra: Word[] = []): BoundScript {
  const scanner = new Scanner(new Marked(segments), dialect);
  scanner.scan();
  scanner.commands.at(-1)?.words.push(...extra);
  for (const command of scanner.commands) checkCommand(command);
  return { script: scanner.marked.result(), assignments: scanner.assignments.join('') };
}

/** The words of a script's last command. */
export function lastCommand(segments: Segment[]): string[] {
  const scanner = new Scanner(new Marked(segments), 'sh');
  scanner.scan();
  return scanner.commands.at(-1)?.words.map(({ text }) => text) ?? [];
}

interface HereDocument {
  command: SimpleCommand;
  /** Those later in its pipeline get the body too. */
  pipeline: SimpleCommand[];
  delimiter: string;
  quoted: boolean;
  stripsTabs: boolean;
  start: number;
  end: number;
}

const blank = (): Word => ({ text: '', values: [] });
function addSubstituted(outer: Word, { values }: Word): void {
  for (const value of values) outer.values.push({ ...value, offset: outer.text.length, substituted: true });
}

const MAX_HERE_DOCUMENTS = 100;
const REDIRECTION = /<<<|<<-?|[<>]&|&?>>?\|?|<>?/y;
const OWN_DELIMITER = 'ORCH_END_OF_TEXT';

class Scanner {
  readonly commands: SimpleCommand[] = [];
  readonly assignments: string[] = [];
  readonly #text: string;
  readonly #ownDelimiterIsFree: boolean;
  #at = 0;
  #limit: number;
  #depth = 0;
  #pending: HereDocument[] = [];

  constructor(
    readonly marked: Marked,
    readonly dialect: 'sh' | 'bash',
  ) {
    this.#text = marked.text;
    this.#limit = marked.text.length;
    this.#ownDelimiterIsFree = !marked.text.includes(OWN_DELIMITER);
  }

  scan(): void {
    this.#list(blank());
  }

  #peek(offset = 0): string {
    return this.#at + offset < this.#limit ? (this.#text[this.#at + offset] as string) : '';
  }

  #take(token: string): boolean {
    const found = this.#at + token.length <= this.#limit && this.#text.startsWith(token, this.#at);
    if (found) this.#at += token.length;
    return found;
  }

  #find(token: string, from = this.#at): number {
    const found = this.#text.slice(from, this.#limit).indexOf(token);
    return found < 0 ? this.#limit : from + found;
  }

  #marksUpTo(end: number, from = this.#at): number[] {
    return Array.from(this.#text.slice(from, end).matchAll(/\0/g), ({ index }) => from + index);
  }

  /** Scans what lies before `end` and no further. */
  #within(end: number, scan: () => void): void {
    const limit = this.#limit;
    this.#limit = end;
    scan();
    this.#limit = limit;
    this.#at = end;
  }

  #nested(scan: () => void): void {
    if (++this.#depth > MAX_NESTING) throw nestsTooDeeply();
    scan();
    this.#depth--;
  }

  /** Puts the value at `position` in a variable, and gives the text that expands to it. */
  #variable(position: number, word: Word): string {
    const value = this.marked.valueAt(position);
    if (this.dialect === 'bash' && runsInSubscript(value.text)) {
      refuse(value, 'looks like name[$(…)], which bash runs wherever it does arithmetic');
    }
    const name = `__orch_${this.assignments.length}`;
    this.assignments.push(`${name}=${singleQuoted(value.text)}\n`);
    word.values.push({ ...value, offset: word.text.length });
    word.text += value.text;
    return `\${${name}+"$${name}"}`;
  }

  #bind(word: Word, before = '', after = ''): void {
    this.marked.replace(this.#at, this.#at + 1, before + this.#variable(this.#at, word) + after);
    this.#at++;
  }

  /** Commands, up to an unmatched `)` when `inside` a substitution. Their values are also added to `outer`. */
  #list(outer: Word, inside = false): void {
    const open: ('(' | 'case')[] = [];
    let command: SimpleCommand = { words: [], input: [] };
    let pipeline = [command];
    // A group's output may be piped on, so all the values in it count as that pipe's.
    let groups = 0;
    let upstream: Value[] = [];
    let [onlyKeywords, testBegun] = [true, false];
    const finish = (piped = false) => {
      const empty = command.words.length === 0;
      if (!empty) this.commands.push(command);
      else if (!piped && command.input.length > 0) return;
      if (!piped && groups === 0) upstream = [];
      command = { words: [], input: piped ? [...upstream] : [] };
      [onlyKeywords, testBegun] = [true, false];
      if (piped) pipeline.push(command);
      else pipeline = [command];
    };
    const read = () => {
      const word = this.#word();
      feed(upstream, word.values);
      addSubstituted(outer, word);
      return word;
    };
    const inTest = () => testBegun && command.words.at(-1)?.text !== ']]';

    while (this.#peek()) {
      const char = this.#peek();
      REDIRECTION.lastIndex = this.#at;
      const redirection = this.#peek(1) === '(' ? undefined : REDIRECTION.exec(this.#text)?.[0];
      if (char === ' ' || char === '\t' || ('&|()<>\n'.includes(char) && inTest())) this.#at++;
      else if (this.#take('\\\n')) continue;
      else if (char === '#') {
        for (const mark of this.#marksUpTo(this.#find('\n'))) this.marked.replace(mark, mark + 1, '');
        this.#at = this.#find('\n');
      } else if (this.#take('\n')) {
        finish();
        for (const document of this.#pending.splice(0)) this.#hereDocument(document, outer);
      } else if (redirection) {
        this.#at += redirection.length;
        while (this.#peek() === ' ' || this.#peek() === '\t') this.#at++;
        const start = this.#at;
        const target = read();
        if (redirection.endsWith('&')) for (const value of target.values) integer(value, 'a file descriptor');
        else if (redirection === '<<<' || redirection === '<') {
          feed(
            command.input,
            target.values.filter(({ substituted }) => substituted || redirection === '<<<'),
          );
        } else if (redirection.startsWith('<<')) {
          if (target.values[0]) refuse(target.values[0], "stands in a here-document's delimiter");
          if (this.#pending.length === MAX_HERE_DOCUMENTS)
            throw new OrchError(`A line of the script opens more than ${MAX_HERE_DOCUMENTS} here-documents.`);
          const quoted = /['"\\]/.test(this.#text.slice(start, this.#at));
          const stripsTabs = redirection === '<<-';
          this.#pending.push({ command, pipeline, delimiter: target.text, quoted, stripsTabs, start, end: this.#at });
        }
      } else if (this.dialect === 'bash' && this.#take('((')) this.#arithmetic('(', ')', 2);
      else if (this.#take('(')) {
        open.push('(');
        groups++;
        finish();
      } else if (this.#take(')')) {
        if (open.length === 0 && inside) break;
        if (open.at(-1) !== '(') finish();
        else {
          open.pop();
          groups--;
        }
      } else if (this.#take('||') || this.#take(';') || this.#take('&')) finish();
      else if (this.#take('|&') || this.#take('|')) finish(true);
      else {
        const word = read();
        const keyword = onlyKeywords && word.values.length === 0 ? word.text : '';
        onlyKeywords &&= /^(?:[!{]|if|then|elif|else|while|until|do)$/.test(word.text);
        testBegun ||= word.text === '[[';
        if (keyword === 'case') open.push('case');
        if (keyword === 'esac' && open.at(-1) === 'case') open.pop();
        if (/^(?:\{|if|for|while|until|case)$/.test(keyword)) groups++;
        if (/^(?:\}|fi|done|esac)$/.test(keyword)) groups = Math.max(0, groups - 1);
        command.words.push(word);
      }
    }
    finish();
  }

  #word(): Word {
    const word = blank();
    while (this.#peek()) {
      if (this.#take('<(') || this.#take('>(')) this.#nested(() => this.#list(word, true));
      else if (' \t\n;&|()<>'.includes(this.#peek())) break;
      else if (this.#take("'")) this.#singleQuotes(word);
      else if (this.#take("$'")) this.#dollarQuotes(word);
      else if (this.#take('"')) this.#expanding(word, '"');
      else this.#piece(word);
    }
    return word;
  }

  #singleQuotes(word: Word): void {
    while (this.#peek() && !this.#take("'")) {
      if (this.#peek() === MARK) this.#bind(word, "'", "'");
      else word.text += this.#text[this.#at++];
    }
  }

  #dollarQuotes(word: Word): void {
    while (this.#peek() && !this.#take("'")) {
      // Some shells know $'…' and some do not, so its marks are left to be refused.
      if (this.#peek() === MARK && this.dialect === 'bash') this.#bind(word, "'", "$'");
      else if (this.#peek() === '\\' && this.dialect === 'bash') this.#piece(word);
      else word.text += this.#text[this.#at++];
    }
  }

  /** Text in which only `$`, backticks and `\` mean anything: double quotes, or a here-document's body. */
  #expanding(word: Word, closer?: string): void {
    while (this.#peek() && !(closer && this.#take(closer))) this.#piece(word);
  }

  /** One character, escape, value or expansion. */
  #piece(word: Word): void {
    const char = this.#peek();
    if ((char === '\\' || char === '$') && this.#peek(1) === MARK) {
      refuse(this.marked.valueAt(this.#at + 1), `comes right after "${char}"`);
    }
    if (char === MARK) this.#bind(word);
    else if (this.#take('\\')) word.text += this.#text[this.#at++] ?? '';
    else if (this.#take('$((')) this.#arithmetic('(', ')', 2);
    else if (this.dialect === 'bash' && this.#take('$[')) this.#arithmetic('[', ']', 1);
    else if (this.#take('$(')) this.#nested(() => this.#list(word, true));
    else if (this.#take('${')) this.#nested(() => this.#parameter(word));
    else if (this.#take('`')) this.#backticks(word);
    else word.text += this.#take('$$') ? '$$' : this.#text[this.#at++];
  }

  #backticks(word: Word): void {
    let end = this.#at;
    while (end < this.#limit && this.#text[end] !== '`') end += this.#text[end] === '\\' ? 2 : 1;
    // The shell removes some backslashes before it parses the inside, so marks among them are left to be refused.
    const plainInside = !/\\|<</.test(this.#text.slice(this.#at, end));
    this.#within(Math.min(end, this.#limit), () => plainInside && this.#nested(() => this.#list(word)));
    this.#at++;
  }

  #arithmetic(opener: string, closer: string, open: number): void {
    for (let depth = open; depth > 0 && this.#peek(); this.#at++) {
      const char = this.#peek();
      depth += char === opener ? 1 : char === closer ? -1 : 0;
      if (char !== MARK || /[$\\]/.test(this.#text[this.#at - 1] ?? '')) continue;
      this.marked.replace(this.#at, this.#at + 1, integer(this.marked.valueAt(this.#at), 'arithmetic or a subscript'));
    }
  }

  /** The inside of `${…}`. */
  #parameter(word: Word): void {
    const name = /[#!]?(?:\w+|[@*#?$!-])?/y;
    name.lastIndex = this.#at;
    this.#at += name.exec(this.#text)?.[0].length ?? 0;
    if (this.#peek() === MARK) refuse(this.marked.valueAt(this.#at), "is used as a variable's name");
    if (this.#take('[')) this.#arithmetic('[', ']', 1);
    if (this.#peek() === ':' && !'-=?+'.includes(this.#peek(1))) {
      this.#arithmetic('{', '}', 1);
      return;
    }
    // Whether single quotes quote here depends on the shell and the operator, so marks in them are left to be refused.
    while (this.#peek() && !this.#take('}')) {
      if (this.#take("'")) this.#at = this.#find("'") + 1;
      else if (this.#take('"')) this.#expanding(word, '"');
      else this.#piece(word);
    }
  }

  #hereDocument(document: HereDocument, outer: Word): void {
    let end = this.#at;
    const lineAt = (start: number) => this.#text.slice(start, this.#find('\n', start));
    const closes = (line: string) => (document.stripsTabs ? line.replace(/^\t+/, '') : line) === document.delimiter;
    while (end < this.#limit && !closes(lineAt(end))) end += lineAt(end).length + 1;
    end = Math.min(end, this.#limit);
    const next = this.#find('\n', end);

    const body = blank();
    const start = this.#at;
    if (!document.quoted) this.#within(end, () => this.#expanding(body));
    else if (this.#marksUpTo(end).length > 0 && this.#ownDelimiterIsFree) {
      const escaped = this.#text
        .slice(start, end)
        .replace(/[\\$`\0]/g, (char, offset) => (char === MARK ? this.#variable(start + offset, body) : `\\${char}`));
      this.marked.replace(document.start, document.end, OWN_DELIMITER);
      this.marked.replace(start, next, `${escaped}${escaped.endsWith('\n') ? '' : '\n'}${OWN_DELIMITER}`);
    }
    const { pipeline, command } = document;
    const input: Value[] = [];
    feed(input, body.values);
    for (const reader of pipeline.slice(pipeline.lastIndexOf(command))) feed(reader.input, input);
    addSubstituted(outer, body);
    this.#at = Math.min(next + 1, this.#limit);
  }
}

/** Whether the text holds something like `a[$(command)]`. */
function runsInSubscript(text: string): boolean {
  let depth = 0;
  let armed = false;
  for (const { 0: token } of text.matchAll(/\w?\[|\]|\$\(|`/g)) {
    if (token.endsWith('[')) depth += depth > 0 || token.length > 1 ? 1 : 0;
    else if (token !== ']') armed ||= depth > 0;
    else if (armed) return true;
    else depth = Math.max(0, depth - 1);
  }
  return false;
}
