import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { redact } from "../../src/base/redact.ts";

const SEEDED = { seed: 5, numRuns: 300 };

/** `#` stands for the secret part. */
const CREDENTIALS = [
  "https://api.telegram.org/bot123456789:#/sendMessage",
  "sk-proj-#",
  "sk_live_#",
  "ghp_#",
  "github_pat_#",
  "npm_#",
  "xoxb-#",
  "eyJhbGciOiJI.#.signature",
  "Authorization: Bearer #",
  "authorization: token #",
  "Basic #",
  "postgres://admin:p@#@db.example/app",
  "https://hooks.slack.com/services/T1/B2/#",
  "OPENAI_API_KEY=#",
  "?access_token=#&page=2",
  '{"client_secret":"two words #"}',
  String.raw`{\"password\": \"#\"}`,
  "PASSWORD='a b #'",
  "aws_secret_access_key = #",
  "password: #",
  "token: #",
  "--api-key #",
  "-----BEGIN RSA PRIVATE KEY-----\n#\n-----END RSA PRIVATE KEY-----",
  "-----BEGIN PGP PRIVATE KEY BLOCK-----\n#",
];

const ORDINARY = [
  "unexpected status 401 Unauthorized: Missing bearer or basic authentication in header, url: https://example.com/v1",
  "Basic authentication is not supported. Bearer authentication failed.",
  "SyntaxError: Unexpected token: identifier",
  "password: must be at least 8 characters",
  "Your refresh token was already used. Pass --token to log in, or --password --verbose",
  'duplicate key violates unique constraint "pk_users_organization_id"',
  "npm_config_user_agent_string is unset; see task-runner-configuration-guide and sk-learn-integration-tests",
  "input_tokens=1200 max_tokens: 4096",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, thread 01a2d52d-fb16-77b0-b25e-5e62f5adede2",
  "fetch http://localhost:8080/users/@me failed at 2030-01-01T10:00:00Z; git@github.com:acme/app.git",
];

describe("the redactor", () => {
  it("masks each shape of credential, whatever stands around it", () => {
    const secret = fc.stringMatching(/^[A-Za-z\d]{34,44}$/).map((tail) => `a7${tail}`);
    fc.assert(
      fc.property(fc.constantFrom(...CREDENTIALS), secret, fc.string(), fc.string(), (shape, value, before, after) => {
        const masked = redact(`${before} ${shape.replace("#", value)} ${after}`);
        assert.ok(!masked.includes(value.slice(-12)), masked);
      }),
      { ...SEEDED, numRuns: 1000 },
    );
  });

  it("keeps the name and the place of what it masks, also when it is applied twice", () => {
    const masked = "push to https://bot:[redacted]@example.com/a failed with TOKEN=[redacted] set";
    assert.equal(redact("push to https://bot:hunter2@example.com/a failed with TOKEN=abcdef set"), masked);
    assert.equal(redact(masked), masked);
  });

  it("masks known secrets of any shape, also one inside another", () => {
    assert.equal(redact("x a.b* a.b*(longer) y", ["", "a.b*", "a.b*(longer)"]), "x [redacted] [redacted] y");
  });

  it("leaves ordinary error text as it is", () => {
    for (const text of ORDINARY) assert.equal(redact(text), text);
    const word = fc.constantFrom(
      ...ORDINARY.join(" ")
        .split(" ")
        .filter((part) => /^[A-Za-z]+$/.test(part)),
    );
    fc.assert(
      fc.property(fc.array(word), (words) => redact(words.join(" ")) === words.join(" ")),
      SEEDED,
    );
  });

  it("gets through long runs of near misses, where quadratic time would not", () => {
    const pieces = ["eyJ-", "sk-", "1", "://", "a:", "Basic ", 'token="', "token: ", "--", "-----BEGIN ", "\\", "a"];
    const finishes = (parts: string[]) => {
      const text = "".padEnd(400_000, parts.join(""));
      // Only a script's own timeout can end a regular expression that is stuck.
      runInNewContext("redact(text)", { redact, text }, { timeout: 5000 });
    };
    fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { minLength: 2, maxLength: 3 }), finishes), {
      ...SEEDED,
      numRuns: pieces.length + 6,
      examples: pieces.map((piece): [string[]] => [[piece]]),
    });
  });
});
