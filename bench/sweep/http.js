import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { timed } from '../measure.js';

const READS = [
  'health',
  'status',
  'openapi.json',
  '! orchestrations',
  'orchestrations/flow0',
  'orchestrations/flow0/tags',
  '! orchestrations/flow0/versions',
  'history',
  'history/all',
  'history/search?query=flow0',
  'active',
  'checkpoints',
  'runs/pending',
  '! triggers',
  'triggers/flow0',
  'profiles',
  'profiles/Always',
  'tags',
  'mcps',
  '! tasks',
  'tasks/Landed',
  'inbox',
];
const WRITES = [
  ['commands/status'],
  ['commands/task/add', { title: 'By HTTP' }],
  ['! orchestrations/scan'],
  ['orchestrations/flow0/disable'],
  ['orchestrations/flow0/enable'],
  ['orchestrations/flow0/tags', { tags: ['swept'] }],
  ['triggers/flow0/disable'],
  ['triggers/flow0/enable'],
  ['triggers/flow0/fire'],
  ['profiles/Always/deactivate'],
  ['profiles/Always/activate'],
  ['profiles/Always/auto'],
  ['webhooks/hook'],
  ['webhooks/hook/validate'],
];

export async function* routes(sandbox, project, record) {
  const server = project.start(process.execPath, sandbox.orchScript, 'portal', '--port', '0', '--json');
  const closed = once(server, 'close');
  try {
    const { url, token } = JSON.parse(await once(createInterface({ input: server.stdout }), 'line'));
    /** It is timed if it has a name. */
    async function request(name, method, path, body) {
      const accept = `application/json${path.startsWith('/mcp') ? ', text/event-stream' : ''}`;
      const headers = { Authorization: `Bearer ${token}`, Accept: accept, 'Content-Type': 'application/json' };
      return timed(name ? record : () => {}, name, async () => {
        const response = await fetch(new URL(path, url), { method, headers, body: body && JSON.stringify(body) });
        const text = await response.text();
        assert.ok(response.ok && !text.includes('"isError":true'), `${path}: ${text}`);
        return text;
      });
    }
    /** `named` fills the route's `:parameters`. */
    async function api(method, route, named = {}, body = method === 'GET' ? undefined : {}) {
      const path = route.replace('! ', '').replace(/:(\w+)/, (_, name) => named[name]);
      const text = await request(route.replace(/^(! )?/, `$1${method} `), method, `/api/${path}`, body);
      await settled();
      return JSON.parse(text);
    }
    function tool(name, input = {}, plane = 'data') {
      const params = { name: name.replace('! ', ''), arguments: input };
      const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
      return request(name.replace(/^(! )?/, '$1MCP '), 'POST', `/mcp/${plane}`, call);
    }
    /** Waits, untimed, until no run is at work. */
    async function settled() {
      while ((await request('', 'GET', '/api/active')).includes('"running"')) await sleep(20);
    }
    const waiting = async () => ({ run: (await api('POST', 'orchestrations/gate/run')).id });

    for (;;) {
      for (const route of READS) await api('GET', route);
      for (const [route, body] of WRITES) await api('POST', route, {}, body);
      await request('GET metrics', 'GET', '/metrics');
      await api('DELETE', 'orchestrations/flow0/tags', {}, { tags: ['swept'] });

      const ended = { run: (await api('POST', 'orchestrations/flow0/run')).id };
      await api('GET', 'runs/:run', ended);
      await api('GET', 'history/flow0/:run', ended);
      await api('POST', 'history/flow0/:run/retry', ended, { mode: 'all' });
      await api('DELETE', 'history/flow0/:run', ended, { yes: true });
      const gate = await waiting();
      await api('POST', 'active/:run/cancel', gate);
      await api('POST', 'orchestrations/gate/resume/:run', gate);
      await api('POST', 'orchestrations/gate/runs/:run/respond', gate, { step: 'ask', choice: 'yes' });

      const executionId = project.flowRun;
      await tool('! list_orchestrations');
      await tool('list_pending_inputs');
      await tool('get_orchestration_status', { executionId });
      await tool('get_orchestration_step', { executionId, stepName: 'join' });
      await tool('list_child_runs', { parentExecutionId: executionId });
      await tool('invoke_orchestration', { orchestrationId: 'flow0', mode: 'sync' });
      await tool('respond_to_input', { executionId: (await waiting()).run, stepName: 'ask', choice: 'yes' });
      await tool('cancel_orchestration', { executionId: (await waiting()).run });
      yield;
    }
  } finally {
    server.kill();
    await closed;
  }
}
