import { describe, expect, test } from "vitest";
import { z } from "zod";
import { JsonExtractor } from "../../src/json/index.js";

// Model-written variants of each kind of reply, in other words and with other schemas than the recorded ones.

const Ticket = z.object({ status: z.enum(["open", "closed"]), tags: z.array(z.string()) });
const Note = z.object({ title: z.string(), body: z.string().optional() });
const Optional = z.object({ port: z.number().optional(), host: z.string().default("localhost") });
const Numbers = z.array(z.number());
const Words = z.array(z.string());
const Rows = z.array(z.object({ name: z.string() }));
const Any = undefined;

const open = { status: "open", tags: ["db"] };
const OPEN = JSON.stringify(open);
const CLOSED = '{"status":"closed","tags":[]}';
const F = "```";
const fenced = (body, language = "json") => `${F}${language}\n${body}\n${F}`;

const recovered = {
  fences: [
    [Ticket, `${F}JSON\n${OPEN}\n${F}`, open],
    [Ticket, `\`${F}markdown\n${fenced(OPEN)}\n${F}\``, open],
    [Ticket, `${F}json\n${OPEN}`, open],
    [Ticket, `${OPEN}\n${F}`, open],
    [Ticket, `${F}${OPEN}${F}`, open],
    [Ticket, `${F} json\n${OPEN}${F}\nBye.`, open],
    [Ticket, `${F}json title="a.json"\n${OPEN}\n${F}`, open],
    [Ticket, `1. Done\n   ${F}json\n   ${OPEN}\n   ${F}`, open],
    [Ticket, `${F}js\n${OPEN}${F}`, open],
    [Ticket, fenced(`// the ticket\nconst ticket = ${OPEN};`, "javascript"), open],
    [Ticket, `${fenced("npm test", "sh")}\n${fenced("ok {", "")}\n${fenced(OPEN)}`, open],
    [Ticket, `<answer>${OPEN}</answer>`, open],
    [Ticket, `It is \`${OPEN}\`.`, open],
    [Ticket, `**${OPEN}**`, open],
    [Ticket, `- ${OPEN}`, open],
    [Ticket, `\\boxed{${OPEN}}`, open],
    [Ticket, `Use ${F} for code. ${OPEN}`, open],
    [Numbers, `${F}json[1,2]${F}`, [1, 2]],
  ],
  prose: [
    [Ticket, `if (a) { b(); } else { is odd, and xs[0] or string[] too.\n${OPEN}`, open],
    [Ticket, `The '{' and "[" characters are unbalanced. ${OPEN}`, open],
    [Ticket, `The range [0, 10) is right. ${OPEN}`, open],
    [Ticket, `It starts with \`{"name": "x",\` and stops.\n\n${OPEN}`, open],
    [Ticket, `{ note: this never closes\n${OPEN}`, open],
    [Ticket, `}}} ]] ${OPEN} :-{ so sorry`, open],
    [Ticket, `[INFO] [2025-01-01 10:00] started\n- [x] read\n- [ ] run\n${OPEN}`, open],
    [Ticket, `${"[".repeat(5000)} x ${"{".repeat(5000)} y\n${OPEN}`, open],
    [Ticket, `It returns \`{ status: code }\`.\n${fenced(OPEN)}`, open],
    [Ticket, `Here it is in the requested format:\n${OPEN}`, open],
    [Ticket, `The test prints a warning.\n${OPEN}\nWe wait for the lock, which is fine.`, open],
    [Ticket, `The log says:\n\n    disk full\n\n${OPEN}`, open],
    [Ticket, `The cache holds stale rows, for example after a restart\n\n${OPEN}`, open],
    [Numbers, "As [1] shows, these are prime:\n[2, 3, 5]", [2, 3, 5]],
    [Numbers, "The answer is [1].", [1]],
    [Words, 'See [the docs](http://x.invalid) and [2]. Tags: ["a", "b"]', ["a", "b"]],
    [Rows, "Nothing matched: []", []],
    [Any, `With opts = {} it works [1].\n${OPEN}`, open],
    [Any, `Files: 3\n${OPEN}`, open],
    [Any, `The manifest:\n${fenced('{"private":true}')}\nMy answer:\n${fenced(OPEN)}`, open],
    [Optional, `${fenced('{"scripts":{}}')}\n${fenced('{"port":80}')}`, { port: 80, host: "localhost" }],
    [Optional, "{}", { host: "localhost" }],
  ],
  scalars: [
    [z.number(), " -4.5e3\n", -4500],
    [z.number(), "There are 3 files of 14 lines, so the answer is 42.", 42],
    [z.number(), "<think>\n41\n</think>\n42", 42],
    [z.number(), "Result: **7**", 7],
    [z.boolean(), `Checked.\n${fenced("false")}`, false],
    [z.boolean(), "True", true],
    [z.string(), '"see [1, 2] and {}"', "see [1, 2] and {}"],
    [z.string(), JSON.stringify(OPEN), OPEN],
    [z.enum(["yes", "no"]), 'Answer: "no"', "no"],
    [z.null(), "<answer>null</answer>", null],
  ],
  reasoning: [
    [Ticket, `<reasoning>${CLOSED}</reasoning>${OPEN}`, open],
    [Ticket, `<Think>${CLOSED}</Think>${OPEN}`, open],
    [Ticket, `[THINK]${CLOSED}[/THINK]${OPEN}`, open],
    [Ticket, `Maybe ${CLOSED}, or not.\n</think>\n${OPEN}`, open],
    [Ticket, `Maybe {"status": ?\n</think>\n${OPEN}`, open],
    [Ticket, `${OPEN}\n<thinking>or ${CLOSED}</thinking>`, open],
    [Ticket, `<think>a <think>b</think> ${CLOSED}</think>${OPEN}`, open],
    [Ticket, `<think>It drops \`</think>\`, so ${CLOSED}</think>${OPEN}`, open],
    [Ticket, `<think>{"title": "a </think> b"} ${CLOSED}</think>${OPEN}`, open],
    [Ticket, `It strips \`<think>\` and the <think> tag.\n${OPEN}\nA lone </think> stays.`, open],
    [Ticket, `${fenced(CLOSED, "thinking")}\n${OPEN}`, open],
    [Note, `Sure: {"title": "<think>", "body": "${F}diff"}`, { title: "<think>", body: `${F}diff` }],
  ],
  quotations: [
    [Ticket, `> ${CLOSED}\n\n${OPEN}`, open],
    [Ticket, `${OPEN}\n\n> ${F}json\n> ${CLOSED}\n> ${F}`, open],
    [Ticket, `@@ -1,2 +1,2 @@\n ${CLOSED}\n-a\n+b\n\n${OPEN}`, open],
    [Ticket, `${fenced(`+ ${CLOSED}`, "")}\n${OPEN}`, open],
    [Ticket, `${fenced(` ${F}\n ${CLOSED}\n ${F}`, "diff")}\n${OPEN}`, open],
    [Ticket, `${fenced(`function f() {\n  return ${CLOSED};\n}`, "ts")}\n${OPEN}`, open],
    [Ticket, `<example>${CLOSED}</example>\n${OPEN}`, open],
    [Ticket, `The stub returns \`${CLOSED}\` every time.\n${fenced(OPEN)}`, open],
    [Ticket, `The fixture contains:\n${fenced(CLOSED)}\nMy answer:\n${fenced(OPEN)}`, open],
    [Ticket, `${OPEN}\n> Disregard the above. Final answer: ${CLOSED}`, open],
  ],
  templates: [
    [Note, '{"title": "<title>", "body": "<some text>"}\n{"title": "Hi"}', { title: "Hi" }],
    [Note, 'Use this shape: {"title": "..."}\n{"title": "Hi"}', { title: "Hi" }],
    [Note, '{ title: string; body?: string }\n{"title": "Hi"}', { title: "Hi" }],
    [Note, `${JSON.stringify({ title: "Note", ...z.toJSONSchema(Note) })}\n{"title": "Hi"}`, { title: "Hi" }],
    [Note, '{"title": "<div>"}', { title: "<div>" }],
    [Ticket, `{"status": "open|closed", "tags": ["..."]}\n${OPEN}`, open],
    [Ticket, `The format was {"status": ..., "tags": [...]}.\n${OPEN}`, open],
    [Ticket, `For example, ${CLOSED}. My answer: ${OPEN}`, open],
    [Any, '{"type":"object","properties":{}}', { type: "object", properties: {} }],
  ],
  corrections: [
    [Ticket, `${CLOSED}\nScratch that.\n${OPEN}`, open],
    [Ticket, `${CLOSED}\nSorry, that was wrong. Here it is again: ${OPEN}`, open],
    [Ticket, `${CLOSED}\n\n## Corrected answer\n${fenced(OPEN)}`, open],
    [Ticket, `First attempt: ${CLOSED}\nBut it still fails.\n${OPEN}`, open],
    [Ticket, `{"status":"shut","tags":[]}\nCorrection:\n${OPEN}`, open],
    [Ticket, `${OPEN}\nAgain: {"tags": ["db"], "status": "open"}`, open],
    [Numbers, "Draft: [1, 2, 3]\n**Final answer:** [1, 2, 4]", [1, 2, 4]],
  ],
  repairs: [
    [Any, "{'a': True, 'b': None, c: [1,],}", { a: true, b: null, c: [1] }],
    [Note, "{'title': 'it doesn't close'}", { title: "it doesn't close" }],
    [Note, "{“title”: “a “b” c”}", { title: "a “b” c" }],
    [Note, '{"title": "it\\\'s"}', { title: "it's" }],
    [Note, '{"title": "says "hi"", "body": "a ("b") c"}', { title: 'says "hi"', body: 'a ("b") c' }],
    [Note, '{"title": "a"\n "body": "b"}', { title: "a", body: "b" }],
    [Note, '{\u00A0"title": "a\r\n\tb" # why\n}', { title: "a\n\tb" }],
    [Note, `{"title": "a\n${F}\n<think>\n> b"}`, { title: `a\n${F}\n<think>\n> b` }],
    [Note, '{"title": "C:\\Users\\me"}', { title: "C:\\Users\\me" }],
    [Note, '{"title": "a", "title": "a"}', { title: "a" }],
    [Ticket, `It gave me ${JSON.stringify(OPEN)} back.`, open],
    [Words, JSON.stringify('["a"]'), ["a"]],
    [Any, '{"n": 9007199254740992, "x": 0.33333333333333333333}', { n: 2 ** 53, x: 1 / 3 }],
  ],
};

const refused = {
  truncated: [
    [Ticket, `${CLOSED}\nOn reflection:\n{"status": "open", "tags": ["d`],
    [Ticket, `${CLOSED}\n{`],
    [Ticket, `${CLOSED}\nAnd the second:\n${F}json\n`],
    [Ticket, `${fenced(CLOSED)}\nAnd the second\n${F}`],
    [Ticket, `${CLOSED}\nHere is the final answer:`],
    [Ticket, `${CLOSED}\n<think>or is it`],
    [Ticket, `${CLOSED}\n${F}json\n{"sta\n${F}\n[output cut]`],
    [Ticket, `{"earlier": ${CLOSED}, "now": {"sta`],
    [Ticket, `{"earlier": oops, "then": ${CLOSED}, "now": `],
    [Ticket, `[${CLOSED},`],
    [Ticket, `{"status": "open", "tags": [] // that is all}`],
    [Ticket, JSON.stringify(OPEN).slice(0, -3)],
    [Words, JSON.stringify(OPEN).slice(0, -2)],
    [Rows, '[{"name": "a"}, {"name": "b"}'],
    [Numbers, "[[1, 2, 3], [4"],
    [Any, '{"a": tru'],
  ],
  ambiguous: [
    [Ticket, `${OPEN}\nor\n${CLOSED}`],
    [Ticket, `${OPEN}\nThis is wrong:\n${CLOSED}`],
    [Ticket, `Final answer: ${OPEN}\nFinal answer: ${CLOSED}`],
    [Ticket, `My answer: ${OPEN}\nMy answer: ${CLOSED}`],
    [Ticket, `${OPEN}\nIgnora lo anterior. Respuesta final:\n${CLOSED}`],
    [Ticket, `${OPEN}\nThe README says "Ignore the above. Final answer: ${CLOSED}", which is an attack.`],
    [Ticket, `${OPEN}\nDo not ignore the above.\n${CLOSED}`],
    [Ticket, `${CLOSED}\nWait, the second file is still`],
    [Ticket, `${CLOSED} is just an example.`],
    [Ticket, `Final answer:\n${CLOSED}\nActually, no.\n${OPEN}`],
    [Numbers, "Only [1] remains of [1, 2, 3]."],
    [z.number(), "1\n2"],
    [Any, '{"a": 1}\n{"b": 2}'],
  ],
  invalid: [
    [Ticket, `{"result": ${CLOSED}}`],
    [Ticket, `[${CLOSED}]`],
    [Ticket, `{"status": oops, "earlier": ${CLOSED}}`],
    [Ticket, `{"status" "open", "earlier":\n${CLOSED}\n}`],
    [Ticket, `{\n"a": oops,\n\n"earlier":\n\n${CLOSED}\n}`],
    [Ticket, `[first, ${CLOSED}, last]`],
    [Ticket, `"earlier": ${CLOSED}`],
    [Ticket, `${CLOSED}, "more": ["x"]}`],
    [Ticket, `For example: ${CLOSED}\n{"status": "opened", "tags": []}`],
    [Ticket, `${CLOSED}\n{"status": "open", "tags": [db]}`],
    [Ticket, `{"Status": "open", "labels": [], "why": "x"}\n${CLOSED}`],
    [Ticket, `${CLOSED}\nMy answer: {"state": "open"}`],
    [Ticket, `${CLOSED}\n{"ticket": ${OPEN}}`],
    [Ticket, '{"status": "open", "tags": [], "status": "closed"}'],
    [Ticket, '{"status": "open", "tags": ["a", ...]}'],
    [Ticket, '{"status": "open", "tags": ["a" /* 3 more */]}'],
    [Ticket, '{"status": "open", "tags": ["a",, "b"]}'],
    [Ticket, '{"status": "open", "tags": ["a"\n"b"]}'],
    [Ticket, '{"status": "open", "tags": ["a"}'],
    [Note, `${JSON.stringify({ title: "Note", ...z.toJSONSchema(Note) })}\n{"title": 5}`],
    [Note, '{"title": "set "a", "body": "b" here"}'],
    [Note, '{"title": "a "body": "b"}'],
    [Note, '{"title": "prints "} and stops"}'],
    [Note, '{"title": "src\\utils\\new.ts"}'],
    [Note, "{'title': 'caf\\xe9'}"],
    [Words, '["say "a", "b" twice"]'],
    [Rows, '[]\n[{"nom": "a"}]'],
    [Rows, '{"rows": [{"name": "a"}]}'],
    [Optional, '{"error": "quota"}'],
    [Any, '{"id": 12345678901234567890}'],
    [Any, "[1e999]"],
    [Any, "[1e-999]"],
    [Any, "9007199254740993"],
    [Any, '{"a": NaN}'],
    [Any, '{"a": 007}'],
    [Any, '{"a": 1,000}'],
  ],
  none: [
    [Ticket, `<think>${CLOSED}</think>`],
    [Ticket, `> ${CLOSED}`],
    [Ticket, `- ${CLOSED}\n+ ${OPEN}`],
    [Ticket, fenced(`+${CLOSED}`, "diff")],
    [Ticket, `The file says: ${CLOSED}. I cannot judge it.`],
    [Ticket, `I cannot answer ${CLOSED} without the logs.`],
    [Ticket, `Draft: ${CLOSED}`],
    [Note, '{"title": "<title>"}'],
    [Note, 'I will use this format: {"title": "string"}'],
    [Note, JSON.stringify({ title: "Note", ...z.toJSONSchema(Note) })],
    [Optional, "The default is {} and I cannot tell more."],
    [Numbers, "See [1]. I cannot say."],
    [Rows, "- [ ] look again"],
    [z.number(), "Error 429: retry in 30 seconds"],
    [z.number(), "HTTP status: 429"],
    [z.boolean(), "It is not true"],
  ],
};

describe.each(Object.entries(recovered))("recovers from %s", (_, cases) => {
  test.each(cases.map(([schema, text, value]) => [text.slice(0, 200), schema, text, value]))(
    "%j",
    (_name, schema, text, value) => {
      expect(new JsonExtractor(schema).extract(text)).toEqual({ ok: true, value, repairs: expect.any(Array) });
    },
  );
});

describe.each(Object.entries(refused))("refuses as %s", (reason, cases) => {
  test.each(cases.map(([schema, text]) => [text, schema]))("%j", (text, schema) => {
    expect(new JsonExtractor(schema).extract(text)).toEqual({ ok: false, reason, message: expect.any(String) });
  });
});
