import { type Bytes, toText } from "../../bytes.ts";
import { decodeAttempt } from "../../php/decode-values.ts";
import { tryParsePath } from "../../php/path.ts";
import { CODE } from "../../php/readers.ts";
import { PhpCode } from "../../php/snippet.ts";
import { type Attempt, UNSET } from "../../php/value.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import { pathAt } from "./template-variables.ts";

const UNEVALUATED = "PHP could not evaluate it";

/** Small readings of the agent's expressions, for logpoints and watches. */
export async function attemptAt(
  halt: Halt,
  expressions: readonly string[],
  { engine, code, values, mayEvaluate }: SessionContext,
): Promise<Attempt[]> {
  if (expressions.length === 0) return [];
  const obstacle = halt.isDying ? "PHP is ending on a fatal error" : halt.obstacle;
  if (obstacle) return expressions.map(() => ({ error: obstacle }));
  if (mayEvaluate) {
    const { php } = await code.cells(expressions, halt.place);
    values.prepare();
    const cells = await engine.call<Bytes[]>(CODE.call("give", new PhpCode(php)));
    return expressions.map((_, index) => {
      const cell = Array.isArray(cells) ? cells[index] : undefined;
      if (cell === undefined) return { error: UNEVALUATED };
      return cell.startsWith("!") ? decodeAttempt(cell) : { value: values.decode(cell) };
    });
  }
  const attempts: Attempt[] = [];
  for (const path of expressions.map(tryParsePath)) {
    const value = path &&
      await values.path(await halt.access(), pathAt(halt.place, path), { depth: 2, page: 1 });
    attempts.push(path ? { value: value ?? UNSET } : { error: "not a variable path" });
  }
  return attempts;
}

export interface TestResult {
  readonly isTrue: boolean;
  readonly error?: string;
  readonly warning?: string;
  /** The error is that the code does not compile, which no later halt will change. */
  readonly isMalformed?: boolean;
}

/** Whether the agent's condition holds at a halt. */
export async function testAt(
  halt: Halt,
  condition: string,
  { engine, code }: SessionContext,
): Promise<TestResult> {
  if (halt.obstacle) return { isTrue: false, error: halt.obstacle };
  const compiled = await code.condition(condition, halt.place);
  if ("error" in compiled) return { isTrue: false, error: compiled.error, isMalformed: true };
  const [verdict, warning] = await engine.call<[boolean | Bytes, Bytes | null]>(
    CODE.call("give", new PhpCode(`[${compiled.php},\\XdbgCode::$warning]`)),
  ) ?? [];
  if (typeof verdict === "boolean") {
    return { isTrue: verdict, warning: warning ? toText(warning) : undefined };
  }
  return { isTrue: false, error: verdict === undefined ? UNEVALUATED : toText(verdict) };
}
