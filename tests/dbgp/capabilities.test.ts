import assert from "node:assert/strict";
import { capabilitiesOf } from "../../src/dbgp/capabilities.ts";

Deno.test("a fault of some PHP versions ends with the patch release that mended it", () => {
  const isSound = (php) => capabilitiesOf("3.2.0", php).tracesBelowDelegators;
  const sound = ["7.4.33", "8.0.30", "8.2.25", "8.2.100", "8.3.13", "8.4.0", "8.10.1"];
  const faulty = ["8.1.0", "8.1.2-1ubuntu2.22", "8.1.33", "8.2.7", "8.2.24", "8.3.6", "8.3.12"];
  assert.deepEqual([...sound, ...faulty].filter(isSound), sound);
});
