import type { Conversation, Effort } from '../agents/contract.js';
import type { ApprovalPolicy, WorkspaceMode } from '../project/settings.js';
import { Table } from '../project/table.js';
import type { CheckResult, Landing, Workspace } from '../workspace/types.js';
import type { ReviewFields } from './review/types.js';

// What the board stores. Field names are ORCH's where it has the field, and `--json` prints these records.

export const TASK_STATUSES = ['todo', 'in_progress', 'retrying', 'review', 'done', 'failed', 'cancelled'] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export interface RecordedError {
  message: string;
  kind: string;
  timestamp: string;
}

/** Why a task is in review. */
export interface Hold {
  kind: string;
  message: string;
  /** Checks that fail on the base too. Approving waives these and no others. */
  checks?: string[];
  /** It was approved before something got in its way, and lands once that is gone. */
  approved?: boolean;
}

/** Points to an entry of the planner's catalog, so that a task holds no secret. */
export interface TaskServer {
  /** What the agent calls it. */
  name: string;
  id: string;
  file: string;
  /** Which of the entry's addresses. */
  index: number;
  cwd: string;
  /** Those that the entry uses. They must be set when the task runs. */
  variables: string[];
}

export interface Task extends ReviewFields {
  id: string;
  title: string;
  description: string;
  status: TaskStatus;
  /** 1 is the highest, 4 the lowest. */
  priority: number;
  assignee?: string;
  labels: string[];
  depends_on: string[];
  created_at: string;
  updated_at: string;
  attempts: number;
  max_attempts: number;
  workspace_mode?: WorkspaceMode;
  /** Names of checks. Unset means all of them. */
  review_criteria?: string[];
  scope?: string[];
  /** A person's reason for rejecting the last attempt. */
  feedback?: string;
  goalId?: string;
  goalTaskRole?: 'lead_analysis' | 'lead_review' | 'worker';
  goalCycle?: number;
  /** File names in `.orchestry/attachments/<task id>/`. */
  attachments?: string[];
  proof?: {
    branch?: string;
    pr_url?: string;
    files_changed: string[];
    lines?: { added: number; removed: number };
    test_results?: string;
    agent_summary?: string;
  };
  review_results?: CheckResult[];
  last_error?: RecordedError;
  /** The MCP servers of the plan's step that it was made from. */
  mcp_servers?: TaskServer[];
  /** It may finish with no diff. */
  report_only?: boolean;
  /** The team whose pool holds it. */
  team_id?: string;
  /** The task, and the run of it, whose agent made this one. */
  parent_id?: string;
  created_by_run?: string;

  /** A person asked for it to run. */
  requested?: boolean;
  /** A person approved it; it is in review until it has landed. */
  approved?: boolean;
  hold?: Hold;
  /** When it last became done, failed or cancelled. */
  ended_at?: string;
  /** It does not start before this time. */
  retry_at?: string;
  /** What an `in_progress` task is doing. */
  phase?: 'preparing' | 'working' | 'checking' | 'landing';
  /** The commit that `review_results` are for. */
  checked?: string;
  /** Checks that fail on the base too, and for which it has already gone back to its agent. */
  red_on_base?: string[];
  /** Its latest run. */
  run_id?: string;
  conversation?: Conversation;
  /** The workspace's folder, while there is one. */
  workspace?: string;
  work?: Workspace;
  landing?: Landing;
}

export type AgentStatus = 'idle' | 'running' | 'error' | 'disabled';

/** An unset key takes the project's default at the time of each attempt. */
export interface AgentConfig {
  command?: string;
  model?: string;
  effort?: Effort;
  approval_policy?: ApprovalPolicy;
  max_turns?: number;
  timeout_ms?: number;
  stall_timeout_ms?: number;
  env?: Record<string, string>;
  system_prompt?: string;
  workspace_mode?: WorkspaceMode;
  skills?: string[];
  bypass_permissions?: boolean;
  /** Who carries on while its provider is out of quota: an agent's id, or `adapter[/model]`. */
  fallback?: string;
  /** MCP collections, relative to the project, that must pass before each attempt. */
  requires?: string[];
}

export interface AgentStats {
  tasks_completed: number;
  tasks_failed: number;
  total_runs: number;
  total_runtime_ms: number;
  tokens_used?: number;
}

export interface Agent {
  id: string;
  name: string;
  adapter: string;
  role?: string;
  status: AgentStatus;
  current_task?: string;
  autonomous?: boolean;
  last_error?: RecordedError;
  stats: AgentStats;
  config: AgentConfig;
}

export const GOAL_STATUSES = ['active', 'paused', 'achieved', 'abandoned'] as const;
export type GoalStatus = (typeof GOAL_STATUSES)[number];

/** How far a goal's lead has got. */
export interface GoalTurns {
  /** Turns given so far. */
  count: number;
  /** The count when a person last said to go on. The cap applies from there. */
  renewed_at_count?: number;
  /** A digest of what the lead knew when its last turn began. Unset means that a turn is due. */
  seen?: string;
  /** A person's words for the next turn. */
  guidance?: string;
}

export interface Goal {
  id: string;
  title: string;
  description: string;
  status: GoalStatus;
  /** The lead. */
  assignee?: string;
  created_at: string;
  updated_at?: string;
  turns?: GoalTurns;
}

export interface TeamMember {
  agent_id: string;
  role: 'lead' | 'member';
  joined_at: string;
}

export interface Team {
  id: string;
  name: string;
  description?: string;
  status: 'active' | 'paused' | 'disbanded';
  members: TeamMember[];
  lead_agent_id: string;
  created_at: string;
  updated_at: string;
  config: { auto_claim: boolean; message_ttl_ms?: number; max_concurrent_tasks?: number };
}

export interface Message {
  id: string;
  channel: 'direct' | 'broadcast' | 'lead';
  from_agent_id: string;
  to_agent_id: string;
  subject: string;
  body: string;
  created_at: string;
  expires_at?: string;
  status: 'pending' | 'delivered' | 'expired';
  delivered_at?: string;
  team_id?: string;
  reply_to?: string;
}

export interface ContextEntry {
  /** The same as `key`. */
  id: string;
  key: string;
  value: string;
  created_at: string;
  updated_at: string;
  ttl_ms?: number;
  expires_at?: string;
}

const table = <T extends { id: string }>(noun: string, prefix: string, nameColumn: 'name' | 'title', named?: string) =>
  new Table<T>({ name: `${noun}s`, noun, prefix, nameColumn, named, listCommand: `orch ${noun} list` });

// The entrants of a race bear its task's title.
export const tasks = table<Task>('task', 'tsk', 'title', "doc->>'$.race_of' IS NULL");
export const agents = table<Agent>('agent', 'agt', 'name');
export const goals = table<Goal>('goal', 'goal', 'title');
export const teams = table<Team>('team', 'team', 'name');
export const messages = new Table<Message>({
  name: 'messages',
  noun: 'message',
  prefix: 'msg',
  listCommand: 'orch msg list',
});
export const context = new Table<ContextEntry>({
  name: 'context',
  noun: 'context key',
  listCommand: 'orch context list',
});
