import { tryParsePath } from "../../php/path.ts";
import { type Attempt, UNSET } from "../../php/value.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import { pathAt } from "./template-variables.ts";

/** Gives true or false, in PHP and in Twig alike. */
export function asTest(expression: string): string {
  return `(${expression.replace(/[\s;]+$/, "")}\n)?true:false`;
}

/** Small readings of the agent's expressions, for logpoints, watches and `until`. */
export async function attemptAt(
  halt: Halt,
  expressions: readonly string[],
  { files, mayEvaluate }: SessionContext,
): Promise<Attempt[]> {
  if (halt.isDying) return expressions.map(() => ({ error: "PHP is ending on a fatal error" }));
  const evaluator = await halt.evaluator();
  if (mayEvaluate) {
    return await evaluator.attemptAll(
      expressions.map((code) => files.userCode(code, halt.place.path)),
    );
  }
  const attempts: Attempt[] = [];
  for (const path of expressions.map(tryParsePath)) {
    const value = path && await evaluator.read(pathAt(halt.place, path), { depth: 2, page: 1 });
    attempts.push(path ? { value: value ?? UNSET } : { error: "not a variable path" });
  }
  return attempts;
}
