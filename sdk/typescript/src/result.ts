import type {
  BuiltInTools,
  Call,
  FailedSettlement,
  NotStartedSettlement,
  OutcomeUnknownSettlement,
  Reason,
  Submit,
  SucceededSettlement,
} from "./schema.js";

/** The name of any tool. Those of the Onceward desktop have typed arguments and data. */
export type ToolName = keyof BuiltInTools | (string & {});

export type ToolArgs<T extends ToolName> = T extends keyof BuiltInTools ? BuiltInTools[T]["args"] : Record<string, unknown>;

export type ToolData<T extends ToolName> = T extends keyof BuiltInTools ? BuiltInTools[T]["data"] : unknown;

/** A call to run. A key that is left out is made up: give your own if another process may have to resume the call. */
export type Run<T extends ToolName> = Omit<Submit, "key" | "tool" | "args" | "fallback"> & { key?: string; tool: T; args: ToolArgs<T> };

/** How a call ended. Switch on `outcome`: after `outcome_unknown`, the call may well have taken effect. */
export type Result<T extends ToolName = string> = Pick<Call, "id" | "resolution" | "leftRunning" | "repeat"> &
  (
    | (SucceededSettlement & { data?: ToolData<T> })
    | (FailedSettlement & { data?: Partial<ToolData<T>> })
    | NotStartedSettlement
    | (Omit<OutcomeUnknownSettlement, "reason"> & {
        /** `lost` is this client's own: the server could not be asked, or has no record of a call that may have reached it. */
        reason: Reason | "lost";
      })
  );

/** What a person or a model should know of a call whose outcome the server cannot give. */
export const LOST =
  "It is not known whether the call took effect: the server could not be reached, or has no record of it. " +
  "Do not repeat it. Look at what it was meant to change, and tell the user.";

/** Returns the result of a settled call, or that of a lost one. */
export function resultOf<T extends ToolName>(id: string, call: Call | undefined, repeat: boolean): Result<T> {
  const settlement = call?.settlement ?? { outcome: "outcome_unknown", reason: "lost", message: LOST, at: new Date().toISOString() };
  return { ...settlement, id, repeat, resolution: call?.resolution ?? null, leftRunning: call?.leftRunning ?? false } as Result<T>;
}
