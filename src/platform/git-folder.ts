import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { statOf } from "./files";
import { ancestors } from "./paths";

/** Where git keeps the index and HEAD of the repository or linked worktree that holds a folder. Git is not run. */
export function gitFolderOf(folder: string): string | undefined {
  const git = ancestors(folder)
    .map((each) => join(each, ".git"))
    .find(statOf);
  const elsewhere = git && statOf(git)?.isFile() && readFileSync(git, "utf8").match(/^gitdir: (.+)/)?.[1];
  return elsewhere ? resolve(dirname(git), elsewhere) : git;
}

export function branchOf(folder: string): string | undefined {
  const git = gitFolderOf(folder);
  const head = git && join(git, "HEAD");
  const branch = head && statOf(head)?.isFile() && readFileSync(head, "utf8").match(/^ref: refs\/heads\/(.+)/)?.[1];
  // A repository that keeps its references in a table has this stand-in.
  return branch && branch !== ".invalid" ? branch : undefined;
}
