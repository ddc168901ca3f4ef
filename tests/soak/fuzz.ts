import { createContext, Script } from "node:vm";
import * as fc from "fast-check";
import { Failure } from "../../src/failure.ts";
import { Findings } from "./findings.ts";
import { PARSERS } from "./parsers.ts";

const CALL = new Script("work()");
const context = createContext({});

/** Only the engine's own timeout can interrupt a regular expression that backtracks. */
async function verdictOn(parse, input, hangMs) {
  context.work = async () => {
    try {
      await parse(input);
      return "read";
    } catch (error) {
      return error instanceof Failure && error.message !== "" ? "refused" : `crash (${error})`;
    }
  };
  try {
    return await CALL.runInContext(context, { timeout: hangMs });
  } catch {
    return `no answer in ${hangMs} ms`;
  }
}

/** Good input with a few pieces put in or taken out. */
function damaged({ samples, tokens }) {
  const piece = fc.oneof(
    fc.constantFrom("", ...tokens),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(8), piece), { maxLength: 5 });
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, list]) => {
    const input = list.reduce((text, [position, removed, added]) => {
      const at = position % (text.length + 1);
      return text.slice(0, at) + added + text.slice(at + removed);
    }, sample);
    return { input, recipe: JSON.stringify(input) };
  });
}

function stretch(head, middle, tail, length) {
  const times = Math.floor(length / middle.length);
  const [a, b, c] = [head, middle, tail].map((text) => JSON.stringify(text));
  return { input: head + middle.repeat(times) + tail, recipe: `${a} + ${b} × ${times} + ${c}` };
}

/** Good input with one piece repeated in its middle, or in place of its end. */
function stretched({ samples, tokens, longest }) {
  const pieces = fc.array(fc.constantFrom(...tokens), { minLength: 1, maxLength: 2 });
  const ending = fc.option(fc.constantFrom(...tokens), { freq: 2 });
  return fc.tuple(fc.constantFrom(...samples), fc.nat(), pieces, ending).map(
    ([sample, position, unit, end]) => {
      const at = position % (sample.length + 1);
      return stretch(sample.slice(0, at), unit.join(""), end ?? sample.slice(at), longest);
    },
  );
}

/** Runs of spaces are what patterns most often backtrack over, so every gap gets one. */
function padded({ samples, longest }) {
  return samples.flatMap((sample) =>
    [...sample.matchAll(/^| /g)].flatMap(({ index }) =>
      [sample.slice(index), "x"].map((tail) => stretch(sample.slice(0, index), " ", tail, longest))
    )
  );
}

/** Gives each parser `short` damaged inputs and `long` stretched ones, up to its first violation. */
export async function soakParsers({ seed, short, long, hangMs }) {
  const findings = new Findings();
  for (const [name, parser] of Object.entries(PARSERS)) {
    const counts = { read: 0, refused: 0 };
    let slowestMs = 0;
    const draw = (inputs, numRuns) => fc.sample(inputs, { seed, numRuns, unbiased: true });
    const cases = [
      ...await draw(damaged(parser), short),
      ...padded(parser),
      ...await draw(stretched(parser), long),
    ];
    // Taken off the list, so that a long input is freed once it has been used.
    for (let next; (next = cases.shift());) {
      const startedAt = performance.now();
      const verdict = await verdictOn(parser.parse, next.input, hangMs);
      slowestMs = Math.max(slowestMs, performance.now() - startedAt);
      findings.expect(verdict in counts, `${name}: ${verdict} on ${next.recipe}`);
      if (!(verdict in counts)) break;
      counts[verdict]++;
    }
    findings.expect(counts.read > 0 && counts.refused > 0, `${name}: the inputs were one-sided`);
    findings.note(
      name,
      `${counts.read} read, ${counts.refused} refused, slowest ${Math.round(slowestMs)} ms`,
    );
  }
  return findings;
}
