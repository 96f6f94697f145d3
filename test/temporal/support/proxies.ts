import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createSecureServer } from "node:http2";
import { basename, dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { git, tempDir } from "../../helpers/repo.js";

async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `127.0.0.1:${server.address().port}`;
}

/** Serves a bare repository over HTTP on loopback, to the user `bot` with this password, and counts the bytes. */
export async function serveGit(remote, password) {
  git(remote, "config", "http.receivepack", "true");
  const served = { bytes: 0, isDown: false };
  const server = createServer(async (request, response) => {
    if (served.isDown) return response.writeHead(503).end();
    if (request.headers.authorization !== `Basic ${btoa(`bot:${password}`)}`) {
      return response.writeHead(401, { "WWW-Authenticate": "Basic" }).end();
    }
    const [path, query = ""] = request.url.split("?");
    const env = {
      ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: dirname(remote), GIT_HTTP_EXPORT_ALL: "1" },
      ...{ PATH_INFO: path, QUERY_STRING: query, REQUEST_METHOD: request.method },
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GIT_PROTOCOL: request.headers["git-protocol"],
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.on("data", (chunk) => (served.bytes += chunk.length)).pipe(backend.stdin.on("error", () => {}));
    const output = Buffer.concat(await backend.stdout.toArray());
    const split = output.indexOf("\r\n\r\n");
    served.bytes += output.length - split;
    const headers = output.toString("latin1", 0, split).split("\r\n");
    response
      .writeHead(200, Object.fromEntries(headers.map((line) => line.split(": "))))
      .end(output.subarray(split + 4));
  });
  const place = `${await listen(server)}/${basename(remote)}`;
  return Object.assign(served, { url: `http://${place}`, urlWithPassword: `http://bot:${password}@${place}` });
}

/** Puts mutual TLS and an API key in front of a Temporal server. One self-signed certificate serves both sides. */
export async function guardTemporal(address, apiKey) {
  const dir = tempDir();
  const [cert, key] = [join(dir, "cert.pem"), join(dir, "key.pem")];
  const made = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-days", "1"];
  const names = ["-subj", "/CN=temporal.invalid", "-addext", "subjectAltName=DNS:temporal.invalid"];
  const leaf = ["-addext", "basicConstraints=critical,CA:FALSE"];
  execFileSync("openssl", [...made, ...names, ...leaf, "-out", cert, "-keyout", key], { stdio: "pipe" });
  const pem = readFileSync(cert);
  const server = createSecureServer({ cert: pem, key: readFileSync(key), ca: pem, requestCert: true });
  const upstream = connect(`http://${address}`).on("error", () => {});
  onTestFinished(() => void upstream.destroy());
  server.on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) {
      const refusal = { "content-type": "application/grpc", "grpc-status": "16", "grpc-message": "Unknown key" };
      return stream.respond(refusal, { endStream: true });
    }
    const forwarded = stream.pipe(upstream.request({ ...headers, ":scheme": "http" })).on("error", () => {});
    let trailers = {};
    forwarded.on("trailers", (given) => (trailers = given));
    stream.on("close", () => forwarded.close());
    forwarded.on("response", (reply) => {
      if (stream.destroyed) return;
      if (reply["grpc-status"]) return stream.respond(reply, { endStream: true });
      stream.respond(reply, { waitForTrailers: true });
      forwarded.pipe(stream.on("wantTrailers", () => stream.sendTrailers(trailers)));
    });
  });
  return { address: await listen(server), cert, key, serverName: "temporal.invalid" };
}
