import type { Framework } from "./framework.ts";

export const GUZZLE: Framework = {
  name: "Guzzle",
  copiers: /^GuzzleHttp\\Psr7\\(Request|ServerRequest|Response|Uri)::with(?!\w*QueryValue)\w+$/,
  views: [{
    classes: ["GuzzleHttp\\Psr7\\Response"],
    fields: { statusCode: "statusCode", headers: "headers", stream: "stream" },
    quiet: ["headers", "stream"],
  }, {
    classes: ["GuzzleHttp\\Psr7\\Request"],
    fields: {
      method: "method",
      host: "uri.host",
      port: "uri.port",
      path: "uri.path",
      query: "uri.query",
      headers: "headers",
    },
    quiet: ["headers"],
  }, {
    classes: ["GuzzleHttp\\Psr7\\Uri"],
    restWithout: ["composedComponents"],
    quiet: ["userInfo"],
  }],
};
