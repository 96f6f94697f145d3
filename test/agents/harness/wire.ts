// What each vendor's API streams for one turn: `{ text }`, or `{ tool, input }` where a string input is free-form.
// The last frame is the one that ends the turn. Every turn reports the same usage.
export const TOKENS = { input: 1000, output: 50 };

function responses(turn, id) {
  const call = { call_id: id, name: turn.tool };
  let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: turn.text }] };
  if (typeof turn.input === "string") item = { type: "custom_tool_call", ...call, input: turn.input };
  else if (turn.tool) item = { type: "function_call", ...call, arguments: JSON.stringify(turn.input) };
  const usage = {
    input_tokens: TOKENS.input,
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", output_index: 0, item: { id, ...item } },
    { type: "response.completed", response: { id, usage } },
  ];
}

function chat(turn, id, model) {
  const call = { index: 0, id, type: "function", function: { name: turn.tool, arguments: JSON.stringify(turn.input) } };
  const delta = { role: "assistant", ...(turn.tool ? { tool_calls: [call] } : { content: turn.text }) };
  const usage = {
    prompt_tokens: TOKENS.input,
    completion_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  return [
    { choices: [{ index: 0, delta, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason: turn.tool ? "tool_calls" : "stop" }], usage },
  ].map((frame) => ({ id, model, object: "chat.completion.chunk", created: 0, ...frame }));
}

function messages(turn, id, model) {
  const [content_block, delta] = turn.tool
    ? [
        { type: "tool_use", id, name: turn.tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(turn.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: turn.text },
      ];
  const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };
  return [
    { type: "message_start", message: { id, model, type: "message", role: "assistant", content: [], usage } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: turn.tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function generateContent(turn) {
  const part = turn.tool ? { functionCall: { name: turn.tool, args: turn.input } } : { text: turn.text };
  const usageMetadata = {
    promptTokenCount: TOKENS.input,
    candidatesTokenCount: TOKENS.output,
    totalTokenCount: TOKENS.input + TOKENS.output,
  };
  return [
    { candidates: [{ content: { role: "model", parts: [part] } }] },
    { candidates: [{ content: { role: "model", parts: [{ text: "" }] }, finishReason: "STOP" }], usageMetadata },
  ];
}

export const APIS = [
  { path: /\/responses$/, frames: responses },
  { path: /\/chat\/completions$/, frames: chat, trailer: "data: [DONE]\n\n" },
  { path: /\/messages$/, frames: messages },
  { path: /:streamGenerateContent$/, frames: generateContent },
];

export const serverSent = (frame) => `${frame.type ? `event: ${frame.type}\n` : ""}data: ${JSON.stringify(frame)}\n\n`;
