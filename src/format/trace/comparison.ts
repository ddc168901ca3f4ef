import type {
  BranchSide,
  ComparisonAnswer,
  RunDifference,
} from "../../trace/answers/comparison.ts";
import { at, clip, lines } from "../text.ts";
import { focusOnDifference } from "../changes.ts";
import { shortName, showCode, showOperands } from "./parts.ts";

type RunNumbers = readonly [earlier: number, later: number];

export function formatComparison(answer: ComparisonAnswer): string {
  const { runs, steps, differences, hasMore, otherOutput } = answer;
  if (differences.length === 0) {
    return `Runs ${
      runs.join(" and ")
    } show no difference in the calls and assignments of project code (${steps})${
      hasMore ? ", where the comparison ended" : ""
    }. Clocks, random numbers, objects' properties and what a trace cuts were not compared.${
      otherOutput
        ? ` Yet ${otherOutput} differs: a branch that only echoes leaves no row. Give track a text that differs.`
        : ""
    }`;
  }
  return lines(
    `Run ${runs[0]} → run ${runs[1]}, differences in project code in order:`,
    differences.flatMap((difference) => rowsOf(difference, runs)),
    hasMore && "(later differences left out)",
  );
}

function rowsOf(difference: RunDifference, runs: RunNumbers): string[] {
  if (difference.kind === "value") {
    const { place, label, values, calls } = difference;
    const shown = focusOnDifference(...values, 120).map((text, side) =>
      label.endsWith("()") && values[side]?.kind === "unset" ? "(did not return)" : text
    );
    return [`${at(place)}  ${clip(label, 100)}: ${shown.join(" → ")}  (#${calls[1]})`];
  }
  const { within, home, sides } = difference;
  const condition = sides[1].condition ?? sides[0].condition;
  const place = condition?.place ?? home;
  const where = place ? `${at(place)}  ` : "";
  return [
    `${where}they part ${
      condition ? `at ${showCode(condition.code)}` : `in ${shortName(within) || "the start"}`
    }`,
    ...sides.map((side, index) => ` run ${runs[index]}: ${describeSide(side, place?.path)}`),
  ];
}

function describeSide({ call, next, condition }: BranchSide, path: string | undefined): string {
  const values = condition && showOperands(condition, 60);
  const step = next
    ? `went on to ${next.place.path === path ? `:${next.place.line}` : at(next.place)} ${
      showCode(next.code, 100)
    }`
    : "made no more calls or assignments there";
  return `${values ? `${values}; ` : ""}${step}${call ? `  (#${call})` : ""}`;
}
