/** What a wake waits for. The copy in a task's status also carries the cursor that its last look left. */
export type Condition = GoalCondition | StopCondition | ApprovalCondition | CommandCondition;

export const GOAL_STATUSES = ["active", "paused", "blocked", "usageLimited", "budgetLimited", "complete"] as const;

export interface Milestone {
  counter: "tokens" | "time";
  step: number;
}

export interface GoalCondition {
  kind: "goal";
  threadId: string;
  statuses?: string[];
  tokensUsedGte?: number;
  tokensLeftLte?: number;
  timeUsedGteMs?: number;
  milestone?: Milestone;
  /** Codex gives a goal no id, so the watch binds to its creation time. */
  goalCreatedAt?: number;
  cleared?: boolean;
  milestonesPassed?: number;
}

export interface StopCondition {
  kind: "stop";
  threadId: string;
  repeat?: boolean;
  /** Only the boundary turn counts, not later ones. */
  exact?: boolean;
  /** The newest turn seen so far; absent while the thread has none. */
  turnId?: string;
  turnEnded?: boolean;
}

export interface ApprovalCondition {
  kind: "approval";
  threadId: string;
}

export interface CommandCondition {
  kind: "cmd";
  argv: string[];
  timeoutMs: number;
}

/** What one look at a condition found. `condition` carries the moved cursor; `cannotStart` marks a missing probe. */
export type Observation =
  | { status: "waiting" | "ready"; reason: string; condition: Condition; cannotStart?: boolean }
  | { status: "superseded" | "failed"; reason: string };
