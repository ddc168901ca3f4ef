import type { Framework } from "./framework.ts";

export const SLIM: Framework = {
  name: "Slim",
  copiers: /^(Slim\\(Http|Psr7)|Nyholm\\Psr7)\\(Message\w*|Request|Response|Uri)::with\w+$/,
  throws: { handlers: ["Slim\\App->process", "Slim\\Middleware\\ErrorMiddleware->process"] },
  calls: {
    wrappers: ["Slim\\Http\\"],
    handovers: ["Slim\\App::run"],
    vendors: ["slim"],
    statusSenders: ["Slim\\App::respond", "Slim\\ResponseEmitter::"],
    statusSetters: [{
      classes: ["Slim\\Http\\Response", "Slim\\Psr7\\Response", "Nyholm\\Psr7\\Response"],
      method: "withStatus",
      statusAt: [0],
    }],
  },
};
