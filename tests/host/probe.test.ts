import assert from "node:assert/strict";
import { z } from "zod";
import { answerIn, probe, withQuestion } from "../../src/host/probe.ts";
import { Container } from "../../src/host/container.ts";

Deno.test("a question reaches PHP as text, and the answer is found among other output", async () => {
  const ask = ["$x {$y} \\ \"a\" 'b' %PATH% `id` $(id)", "// line\n<?php é\u2028"];
  const code = withQuestion('echo "Notice: noise"; $answer($ask); echo "xdbg-answer:[";', ask);
  for (const exec of ["", "env"]) {
    const project = { container: new Container({ exec, cwd: "." }) };
    const { stdout } = await probe(project, code, { timeoutMs: 60_000 });
    assert.deepEqual(answerIn(stdout, z.array(z.string())), ask);
  }
});
