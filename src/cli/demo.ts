import { onShutdownSignal } from "../host/signals.ts";
import type { Subcommand } from "./flags.ts";
import { INTERRUPTED } from "./shutdown.ts";

export const demoCommand: Subcommand = {
  name: "demo",
  usage: "",
  summary: "Find a bug in the bundled example, on local PHP",
  flags: {},
  async run(): Promise<number> {
    const { demo } = await import("../setup/demo.ts");
    const interrupt = new AbortController();
    onShutdownSignal(() => interrupt.abort());
    try {
      await demo(console.log, interrupt.signal);
      return 0;
    } catch (error) {
      if (interrupt.signal.aborted) return INTERRUPTED;
      throw error;
    }
  },
};
