// To `import` a built-in module, Node reads every export, lazy ones included: for `node:http` that loads all of `fetch`,
// and takes 45 ms. So each importer gets a stand-in module, from which the bundler drops what it does not name.
import { isBuiltin } from 'node:module';

const PREFIX = '\0builtin ';

export const builtins = {
  name: 'builtins',
  resolveId: (id, importer, { kind }) =>
    kind === 'import-statement' && isBuiltin(id) ? `${PREFIX}${id} ${importer}` : null,
  load(id) {
    if (!id.startsWith(PREFIX)) return null;
    const [, name] = id.split(' ');
    const exports = Object.keys(process.getBuiltinModule(name)).map(
      (key) => `export const ${key} = /* @__PURE__ */ (() => builtin.${key})();`,
    );
    return `const builtin = /* @__PURE__ */ process.getBuiltinModule('${name}');
      export default builtin;
      ${exports.join('\n')}`;
  },
};
