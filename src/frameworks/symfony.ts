import type { Framework } from "./framework.ts";

export const SYMFONY: Framework = {
  name: "Symfony",
  layouts: [{ marker: "bin/console", vendor: ["var/cache"] }],
};
