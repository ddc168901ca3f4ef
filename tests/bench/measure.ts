export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of each sampler. They take turns, so that all meet the same load on the machine. */
export async function medians({ warmUp, rounds }, ...samplers) {
  const samples = samplers.map(() => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const [index, sample] of samplers.entries()) samples[index].push(await sample());
  }
  return samples.map((values) => median(values.slice(warmUp)));
}

export function timesFloor(name, ours, floor, most, unit = "ms") {
  return {
    name,
    ours,
    floor,
    unit,
    limit: `${most}× (is ${(ours / floor).toFixed(2)}×)`,
    ok: ours <= most * floor,
  };
}
