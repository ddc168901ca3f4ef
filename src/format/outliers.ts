/** A trait that at most this share of the rows has makes them stand out. */
const RARE = 0.05;
/** In median absolute deviations. */
const FAR = 8;

/** For each row of a table, how much it stands out: 0 for an ordinary one. */
export function unusualness(rows: readonly (readonly string[])[]): number[] {
  const scores = rows.map(() => 0);
  const add = (extra: readonly number[]): void =>
    extra.forEach((score, row) => scores[row] = (scores[row] ?? 0) + score);
  const width = Math.max(0, ...rows.map((row) => row.length));
  for (let column = 0; column < width; column++) {
    const cells = rows.map((row) => row[column] ?? "");
    add(rarity(cells.map(shapeOf)).map((score) => 3 * score));
    if (new Set(cells).size <= cells.length * RARE + 2) add(rarity(cells));
    const numbers = cells.map((cell) => /^-?\d/.test(cell) ? Number(cell) : NaN);
    const steps = numbers.map((number, row) => number - (numbers[row - 1] ?? NaN));
    add(remoteness(numbers));
    add(remoteness(steps));
    // A running total that turns back is suspect, however small the step.
    add(
      rarity(steps.map((step) => String(Math.sign(step) || 0))).map((score, row) =>
        row === 0 ? 0 : score
      ),
    );
  }
  return scores;
}

/** What is left of a value without its particular digits and letters: its type, sign and punctuation. */
function shapeOf(cell: string): string {
  if (/^(null|true|false|NAN|-?INF)$/.test(cell)) return cell;
  return cell.replace(/\.\d{7,}/g, ".~").replace(/\d+/g, "0").replace(/\p{Ll}+/gu, "a").replace(
    /\p{Lu}+/gu,
    "A",
  ).slice(0, 60);
}

function rarity(traits: readonly string[]): number[] {
  const counts = new Map<string, number>();
  for (const trait of traits) counts.set(trait, (counts.get(trait) ?? 0) + 1);
  // Where most rows are each of their own kind, being so is no distinction.
  if (counts.size > traits.length / 3) return [];
  return traits.map((trait) => {
    const count = counts.get(trait) ?? 1;
    return count <= Math.max(1, traits.length * RARE) ? 1 / count : 0;
  });
}

function remoteness(numbers: readonly number[]): number[] {
  const middle = median(numbers);
  const distances = numbers.map((number) => Math.abs(number - middle));
  const limit = FAR * median(distances) + Math.abs(middle) * 1e-9;
  const count = distances.filter((distance) => distance > limit).length;
  const farthest = distances.reduce((most, distance) => distance > most ? distance : most, 0);
  if (count > Math.max(2, numbers.length * RARE)) {
    return distances.map((distance) => Number(distance === farthest) / count);
  }
  return distances.map((distance) => distance > limit ? (1 + distance / farthest) / count : 0);
}

function median(numbers: readonly number[]): number {
  const sorted = numbers.filter(Number.isFinite).sort((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? NaN;
}
