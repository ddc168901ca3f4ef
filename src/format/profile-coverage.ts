import type { CoverageProfile, FileCoverage } from "../trace/profile.ts";
import { clipStart, fitting, type ProfileRows } from "./profile-text.ts";
import { plural } from "./text.ts";

const MIN_RANGES_BYTES = 80;

export function coverageLines(
  { files }: CoverageProfile,
  budget: number,
): ProfileRows {
  const ranIn = ({ lines }: FileCoverage): number => lines.filter(({ ran }) => ran).length;
  const ran = files.reduce((sum, file) => sum + ranIn(file), 0);
  const all = files.reduce((sum, file) => sum + file.lines.length, 0);
  // Digits and commas take more tokens than words do.
  const room = budget * 0.75;
  const rangesBudget = Math.max(MIN_RANGES_BYTES, (room / files.length - 200) / 2);
  const busiestFirst = files.toSorted((a, b) => ranIn(b) - ranIn(a));
  const shown = busiestFirst.map((file) => row(file, rangesBudget));
  const rows = fitting(shown.map(({ text }) => text), room);
  const text = [
    `${ran} of ${plural(all, "line")} ran, in ${plural(files.length, "loaded file")}`,
    ...rows.sort(),
    ...rows.length < files.length ? [`… ${plural(files.length - rows.length, "more file")}`] : [],
  ];
  return {
    rows: text,
    isCut: rows.length < files.length || shown.slice(0, rows.length).some(({ isCut }) => isCut),
  };
}

function row({ file, lines }: FileCoverage, budget: number): { text: string; isCut: boolean } {
  let isCut = false;
  const list = (ran: boolean): string => {
    const all = ranges(lines, ran);
    const shown = fitting(all, budget);
    const cut = shown.length < all.length ? ` … ${all.length - shown.length} more` : "";
    isCut ||= cut !== "";
    return shown.join(",") + cut;
  };
  const [ran, missed] = [list(true), list(false)];
  const verdict = !missed ? "all ran" : !ran ? "none ran" : `ran ${ran}; not ${missed}`;
  return { text: `${clipStart(file)} ${verdict}`, isCut };
}

/** A range reaches across lines without code. */
function ranges(lines: FileCoverage["lines"], wanted: boolean): string[] {
  const found: string[] = [];
  let start: number | undefined;
  for (const [index, { line, ran }] of lines.entries()) {
    if (ran !== wanted) continue;
    start ??= line;
    if (lines[index + 1]?.ran === wanted) continue;
    found.push(start === line ? `${line}` : `${start}-${line}`);
    start = undefined;
  }
  return found;
}
