import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { printable } from '../../../engine/base/text.js';

const SAFE_LINK = /^(https?|mailto):/i;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: '\u00a0' };

const all = (nodes: ReactNode[]) => createElement(Fragment, null, ...nodes);
const render = (tokens: Token[] = []): ReactNode => all(tokens.map((token) => element(token as MarkedToken)));

const row = (tag: string, cells: Tokens.TableCell[]) => (
  <tr>{all(cells.map(({ tokens, align }) => createElement(tag, { style: { textAlign: align } }, render(tokens))))}</tr>
);

/** Tokens become React's elements and never HTML, so markup in the text stays text. An image is only linked to. */
function element(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'heading':
      return createElement(`h${Math.min(6, token.depth + 2)}`, null, render(token.tokens));
    case 'paragraph':
      return <p>{render(token.tokens)}</p>;
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, render(token.tokens));
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'list':
      return token.ordered ? <ol start={token.start || 1}>{render(token.items)}</ol> : <ul>{render(token.items)}</ul>;
    case 'list_item':
      return <li>{render(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return (
        <table>
          <thead>{row('th', token.header)}</thead>
          <tbody>{all(token.rows.map((cells) => row('td', cells)))}</tbody>
        </table>
      );
    case 'link':
    case 'image':
      return SAFE_LINK.test(token.href) ? (
        <a href={token.href} target="_blank" rel="noreferrer">
          {token.text ? render(token.tokens) : token.href}
        </a>
      ) : (
        token.raw
      );
    case 'text':
      return token.tokens
        ? render(token.tokens)
        : token.text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name) => ENTITIES[name] ?? '');
    case 'escape':
      return token.text;
    case 'html':
      return token.block ? <p className="verbatim">{token.raw}</p> : token.raw;
    case 'space':
    case 'def':
      return null;
  }
}

function elements(text: string): ReactNode {
  try {
    return render(lexer(printable(text)));
  } catch {
    // It is nested more deeply than the stack allows.
    return <p className="verbatim">{text}</p>;
  }
}

export const Markdown = memo(({ text }: { text: string }) => <div className="markdown">{elements(text)}</div>);
