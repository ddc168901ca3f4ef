import { Snippet } from "./snippet.ts";
import PROCESS_PHP from "./snippets/process.php" with { type: "text" };
import THROWS_PHP from "./snippets/throws.php" with { type: "text" };

export const PROCESS: Snippet = new Snippet("XdbgProcess", PROCESS_PHP);
export const THROWS: Snippet = new Snippet("XdbgThrows", THROWS_PHP);
