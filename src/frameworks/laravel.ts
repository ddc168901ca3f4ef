import type { Framework } from "./framework.ts";

export const LARAVEL: Framework = {
  name: "Laravel",
  layouts: [{ marker: "artisan", vendor: ["bootstrap/cache", "storage/framework/cache"] }],
};
