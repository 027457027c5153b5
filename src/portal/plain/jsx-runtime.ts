// The page's JSX compiles to these, so no text that it draws holds a control character or a mark that reorders text.
// A field's value is left alone, as it goes back to the server.
import * as react from 'react/jsx-runtime';
import { printable } from '../../../engine/base/text.js';

const plain = (child: unknown): unknown =>
  typeof child === 'string' ? printable(child) : Array.isArray(child) ? child.map(plain) : child;

const drawing =
  (make: typeof react.jsx): typeof react.jsx =>
  (type, props, key) => {
    const { children, title } = props as { children?: unknown; title?: unknown };
    return make(type, { ...(props as object), children: plain(children), title: plain(title) }, key);
  };

export const jsx = drawing(react.jsx);
export const jsxs = drawing(react.jsxs);
export const { Fragment } = react;
