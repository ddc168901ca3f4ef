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
    "app/Jobs/Charge.php": `<?php
namespace App\\Jobs;

class Charge implements \\Illuminate\\Contracts\\Queue\\ShouldQueue
{
    use \\Illuminate\\Queue\\InteractsWithQueue;

    public function __construct(public string $card) {}

    public function handle()
    {
        $card = $this->card;
        if ($card === 'none') return $this->fail(); // bare
        if ($card === 'old') return $this->fail(new \\DomainException('the card has expired')); // new
        if ($card === 'busy') return $this->release();
        try {
            intdiv(100, (int) $card); // divide
        } catch (\\Error $error) {
            $this->fail($error); // caught
        }
    }
}
`,
    "routes/web/jobs.php": `<?php
Illuminate\\Support\\Facades\\Route::get('/charge/{card}', function ($card) {
    Illuminate\\Support\\Facades\\Queue::push(new App\\Jobs\\Charge($card));
    return 'queued';
});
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

laravel("a job that the queue gives up brings its post-mortem", async ({ call, url, at }) => {
  const line = (mark) => at("app/Jobs/Charge.php", mark);
  await call("run_command", { command: "php artisan queue:work --sleep=0.2", background: true });
  const failureOf = async (card) => {
    await call("request", { url: url(`charge/${card}`) });
    const failure = await call("wait");
    has(failure, "an exception ended a job", `$card = "${card}"`);
    lacks(failure, "a guess", "$this->job = $job", "also captured");
    return failure;
  };
  has(
    await failureOf("old"),
    `DomainException: the card has expired\nat ${line("new")}, where the job failed itself`,
  );
  has(await failureOf("none"), `ManuallyFailedException\nat ${line("bare")}`);
  has(
    await failureOf("0"),
    `DivisionByZeroError: Division by zero\nat ${line("divide")}`,
    `the job failed itself with it at ${line("caught")}`,
  );
  await call("request", { url: url("charge/busy") });
  has(await call("wait"), "an exception ended a job", "MaxAttemptsExceededException");
});
