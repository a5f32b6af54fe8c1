// Ended tasks, spread over 256 append-only files by a hash of the id, so that finding one reads little.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { dig, tryParseJson } from "../base/shape.ts";
import { appendDurably, readTextIfPresent } from "../system/files.ts";
import { isItem, isTask, type Task } from "../task/task.ts";
import { FORMAT, LAYOUT } from "./root.ts";
import { taskFromVersion2 } from "./version2.ts";
import { archivedFromVersion3 } from "./version3.ts";

/** Each line is the lower-case id, a tab and `{format, task}`, or in earlier formats the task alone. A task that was reopened has several. */
type Shard = Map<string, string[]>;

export function archiveKey(task: Task): string {
  return `${isItem(task) ? "item" : "task"}.${task.status.phase}`;
}

function shardName(key: string): string {
  let hash = 0;
  for (let index = 0; index < key.length; index++) hash = (Math.imul(hash, 31) + key.charCodeAt(index)) | 0;
  return `${((Math.imul(hash, 0x9e3779b1) >>> 24) + 0x100).toString(16).slice(1)}.log`;
}

function newest(versions: string[] | undefined): Task | undefined {
  return versions
    ?.map(tryParseJson)
    .map((line) =>
      dig(line, "format") === FORMAT ? dig(line, "task") : archivedFromVersion3(taskFromVersion2(line) ?? line),
    )
    .findLast(isTask);
}

export class Archive {
  readonly #directory: string;
  readonly #shards = new Map<string, Shard>();
  #exists: boolean | undefined;

  constructor(root: string) {
    this.#directory = join(root, LAYOUT.ended);
  }

  has(id: string): boolean {
    // An ingest asks about thousands of ids, often before anything has ended.
    if (!(this.#exists ??= existsSync(this.#directory))) return false;
    const key = id.toLowerCase();
    return this.#shard(shardName(key)).has(key);
  }

  find(id: string): Task | undefined {
    const key = id.toLowerCase();
    return newest(this.#shard(shardName(key)).get(key));
  }

  all(): Task[] {
    return this.#everyShard().flatMap((shard) => [...shard.values()].flatMap((versions) => newest(versions) ?? []));
  }

  /** Ids in lower case. */
  keysStartingWith(prefix: string): string[] {
    return this.#everyShard().flatMap((shard) => [...shard.keys()].filter((key) => key.startsWith(prefix)));
  }

  append(tasks: readonly Task[]): void {
    appendDurably(
      tasks.map((task) => {
        const key = task.id.toLowerCase();
        return [`${this.#directory}/${shardName(key)}`, `${key}\t${JSON.stringify({ format: FORMAT, task })}`];
      }),
    );
  }

  #everyShard(): Shard[] {
    return (tolerating(["ENOENT"], () => readdirSync(this.#directory)) ?? []).map((name) => this.#shard(name));
  }

  #shard(name: string): Shard {
    const known = this.#shards.get(name);
    if (known) return known;
    const shard: Shard = new Map();
    for (const line of readTextIfPresent(join(this.#directory, name))?.split("\n") ?? []) {
      const tab = line.indexOf("\t");
      const [key, json] = [line.slice(0, tab), line.slice(tab + 1)];
      if (tab > 0 && !shard.get(key)?.push(json)) shard.set(key, [json]);
    }
    this.#shards.set(name, shard);
    return shard;
  }
}
