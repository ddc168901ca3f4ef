// A model that plays a fixed list of turns, in the wire formats of three providers.

const eventStream = (events) =>
  new Response(
    events.map((one) => `${one.type ? `event: ${one.type}\n` : ""}data: ${JSON.stringify(one)}\n\n`)
      .join(""),
    { headers: { "content-type": "text/event-stream" } },
  );

/** Each format reads a request's tools and tool results, and writes a turn's calls. */
const ANTHROPIC = {
  tools: ({ tools = [] }) => tools,
  results: ({ messages }) =>
    messages.flatMap(({ content }) => content)
      .filter(({ type, tool_use_id }) => type === "tool_result" && !tool_use_id.startsWith("wait"))
      .map(({ content }) => content),
  reply(calls) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const blocks = calls.map(({ id, tool, args }) => [
      { type: "tool_use", id, name: tool.name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(args) },
    ]);
    const done = [[{ type: "text", text: "" }, { type: "text_delta", text: "Done." }]];
    const message = { id: crypto.randomUUID(), type: "message", role: "assistant", model: "mock" };
    const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
    return eventStream([
      { type: "message_start", message: { ...message, content: [], usage } },
      ...(calls.length > 0 ? blocks : done).flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ]);
  },
};

const OPENAI = {
  tools: ({ tools = [] }) =>
    tools.flatMap((one) => one.tools?.map((tool) => ({ ...tool, namespace: one.name })) ?? one),
  results: ({ input }) =>
    input.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
  reply(calls) {
    const items = calls.map(({ id, tool: { name, namespace }, args }) => (
      { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(args) }
    ));
    const content = [{ type: "output_text", text: "Done." }];
    const response = { id: crypto.randomUUID() };
    return eventStream([
      { type: "response.created", response },
      ...(items.length > 0 ? items : [{ type: "message", role: "assistant", content }])
        .map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response },
    ]);
  },
};

const GOOGLE = {
  tools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  results: ({ contents }) =>
    contents.flatMap(({ parts }) => parts).flatMap((part) => part.functionResponse?.response ?? []),
  reply(calls) {
    // Gemini CLI adds this argument to every tool, and tells the model to set it.
    const parts = calls.map(({ tool: { name }, args }) => (
      { functionCall: { name, args: { ...args, wait_for_previous: false } } }
    ));
    const content = { role: "model", parts: parts.length > 0 ? parts : [{ text: "Done." }] };
    return eventStream([{ candidates: [{ content, finishReason: "STOP" }] }]);
  },
};

const FORMATS = [["/messages", ANTHROPIC], ["/responses", OPENAI], ["GenerateContent", GOOGLE]];

/** A turn is a list of `[tool, arguments]`, sent together. A client's prefix on a name is ignored. */
export function mockModel(turns) {
  const model = {
    /** The text of each tool result so far, in order. */
    results: [],
    /** The last request that offered the tools. */
    request: undefined,
  };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const format = FORMATS.find(([end]) => new URL(request.url).pathname.endsWith(end))?.[1];
    if (!format) return new Response(null, { status: 404 });
    const body = await request.json();
    const tools = format.tools(body);
    // Clients also ask for titles and the like, with no tools.
    if (tools.length === 0) return format.reply([]);
    model.request = body;
    model.results = format.results(body).map((result) => JSON.stringify(result));
    const done = model.results.length;
    const turn = turns.find((_, index) => turns.slice(0, index).flat().length === done) ?? [];
    const calls = turn.map(([name, args], index) => ({
      id: `call_${done + index}`,
      tool: tools.find((one) => new RegExp(`(^|xdbg_+)${name}$`).test(one.name)),
      args,
    }));
    const missing = calls.findIndex(({ tool }) => !tool);
    // Claude Code offers this tool while a server is still starting.
    const waiter = missing >= 0 && tools.find(({ name }) => name === "WaitForMcpServers");
    if (waiter) {
      return format.reply([{ id: `wait_${crypto.randomUUID()}`, tool: waiter, args: {} }]);
    }
    if (missing >= 0) console.error(`No ${turn[missing][0]} in: ${tools.map(({ name }) => name)}`);
    return format.reply(missing >= 0 ? [] : calls);
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  return Object.assign(model, { url, [Symbol.asyncDispose]: () => server.shutdown() });
}
