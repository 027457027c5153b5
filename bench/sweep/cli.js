import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const LINES = readFileSync(join(import.meta.dirname, 'commands.txt'), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'));
const LINE = /^(?<whole>! )?(?:(?<code>\d): )?(?:\$(?<name>\w+) = )?(?<command>.*)$/;

export async function* commands(sandbox, project, record) {
  const model = project.start(process.execPath, join(import.meta.dirname, '../fixtures/plain-model.js'));
  try {
    const variables = { OPENAI_BASE_URL: String(await once(model.stdout, 'data')).trim() };
    const named = { flowRun: project.flowRun, longRun: project.longRun };
    for (let round = 0; ; round++) {
      const word = (text) =>
        text
          .replace('#', round)
          .replaceAll('~', ' ')
          .replace(/\$(\w+)/, (_, name) => named[name]);
      for (const line of LINES) {
        const { whole = '', code = 0, name, command } = LINE.exec(line).groups;
        const args = [sandbox.orchScript, ...command.split(' ').map(word)];
        const { ms, stdout } = project.runWith({ variables, code: Number(code) }, process.execPath, args);
        if (name) [named[name]] = stdout.split('\n');
        record(whole + command, ms);
      }
      yield;
    }
  } finally {
    model.kill();
  }
}
