import type { Framework } from "./framework.ts";

export const SYMFONY: Framework = {
  name: "Symfony",
  layouts: [{ marker: "bin/console", vendor: ["var/cache"] }],
  throws: {
    handlers: [
      "Symfony\\Component\\HttpKernel\\HttpKernel->handle",
      "Symfony\\Component\\Console\\Application->run",
    ],
    // The console first binds the arguments before it knows the command, which fails for most.
    routine: [{ caughtIn: "Symfony\\Component\\Console\\Application->doRun" }],
    afterResponse: ["Symfony\\Component\\HttpKernel\\HttpKernel->terminate"],
  },
};
