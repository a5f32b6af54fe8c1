import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import { request } from "node:http";
import type { Socket } from "node:net";
import { UNIX } from "./endpoint.ts";
import { encodeFrame, FrameDecoder, OPCODE } from "./frames.ts";

export interface TextSocket {
  send(text: string): void;
  close(): void;
}

interface SocketHandlers {
  onText(text: string): void;
  onClose(error: Error | undefined): void;
}

const HANDSHAKE_TIMEOUT_MS = 5000;

function addressOf(endpoint: string) {
  // Codex's path is a link to the socket, and may be longer than a socket's own path can be.
  if (endpoint.startsWith(UNIX)) return { socketPath: realpathSync(endpoint.slice(UNIX.length)) };
  const { hostname, port } = new URL(endpoint);
  return { host: hostname.replace(/^\[|\]$/g, ""), port };
}

export function openWebSocket(endpoint: string, handlers: SocketHandlers): Promise<TextSocket> {
  return new Promise((resolve, reject) => {
    const headers = {
      Connection: "Upgrade",
      Upgrade: "websocket",
      "Sec-WebSocket-Version": "13",
      "Sec-WebSocket-Key": randomBytes(16).toString("base64"),
    };
    const handshake = request({ ...addressOf(endpoint), headers, agent: false, timeout: HANDSHAKE_TIMEOUT_MS });
    handshake.on("error", reject);
    handshake.on("timeout", () => handshake.destroy(new Error("it did not answer")));
    handshake.on("response", ({ statusCode }) => {
      reject(new Error(`it answered HTTP ${statusCode} and not as a WebSocket`));
      handshake.destroy();
    });
    handshake.on("upgrade", (_, socket, head) => resolve(attach(socket, head, handlers)));
    handshake.end();
  });
}

function attach(socket: Socket, head: Buffer, handlers: SocketHandlers): TextSocket {
  const decoder = new FrameDecoder();
  let failure: Error | undefined;
  socket.setTimeout(0).setNoDelay(true).unshift(head);
  socket.on("error", (error) => (failure = error));
  socket.on("end", () => socket.destroy());
  socket.on("close", () => handlers.onClose(failure));
  socket.on("data", (chunk: Buffer) => {
    try {
      for (const { opcode, payload } of decoder.push(chunk)) {
        if (opcode === OPCODE.text) handlers.onText(payload.toString());
        else if (opcode === OPCODE.ping) socket.write(encodeFrame(OPCODE.pong, payload));
        else if (opcode === OPCODE.close) socket.destroy();
      }
    } catch (error) {
      socket.destroy(error as Error);
    }
  });
  return {
    send: (text) => void socket.write(encodeFrame(OPCODE.text, Buffer.from(text))),
    close: () => void socket.destroy(),
  };
}
