import type { Framework } from "./framework.ts";

/** Pest runs on PHPUnit, so this serves both. */
export const PHPUNIT: Framework = {
  name: "PHPUnit",
  throws: {
    handlers: [
      "PHPUnit\\Framework\\TestCase->runBare",
      "PHPUnit\\Framework\\TestResult->run",
      "PHPUnit\\Framework\\TestRunner->run",
    ],
    routine: [
      // Only an exception that the test expects gets no further than this.
      { caughtIn: "PHPUnit\\Framework\\TestCase->runTest" },
      {
        className: "PHPUnit\\Framework\\Skipped",
        caughtIn: "PHPUnit\\Framework\\TestCase->runBare",
      },
      {
        className: "PHPUnit\\Framework\\Incomplete",
        caughtIn: "PHPUnit\\Framework\\TestCase->runBare",
      },
    ],
  },
  calls: { vendors: ["phpunit", "pestphp"] },
  views: [{
    classes: ["PHPUnit\\Framework\\TestCase"],
    fields: { data: "data" },
    showsAdded: true,
  }],
};
