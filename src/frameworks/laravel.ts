import type { Framework } from "./framework.ts";

export const LARAVEL: Framework = {
  name: "Laravel",
  layouts: [{ marker: "artisan", vendor: ["bootstrap/cache", "storage/framework/cache"] }],
  throws: {
    handlers: [
      "Illuminate\\Pipeline\\Pipeline->",
      "Illuminate\\Routing\\Route->run",
      "Illuminate\\Foundation\\Http\\Kernel->handle",
      "Illuminate\\Foundation\\Console\\Kernel->handle",
      "Illuminate\\Queue\\Worker->runJob",
    ],
    // Laravel tries to decrypt every cookie, our own XDEBUG_SESSION too.
    routine: [{
      className: "Illuminate\\Contracts\\Encryption\\DecryptException",
      caughtIn: "Illuminate\\Cookie\\Middleware\\EncryptCookies->decrypt",
    }],
    afterResponse: ["Illuminate\\Foundation\\Http\\Kernel->terminate"],
    details: {
      "Illuminate\\Validation\\ValidationException": ["validator", "messages", "messages"],
    },
  },
};
