// The codes and messages are the real binary's, but for the rows in which they disagree.
import assert from "node:assert/strict";
import { it } from "node:test";
import { classifyFailure } from "../../src/codex/failures.ts";

const http = (status: number | null) => ({ http_connection_failed: { http_status_code: status } });

const ROWS: Record<string, [errorInfo: unknown, message: string, cause: string][]> = {
  "a failure's code decides, whatever its words": [
    ["flex_unavailable", "reworded", "transient"],
    ["serverOverloaded", "reworded", "transient"],
    ["usage_limit_exceeded", "reworded", "limit"],
    ["projectSpendLimitExceeded", "reworded", "limit"],
    ["unauthorized", "reworded", "login"],
    ["model_not_found", "The model overloaded-v2 does not exist. Log in again.", "failed"],
    ["rate_limit_exceeded", "rate limit exceeded: usage limit reached for this minute", "transient"],
  ],
  "an HTTP status in the code decides": [
    [http(503), "reworded", "transient"],
    [http(408), "reworded", "transient"],
    [http(null), "reworded", "transient"],
    [http(401), "reworded", "login"],
    [http(403), "unexpected status 403 Forbidden: out of credits for the gateway's tools", "failed"],
    [{ responseTooManyFailedAttempts: { httpStatusCode: 429 } }, "reworded", "transient"],
  ],
  "the words decide where the code says nothing": [
    ["other", "workspace routing discovery failed", "transient"],
    ["other", "workspace routing discovery timed out", "transient"],
    ["other", "workspace routing discovery unauthorized (401)", "login"],
    ["other", "Failed to refresh token: 503 Service Unavailable", "transient"],
    ["a_new_code", "stream disconnected before completion: m", "transient"],
    [undefined, "Flex capacity unavailable.", "transient"],
    [null, "Invalid schema", "failed"],
  ],
  "the words tell a race to refresh from a dead login": [
    [
      "unauthorized",
      "Your access token could not be refreshed because your refresh token was already used.",
      "login-race",
    ],
  ],
};

for (const [claim, rows] of Object.entries(ROWS))
  it(claim, () => {
    for (const [errorInfo, message, cause] of rows)
      assert.equal(
        classifyFailure(message, 0, undefined, errorInfo).cause,
        cause,
        JSON.stringify([errorInfo, message]),
      );
  });
