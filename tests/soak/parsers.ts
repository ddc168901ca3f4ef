import { Buffer } from "node:buffer";
import { PacketSplitter } from "../../src/dbgp/framing.ts";
import { breakOf, framesOf, hitCountsOf, infoOf, noticeOf } from "../../src/dbgp/packets.ts";
import { entriesOf } from "../../src/dbgp/value.ts";
import { parseXml } from "../../src/dbgp/xml.ts";
import {
  parseBreakpoint,
  parseHitCount,
  parseLogpoint,
  parsePlace,
} from "../../src/debugger/breakpoints/spec.ts";
import { parsePath } from "../../src/php/path.ts";
import { parseHeaderFile } from "../../src/host/header-file.ts";
import { packet, stringProperty } from "../support/fake-engine.ts";

/** Xdebug takes no more than 40 KB of code in one command. */
const LONG_STRING = 40_000;
const LONG_FILE = 500_000;

const words = (text) => [...text.split(" "), " ", "\n", "\0", "é", "\ud800"];
const SPEC_TOKENS = [
  ...words(`a a.php : :1 :0 9 if $a { } {$a} = " ' \\ :: -> ( ) / % >= ?`),
  " if ",
  "\t",
];
const XML_TOKENS = [
  ...words(`< > </ /> = " ' a & &#0; &#x110000; &amp; ; <![CDATA[ ]]> <!-- --> <! <? ?> [ ] * 0 .`),
  ...words("<a> </a> <a/> <script> <style> </script> <property> </property> __proto__"),
  '<property type="object">',
  '<property name="*A*b"/>',
  ' encoding="base64"',
];
const PACKETS = [
  '<init fileuri="file:///a.php" appid="7"><engine version="3.2.0"><![CDATA[Xdebug]]></engine></init>',
  '<response status="break"><xdebug:message filename="file:///a.php" lineno="2" exception="E">no</xdebug:message></response>',
  '<response><stack where="{main}" lineno="2"/><breakpoint id="1" hit_count="2"/></response>',
  '<notify name="error"><xdebug:message type="Warning" encoding="base64">bm8=</xdebug:message></notify>',
  `<response><property name="$a" type="object" classname="A" facet="enum">${
    stringProperty("name", "x")
  }<property name="*A*b" facet="static" type="float">0.5</property></property></response>`,
  `<response><property type="resource">resource id='1' type='stream'</property></response>`,
];

function readPacket(xml) {
  const root = parseXml(xml);
  for (const read of [infoOf, breakOf, framesOf, hitCountsOf, noticeOf, entriesOf]) read(root);
}

function readStream(text) {
  const bytes = Buffer.from(text, "latin1");
  const splitter = new PacketSplitter();
  const size = 1 + bytes.length % 61;
  for (let at = 0; at < bytes.length; at += size) {
    splitter.push(bytes.subarray(at, at + size)).forEach(readPacket);
  }
}

const spec = (parse, ...samples) => ({ parse, samples, tokens: SPEC_TOKENS, longest: LONG_STRING });

/** Each with good input to damage, the pieces to damage it with, and the length to stretch it to. */
export const PARSERS = {
  "framing": {
    parse: readStream,
    samples: PACKETS.map((xml) => packet(xml).toString("latin1").repeat(2)),
    tokens: [...words("0 1 9 - x 99999999999 \xff"), "0\0\0", "4\0<a/>\0"],
    longest: LONG_FILE,
  },
  "XML": {
    parse: (text) => readPacket(Buffer.from(text).toString("latin1")),
    samples: PACKETS,
    tokens: XML_TOKENS,
    longest: LONG_FILE,
  },
  "header file": {
    parse: (text) => parseHeaderFile(Buffer.from(text, "latin1")),
    samples: [
      "POST /me HTTP/1.1\r\n  Authorization: Bearer abc\r\n# note\r\nCookie: a=b\r\n",
      ":method\nGET\naccept\n*/*\n",
      '{"Request Headers (1 kB)": {"headers": [{"name": "A", "value": ["b", 1]}, "C: d"]}}',
      Buffer.from("\uFEFFX-Key: abc\r\n", "utf16le").toString("latin1"),
    ],
    tokens: [...words('a : # { } [ ] " , \\ // /* null 1 ( GET HTTP/1 \r \xff\xfe "a":'), "a: b\n"],
    longest: LONG_FILE,
  },
  "breakpoint": spec(parseBreakpoint, "src/Cart.php:42 if $sum < 0", "App\\Cart::total if $a"),
  "logpoint": spec(
    parseLogpoint,
    "a.php:4 sku={$line->sku} sum={$a['}']} if $sum < 0",
    "a.php:4 if $a > 1 sum={$sum}",
    "App\\slugify $text",
  ),
  "place": spec(parsePlace, "src/My Cart.php:42"),
  "hit count": spec(parseHitCount, ">= 5", "%5"),
  "variable path": {
    parse: parsePath,
    samples: [`$a->b[2]["s\\x41\\u{e9}"]?->{'c'}[$i]::$d`, "\\App\\Cart::$rates[-1]"],
    tokens: words(`a $a [ ] [0] " ' \\ -> ?-> :: { } \\u{ \\x fffff 777 - 😀`),
    longest: LONG_STRING,
  },
};
