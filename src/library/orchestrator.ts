import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { localAgent } from '../../engine/agents/a2a/local.js';
import { messageText, statusUpdate } from '../../engine/agents/a2a/messages.js';
import type { Agent, AgentCard, EngineContext, Task, Update } from '../../engine/agents/a2a/types.js';
import { DEFAULT_CONCURRENCY as LOOP_CONCURRENCY, type Round, runLoop } from '../../engine/agents/model/loop.js';
import { type Conversations, failedCall, type Request, type Response, runCall } from './calls.js';
import { type OpenService, openService, skillOf } from './services.js';
import { LAST_ROUND, textOf } from './transcript.js';
import type {
  ConnectInput,
  ConnectOptions,
  ConnectRequest,
  ConnectResponse,
  CreateOptions,
  Events,
  Msg,
  Service,
} from './types.js';

export const DEFAULT_ITERATIONS = 10;
export const DEFAULT_CONCURRENCY: number = LOOP_CONCURRENCY;

/** A model that answers with the help of MCP servers and A2A agents. */
export class Orchestrator {
  readonly #options: CreateOptions;
  readonly #emitter = new EventEmitter();
  readonly #stopper = new AbortController();
  readonly #opening = new Map<string, Promise<OpenService>>();
  readonly #opened = new Map<string, OpenService>();
  readonly #conversations = new Map<string, Conversations>();
  readonly #own = localAgent(
    (context) => this.#answer(context),
    () => this.#card(),
  );
  #stopping: Promise<void> | undefined;

  readonly events: Events = this.#emitter;
  /** The orchestrator as an A2A agent, which another can `add`. */
  readonly agent: Agent;

  static create(options: CreateOptions): Orchestrator {
    return new Orchestrator(options);
  }

  constructor(options: CreateOptions) {
    checkOptions(options);
    this.#options = options;
    const own = this.#own;
    this.agent = {
      ...own,
      get agentCard() {
        return own.agentCard;
      },
      sendMessage: (input, options) =>
        own.sendMessage(input, {
          ...options,
          onUpdate: (result, update) => {
            this.#emitter.emit('update', result, update);
            options?.onUpdate?.(result, update);
          },
        }),
      getAgentCard: () => this.#services().then(() => own.agentCard),
      stop: () => this.stop(),
    };
    if (options.abortSignal?.aborted) this.#abort();
    else options.abortSignal?.addEventListener('abort', this.#abort);
  }

  /** Starts opening a service. If that fails, `connect` rejects. */
  add(service: Service, uri: string = randomUUID()): this {
    this.#stopper.signal.throwIfAborted();
    if (this.#opening.has(uri)) throw new Error(`There is already a service with the uri "${uri}".`);
    if (service === this.agent) throw new Error('An orchestrator cannot be its own service.');
    const opening = openService(service, uri, this.#stopper.signal);
    this.#opening.set(uri, opening);
    opening.then(
      (opened) => this.#opened.set(uri, opened),
      (error) => this.#stopping ?? this.#report(error),
    );
    return this;
  }

  /** Asks the provider and runs its calls until it has an answer. */
  async connect(input: ConnectInput, { parentTaskId, abortSignal }: ConnectOptions = {}): Promise<string> {
    const { provider, maxIterations = DEFAULT_ITERATIONS, concurrency, callTimeoutMs } = this.#options;
    const signal = AbortSignal.any([this.#stopper.signal, ...(abortSignal ? [abortSignal] : [])]);
    const given = requestOf(input, this.#options);
    const conversations: Conversations = this.#conversations.get(parentTaskId ?? '') ?? new Map();
    if (parentTaskId) this.#conversations.set(parentTaskId, conversations);
    let services: OpenService[] = [];

    const { reply, exhausted } = await runLoop<ConnectResponse, Request, Response>({
      signal,
      concurrency,
      maxRounds: maxIterations,
      timeoutMs: () => callTimeoutMs,
      ask: async (rounds, turn) => {
        services = await this.#services();
        const response = await provider(nextRequest(given, services, rounds, turn.last), turn.signal);
        if (typeof response !== 'object' || !response) throw new TypeError('The provider returned no response.');
        return response;
      },
      callsOf: ({ options }) =>
        [...(options?.tools?.requests ?? []), ...(options?.agents?.requests ?? [])].map((request) => ({
          ...(parentTaskId && { callerId: parentTaskId }),
          ...request,
        })),
      run: (request, abortSignal) =>
        runCall(request, {
          services,
          conversations,
          abortSignal,
          onUpdate: (result, update) => this.#emitter.emit('update', result, update),
        }),
      failed: failedCall,
      onResult: (response) => {
        this.#emitter.emit('update', response);
        const { error, result } = response;
        const task = typeof result === 'object' && 'status' in result ? result : undefined;
        if (error) this.#report(new Error(error), task);
      },
    });
    const answer = answerIn(reply);
    if (answer.trim()) return answer;
    throw new Error(`The model gave ${exhausted ? `no answer in ${maxIterations} rounds` : 'an empty answer'}.`);
  }

  /** Ends what is running and closes every service. It resolves once their processes are gone. */
  stop(): Promise<void> {
    this.#stopping ??= this.#close();
    return this.#stopping;
  }

  readonly #abort = (): void => void this.stop();

  async #close(): Promise<void> {
    const { abortSignal } = this.#options;
    abortSignal?.removeEventListener('abort', this.#abort);
    const cancelled = this.#own.stop();
    this.#stopper.abort(abortSignal?.reason ?? new Error('The orchestrator was stopped.'));
    const closing = [...this.#opening.values()].map(async (opening) => (await opening).close());
    await Promise.allSettled([cancelled, ...closing]);
  }

  #services(): Promise<OpenService[]> {
    return Promise.all(this.#opening.values());
  }

  #report(error: unknown, task?: Task): void {
    if (this.#emitter.listenerCount('error') > 0) this.#emitter.emit('error', error, task);
  }

  #card(): AgentCard {
    const { modelId, name = `${modelId}-agent`, description = `Answers with ${modelId}.` } = this.#options;
    const skills = [...this.#opening.keys()].flatMap((uri) => this.#opened.get(uri) ?? []).map(skillOf);
    return { name, description, skills, protocolVersion: '0.3', capabilities: { streaming: true } };
  }

  async *#answer(context: EngineContext): AsyncIterable<Update> {
    const { userMessage, contextId, abortSignal } = context;
    if (!userMessage.parts.some((part) => part.kind === 'text' && part.text.trim())) {
      yield statusUpdate(context, 'failed', 'The message has no text.');
      return;
    }
    const task = await context.getTask();
    const messages = (task.history ?? []).map((message) => ({ role: message.role, content: messageText(message) }));
    try {
      const spoken = messages.filter(({ content }) => content);
      yield statusUpdate(context, 'completed', await this.connect(spoken, { parentTaskId: contextId, abortSignal }));
    } catch (error) {
      if (!abortSignal.aborted) this.#report(error, task);
      throw error;
    }
  }
}

function checkOptions({ modelId, provider, maxIterations, concurrency }: CreateOptions): void {
  if (!modelId) throw new TypeError('`modelId` is required.');
  if (typeof provider !== 'function') {
    throw new TypeError('`provider` is required: a function of your own, or `openaiProvider` from "orch/openai".');
  }
  for (const [name, value = 1] of Object.entries({ maxIterations, concurrency })) {
    if (!Number.isInteger(value) || value < 1) throw new RangeError(`\`${name}\` must be a whole number from 1.`);
  }
}

type Given = Pick<ConnectRequest, 'identifier' | 'messages'> & Partial<ConnectRequest>;

function requestOf(input: ConnectInput, { modelId, instructions }: CreateOptions): Given {
  const message = typeof input === 'string' ? { role: 'user' as const, content: input } : input;
  const request = 'messages' in message ? message : { messages: [message].flat() };
  const [first] = request.messages;
  const told = !instructions || (first?.role === 'system' && textOf(first) === instructions);
  const system: Msg[] = told ? [] : [{ role: 'system', content: instructions }];
  return { identifier: modelId, ...request, messages: [...system, ...request.messages] };
}

function nextRequest(
  given: Given,
  services: OpenService[],
  rounds: readonly Round<ConnectResponse, Response>[],
  last: boolean,
): ConnectRequest {
  const offered = services.map(({ about }) => about);
  const responses = [
    ...(given.options?.tools?.responses ?? []),
    ...(given.options?.agents?.responses ?? []),
    ...rounds.flatMap(({ reply, results }, index) =>
      results.map((result) => ({ ...result, round: index + 1, remark: answerIn(reply) })),
    ),
  ];
  return {
    ...given,
    preferredEndpoint: 'auto',
    messages: [...given.messages, ...(last ? [{ role: 'system' as const, content: LAST_ROUND }] : [])],
    options: {
      tools: {
        services: offered.filter((service) => service.type === 'mcp'),
        responses: responses.filter((response) => response.kind === 'tool_response'),
      },
      agents: {
        services: offered.filter((service) => service.type === 'a2a'),
        responses: responses.filter((response) => response.kind === 'agent_response'),
      },
    },
  };
}

const answerIn = ({ message, agentResponse }: ConnectResponse): string =>
  (message && textOf(message)) || agentResponse || '';
