import type { Framework } from "./framework.ts";

/** The method that runs a test with its hooks has another name in PHPUnit 13. */
const RUNS_TEST = ["runBare", "runLifecycle"].map((name) =>
  `PHPUnit\\Framework\\TestCase->${name}`
);

/** Pest runs on PHPUnit, so this serves both. */
export const PHPUNIT: Framework = {
  name: "PHPUnit",
  throws: {
    handlers: [
      ...RUNS_TEST,
      "PHPUnit\\Framework\\TestResult->run",
      "PHPUnit\\Framework\\TestRunner->run",
      "PHPUnit\\Framework\\TestRunner\\TestRunner->",
    ],
    routine: [
      // Only an exception that the test expects gets no further than this.
      { caughtIn: "PHPUnit\\Framework\\TestCase->runTest" },
      ...RUNS_TEST.flatMap((caughtIn) => [
        { className: "PHPUnit\\Framework\\Skipped", caughtIn },
        { className: "PHPUnit\\Framework\\Incomplete", caughtIn },
      ]),
    ],
  },
  calls: { vendors: ["phpunit", "pestphp"] },
  views: [{
    classes: ["PHPUnit\\Framework\\TestCase"],
    fields: { data: "data" },
    showsAdded: true,
  }],
};
