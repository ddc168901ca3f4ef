import type * as z from "zod";
import type { WaitOptions } from "../deadline.ts";
import type { Launch } from "../debugger/api.ts";
import type { Debugger } from "../debugger/debugger.ts";
import type { Secrets } from "../host/secrets.ts";
import type { Settings, Workspace } from "../project/workspace.ts";
import type { Jars } from "./jars.ts";

/** The last request or command. Its files are read again for each repeat. */
export interface LastLaunch {
  readonly build: () => Promise<Launch>;
  readonly timeoutMs: number;
}

export interface ToolContext {
  readonly debugger: Debugger;
  readonly workspace: Workspace;
  readonly settings: Settings;
  readonly secrets: Secrets;
  readonly jars: Jars;
  readonly memory: {
    lastLaunch?: LastLaunch;
    /** The deprecations, and the failures of published plugins, that an outcome has had. */
    toldFindings?: readonly string[];
    /** How often the story of that run was given, so that the next time gives other rows. */
    story?: { readonly run: number; readonly told: number };
  };
  /** The caller prints to a terminal, so a long text comes whole instead of in pages. */
  readonly isUnpaged: boolean;
  /** The call's `timeoutMs` and its cancellation. */
  readonly wait: WaitOptions;
}

/** What a tool may do to the application, from least to most. Modes list tools by it. */
export type ToolEffect =
  | "looks"
  /** Steers a script that is already there. */
  | "steers"
  /** Starts, toggles or ends something. Not under --read-only. */
  | "triggers"
  /** Runs code that the agent wrote. Not under --no-eval. */
  | "evaluates";

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly name: string;
  readonly description: string;
  readonly effect: ToolEffect;
  readonly shape: Shape;
  readonly defaultTimeoutMs?: number;
  /** It shows one value that the agent named, so the application's secrets are not masked in it. */
  readonly showsSecrets?: boolean;
  /** It may send the last request again, unless `--read-only` is on. */
  readonly repeatsRequest?: boolean;
  /** Why the settings rule it out, if they do. */
  unavailable?(settings: Settings): string | undefined;
  /** Arguments that the settings rule out, each with the reason. */
  forbidden?(settings: Settings): Record<string, string>;
  run(args: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<string> | string;
}

/** Gives `run` the types of `shape`. */
export function defineTool<Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool {
  return tool;
}

export const NO_EVAL = "--no-eval forbids running PHP of yours";

/** For `forbidden`: arguments that hold PHP. */
export function unlessEvaluating(
  ...names: string[]
): (settings: Settings) => Record<string, string> {
  return ({ noEval }) => noEval ? Object.fromEntries(names.map((name) => [name, NO_EVAL])) : {};
}
