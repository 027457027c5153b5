import manifest from '../../../package.json' with { type: 'json' };
import { sessionsFile, storedSessions } from '../../mcp/oauth/sessions.js';
import { PROTOCOLS } from '../../mcp/server.js';
import { fields } from '../blocks.js';
import type { Outcome } from '../runs/targets.js';

export function info(): Outcome {
  const data = {
    version: manifest.version,
    node: process.version,
    platform: `${process.platform} ${process.arch}`,
    protocols: PROTOCOLS,
    transports: ['stdio', 'http', 'sse'],
    auth: ['bearer', 'api_key', 'basic', 'oauth'],
    sessions_file: sessionsFile(),
    sessions: [...storedSessions()].map(([name, { url }]) => ({ name, url })),
  };
  const blocks = () => [
    fields([
      ['Version', data.version],
      ['Node', data.node],
      ['Platform', data.platform],
      ['MCP revisions', data.protocols.join(', ')],
      ['Transports', data.transports.join(', ')],
      ['Auth', data.auth.join(', ')],
      ['OAuth file', data.sessions_file],
      ['Signed in to', data.sessions.map(({ name }) => name).join('\n') || 'nothing'],
    ]),
  ];
  return { data, blocks, exitCode: 0 };
}
