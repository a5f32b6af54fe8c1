// What the user and Codex do, as shell code. Each line of each file is a unique word that starts with its writer's letter.
import type { Random } from "../random.ts";

export const USER_BRANCHES = ["main", "feature", "release"];
/** Every commit of the user's has a subject that starts with this. */
export const USER_SUBJECT = "user";
const SHARED_FILES = ["one", "two", "three"];

/** `main` has three commits, `feature` one more, and `release` one less. `origin` is what a colleague pushes to. */
export const FIRST_COMMITS = `git init -q --template= -b main
  for file in ${SHARED_FILES.join(" ")}; do seq -f "u-$file-%g" 8 >$file; done; git add .; git commit -qm "user first"
  echo u-old >>one; git commit -qam "user old"; git branch release
  echo u-bug >>two; git commit -qam "user bug"; git update-ref refs/colleague/main main
  git switch -qc feature; echo u-feature >feature.txt; git add .; git commit -qm "user feature"; git switch -q main`;

/** Adds the word to a shared file, most often where others add theirs too, or as a file of its own. */
export function addLine(random: Random, word: string): string {
  const append = `echo ${word} >>${random.pick(SHARED_FILES.slice(0, 2))}`;
  return random.pick([append, append, `sed -i '1i ${word}' ${random.pick(SHARED_FILES)}`, `echo ${word} >${word}.txt`]);
}

export function removeLines(words: Iterable<string>): string {
  const script = [...words].map((word) => `/^${word}$/d`).join(";");
  return script === "" ? ":" : `sed -i '${script}' ${SHARED_FILES.join(" ")}`;
}

/** Codex keeps the base's side of each conflict, and its own words from the other. */
export function resolveConflicts(own: Iterable<string>): string {
  const keep = `/^<<<<<<< /{ours=1;next} /^=======$/{ours=0;next} /^>>>>>>> |^\\(/{next}
    (!ours || index(own, " " $0 " ")) && !seen[$0]++`;
  return `for file in $(grep -l '^<<<<<<< ' *); do
    awk -v own=" ${[...own].join(" ")} " '${keep}' $file >.resolved; mv .resolved $file; done`;
}

/** One thing that a user does with Git. A move that Git refuses is taken back, as its user would. */
export function userMove(random: Random, word: string, taskBranches: string[]): [name: string, script: string] {
  const edit = addLine(random, word);
  const subject = `-m "${USER_SUBJECT} ${word}"`;
  const commit = `${edit}; git add -A; git commit -q ${subject}`;
  const other = random.pick(USER_BRANCHES);
  const any = random.pick([other, ...taskBranches]);
  const moves: Record<string, string> = {
    commit,
    amend: `${edit}; git add -A; git commit -q --amend ${subject}`,
    "amend away": `git checkout -q HEAD^ -- . && ${edit} && git add -A && git commit -q --amend ${subject}`,
    reset: `git reset -q ${random.pick(["--hard", "--hard", "--soft"])} HEAD^`,
    switch: `git switch -q ${other}`,
    "switch back": "git switch -q main",
    "try a change": `git switch -q ${random.pick(["", "--detach"])} ${any}`,
    merge: `git merge -q ${random.pick(["--ff", "--no-ff"])} ${subject} ${any} || git merge --abort`,
    squash: `git merge -q --squash ${any} && git commit -q ${subject} || git reset -q --merge`,
    rebase: `git rebase -q ${other} || git rebase --abort`,
    stash: `${edit}; git stash -q -u`,
    "stash pop": "git stash pop -q || git reset -q --hard",
    edit,
    bisect: "git bisect reset; git bisect start HEAD $(git rev-list --max-parents=0 HEAD)",
    gc: "git reflog expire --expire=now --all; git gc -q --prune=now",
    pull: `git worktree add -q --detach ../colleague refs/colleague/main
      (cd ../colleague; ${commit}; git update-ref refs/colleague/main HEAD); git worktree remove ../colleague
      git pull -q ${random.pick(["--rebase", "--no-rebase"])} . refs/colleague/main || git rebase --abort || git merge --abort`,
  };
  const name = random.pick([...Object.keys(moves), "commit", "amend", "reset", "switch"]);
  // The oracle cannot tell who meant what on a task's branch that the user rewrites, so there they only look.
  const isLooking = ["switch", "switch back", "try a change", "gc"].includes(name);
  const leave = "! grep -q codex-loop/ .git/HEAD || git switch -q main || exit 0";
  return [name, isLooking ? moves[name]! : `${leave}\n${moves[name]}`];
}
