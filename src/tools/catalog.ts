import { BREAKPOINT_TOOLS } from "./breakpoints.ts";
import { CONTAINER_TOOLS } from "./container.ts";
import { CONTROL_TOOLS } from "./control.ts";
import { doctor } from "./doctor.ts";
import { history } from "./history.ts";
import { INSPECT_TOOLS } from "./inspect.ts";
import { profile } from "./profile.ts";
import { REQUEST_TOOLS } from "./request.ts";
import { START_TOOLS } from "./start.ts";
import { TEXT_TOOLS } from "./text.ts";
import type { Tool } from "./tool.ts";
import { trace } from "./trace.ts";

export const TOOL_GROUPS: Readonly<Record<string, readonly Tool[]>> = {
  Start: [...REQUEST_TOOLS, ...START_TOOLS],
  Breakpoints: BREAKPOINT_TOOLS,
  Control: CONTROL_TOOLS,
  Inspect: [trace, ...INSPECT_TOOLS, ...TEXT_TOOLS, history, profile],
  "Set-up": [...CONTAINER_TOOLS, doctor],
};

export const TOOLS: readonly Tool[] = Object.values(TOOL_GROUPS).flat();
