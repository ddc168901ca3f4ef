import { compareProgram } from "../differential/compare.ts";
import { startStack } from "../support/stack.ts";
import { Findings } from "./findings.ts";

/** Each target gets programs of its own, and all run at once. */
export async function soakDifferential({ seed, programs, targets }) {
  const findings = new Findings();
  await Promise.all(targets.map(async (target, index) => {
    await using stack = await startStack(target);
    await using xdbg = await stack.connect();
    const first = ((seed - 1) * targets.length + index) * programs + 1;
    const counts = [];
    for (let each = first; each < first + programs && !findings.isHopeless; each++) {
      const label = `${target}, program ${each}`;
      const before = counts.length;
      await findings.attempt(
        label,
        async () => counts.push(await compareProgram({ ...stack, ...xdbg }, each)),
      );
      // The summary may be an hour away.
      if (counts.length === before) console.error(`${label} failed`);
    }
    const tried = counts.filter((passes) => passes > 0);
    const passes = tried.reduce((sum, each) => sum + each, 0);
    findings.expect(tried.length > 0, `${target}: no program was tried`);
    findings.note(`${target} (PHP ${stack.php})`, `${tried.length} programs, ${passes} passes`);
  }));
  return findings;
}
