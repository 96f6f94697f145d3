import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { APIS, serverSent } from "./wire.js";

/**
 * A scripted model on loopback. Each request that offers tools gets `next(request)`, which is one of
 * `{ text }`, `{ tool, input }`, `{ text, cut: true }` (the stream ends early) or `{ status, error, headers? }`.
 * Requests with no tools are a CLI's own errands, such as titles, and get a stock answer.
 */
export async function startModelServer(next) {
  const requests = [];
  let served = 0;

  async function serve(incoming, response) {
    const raw = await text(incoming);
    const { pathname } = new URL(incoming.url, "http://127.0.0.1");
    const api = incoming.method === "POST" && APIS.find(({ path }) => path.test(pathname));
    if (!api) return response.writeHead(404).end();

    const body = JSON.parse(raw);
    const request = {
      body,
      model: body.model ?? /models\/([^:]+)/.exec(pathname)[1],
      text: stringsOf(body).join("\n"),
    };
    const isTurn = body.tools?.length > 0 || pathname.endsWith("/responses");
    if (isTurn) requests.push(request);
    const turn = isTurn ? next(request) : { text: "Scripted." };

    if (turn.status) {
      response.writeHead(turn.status, { "content-type": "application/json", ...turn.headers });
      return response.end(JSON.stringify({ type: "error", error: turn.error }));
    }
    const frames = api.frames(turn, `scripted_${++served}`, request.model).map(serverSent);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(turn.cut ? frames.slice(0, -1).join("") : frames.join("") + (api.trailer ?? ""));
  }

  // A CLI that is stopped in mid-request makes reading its body fail.
  const server = createServer((incoming, response) => serve(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function stringsOf(value) {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsOf) : [];
}
