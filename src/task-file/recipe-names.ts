import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { inManual } from "../host/program.ts";

export function recipeNames(): string[] {
  return readdirSync(inManual("recipes")).map((file) => basename(file, ".md"));
}
