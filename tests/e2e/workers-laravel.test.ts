import { has, lacks } from "../support/client.ts";
import { eventually } from "../support/network.ts";
import { realScenarios } from "../support/real-apps.ts";

const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    "app/Jobs/Refund.php": `<?php
namespace App\\Jobs;

class Refund implements \\Illuminate\\Contracts\\Queue\\ShouldQueue
{
    public function __construct(public int $cents) {}

    public function handle()
    {
        $euros = $this->cents / 100;
        if ($euros < 0) throw new \\DomainException("cannot refund $euros EUR");
        touch(base_path("refunded-$euros")); // refund
    }
}
`,
    "routes/web/jobs.php": `<?php
Illuminate\\Support\\Facades\\Route::get('/refund/{cents}', function ($cents) {
    Illuminate\\Support\\Facades\\Queue::push(new App\\Jobs\\Refund($cents));
    return 'queued';
});
`,
  },
});

laravel(
  "queue:work in the background stops in a dispatched job, and outlives a failed one",
  async (s) => {
    const command = "php artisan queue:work --sleep=0.2";
    has(await s.call("run_command", { command, background: true }), "running in the background");
    const until = async (start, text) => text.startsWith(start) ? text : await s.call("wait");

    const breakpoints = [s.at("app/Jobs/Refund.php", "refund")];
    const stop = await until(
      "break",
      await s.call("request", { url: s.url("refund/500"), breakpoints }),
    );
    has(stop, "break at app/Jobs/Refund.php:12", "$euros = 5");
    await s.call("run");
    await eventually(() => Deno.stat(`${s.root}/refunded-5`));

    has(await s.call("request", { url: s.url("refund/-300") }), "HTTP 200");
    const failure = await s.call("wait");
    has(
      failure,
      "an exception ended a job",
      "DomainException: cannot refund -3 EUR",
      "$euros = -3",
    );
    lacks(failure, "a guess");

    await s.call("request", { url: s.url("refund/700") });
    await eventually(() => Deno.stat(`${s.root}/refunded-7`));
  },
);
