import type { Codebase } from "../../project/codebase.ts";
import type { OtherService } from "../../project/services.ts";
import type { ListenSpec, TriggerSpec } from "../api.ts";
import { CommandTrigger } from "./command-trigger.ts";
import { RequestTrigger } from "./request-trigger.ts";
import type { Trigger } from "./trigger.ts";

export function createTrigger(
  spec: TriggerSpec,
  codebase: Codebase,
  service?: OtherService,
): Trigger {
  switch (spec.kind) {
    case "request":
      return new RequestTrigger(spec);
    case "command":
      return new CommandTrigger(spec, codebase, service);
    case "listen":
      return listenTrigger(spec);
  }
}

function listenTrigger({ background }: ListenSpec): Trigger {
  return {
    tokenCarrier: undefined,
    isPassive: true,
    repeats: background,
    persists: background,
    ownsProcesses: false,
    streams: {},
    result: undefined,
    start: () => Promise.resolve(),
    end: () => Promise.resolve(),
  };
}
