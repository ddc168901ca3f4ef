import { Buffer } from "node:buffer";

/** One DBGp packet, as an engine frames it. */
export function packet(xml) {
  const body = Buffer.from(`<?xml version="1.0" encoding="iso-8859-1"?>\n${xml}`);
  return Buffer.concat([Buffer.from(`${body.length}\0`), body, Buffer.from([0])]);
}

export function stringProperty(name, text) {
  return `<property name="${name}" type="string" size="${text.length}" encoding="base64">` +
    `<![CDATA[${btoa(text)}]]></property>`;
}

function serialized(value) {
  if (typeof value === "string") return `s:${value.length}:"${value}";`;
  const pairs = Object.entries(value).map(([key, item]) =>
    (Array.isArray(value) ? `i:${key};` : serialized(key)) + serialized(item)
  );
  return `a:${pairs.length}:{${pairs.join("")}}`;
}

/** The reply to a call of one of our snippets that gives `value`, which holds arrays and strings. */
export function snippetResult(value) {
  return stringProperty("", serialized(value));
}

export function readsVariables({ name, data }) {
  return name === "eval" && data.includes('["XdbgReader","frame"]');
}

/** A peer on xdbg's port that says only what the test makes it say. */
export async function dial(port, onData = (_chunk) => {}) {
  const conn = await Deno.connect({ hostname: "127.0.0.1", port });
  conn.setNoDelay(true);
  let writing = Promise.resolve();
  const peer = {
    isClosed: false,
    closed: (async () => {
      const buffer = Buffer.alloc(64 * 1024);
      for (let count; (count = await conn.read(buffer).catch(() => null)) !== null;) {
        onData(buffer.toString("latin1", 0, count));
      }
      peer.isClosed = true;
    })(),
    /** xdbg may hang up halfway, which is often the point. */
    write(bytes) {
      return writing = writing.then(async () => {
        for (let at = 0; at < bytes.length;) at += await conn.write(bytes.subarray(at));
      }).catch(() => {});
    },
    async [Symbol.asyncDispose]() {
      conn[Symbol.dispose]();
      await Promise.all([peer.closed, writing]);
    },
  };
  return peer;
}

function parseCommand(line) {
  const [head, data = ""] = line.split(" -- ");
  const options = Object.fromEntries(
    [...head.matchAll(/ -(\w) (?:"((?:[^"\\]|\\.)*)"|(\S+))/g)]
      .map(([, letter, quoted, bare]) => [letter, quoted ?? bare]),
  );
  return { name: head.split(" ")[0], options, data: atob(data) };
}

/**
 * An engine for the faults that Xdebug cannot produce on demand. Each step or run takes it one line
 * further through `uri`, up to `lastLine`, and its one variable `$at` names the line.
 *
 * `answers` gives, by command, the XML inside the reply. `arrange` gets the packets that answer one
 * batch of commands, and gives the bytes to send in their place.
 */
export async function fakeEngine(
  port,
  { uri, version = "3.2.0", lastLine = 4, answers = {}, arrange = (packets) => packets },
) {
  const commands = [];
  let line = 1;
  let unread = "";
  const file = typeof uri === "function" ? uri : () => uri;
  const place = () => `filename="${file()}" lineno="${line}"`;
  const usual = {
    stack_get: () => `<stack where="{main}" level="0" type="file" ${place()}/>`,
    eval: (command) =>
      readsVariables(command)
        ? snippetResult([
          "at",
          `0:1:0s${`line ${line}`.length}:${`line ${line}`.length}:line ${line};`,
        ])
        : '<property type="null"/>',
    source: () => '<error code="100"/>',
  };

  function reply(command) {
    const { name, options } = command;
    const respond = (attributes, inner = "") =>
      packet(
        `<response command="${name}" transaction_id="${options.i}" ${attributes}>${inner}</response>`,
      );
    if (name === "run" || name.startsWith("step_")) {
      if (++line > lastLine) return respond('status="stopping" reason="ok"');
      return respond('status="break" reason="ok"', `<xdebug:message ${place()}/>`);
    }
    if (name === "breakpoint_set") return respond(`id="${options.i}"`);
    if (name === "stack_depth") return respond('depth="1"');
    return respond('success="1"', (answers[name] ?? usual[name])?.(command));
  }

  const peer = await dial(port, (chunk) => {
    const lines = (unread + chunk).split("\0");
    unread = lines.pop();
    const batch = lines.map(parseCommand);
    commands.push(...batch);
    for (const bytes of arrange(batch.map(reply))) peer.write(bytes);
  });
  await peer.write(packet(
    `<init fileuri="${file()}" language="PHP" xdebug:language_version="8.2.0" appid="0">` +
      `<engine version="${version}"><![CDATA[Xdebug]]></engine></init>`,
  ));
  return Object.assign(peer, { commands });
}
