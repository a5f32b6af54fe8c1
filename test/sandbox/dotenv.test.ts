import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { parseDotenv } from "../../src/sandbox/dotenv-syntax.ts";
import { Scratch } from "../support/scratch.ts";

describe("a dotenv file", () => {
  for (const [written, value] of [
    ["A=1\n  # indented", "1"],
    ["A=1\n   ", "1"],
    ["A=1\r# CR alone\r", "1"],
    ["A=1\r", "1"],
    ["A= ", ""],
    ["A=", ""],
    ["A= # none", ""],
    ["\tA =\t1\t", "1"],
    ["export   A=1", "1"],
    ["A=0\nA=1", "1"],
    ["A=x y # a#b", "x y"],
    ['A=x"y"=z', 'x"y"=z'],
    ['A= "x # y" # z', "x # y"],
    ['A="x\n  # C=3\n \ny"', "x\n  # C=3\n \ny"],
    ['A="x\\ny"', "x\ny"],
    ["A='x\\n$y'", "x\\n$y"],
    ['A=`it\'s "so"`', 'it\'s "so"'],
  ])
    it(`keeps the variable after ${JSON.stringify(written)}`, () => {
      assert.deepEqual(parseDotenv(`${written}\nB=2\n# C=3`), { variables: { A: value, B: "2" }, fault: undefined });
    });

  for (const [written, problem] of [
    ["set -a", /not NAME=value/],
    ["A: 1", /not NAME=value/],
    ["=1", /not NAME=value/],
    ["A='open", /A has no closing quote/],
    ['A="open\nC="3"', /A goes on after its closing quote/],
    ['A="a\\"b"', /A goes on after its closing quote/],
    ["A=pass#word", /A would end at its #/],
    ["A=#fff", /A would end at its #/],
  ] as const)
    it(`is at fault in the line ${JSON.stringify(written)}, and still gives up the secrets after it`, () => {
      const { variables, fault } = parseDotenv(`Z="two\nlines"\n${written}\nB=2`);
      assert.deepEqual([fault?.line, variables.B], [3, "2"]);
      assert.match(fault!.problem, problem);
    });

  it("is refused by its line, which is not shown", async (t) => {
    const scratch = new Scratch(t);
    const file = scratch.write("home/task.env", "A=1\nKEY hunter2-hunter2\n");
    const { stderr } = await scratch.refused(
      1,
      /task\.env:2: This line is not/,
      "add",
      "--prompt=hi",
      "--dotenv",
      file,
    );
    assert.doesNotMatch(stderr, /hunter2/);
  });
});
