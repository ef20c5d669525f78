// For each page named on the command line, what an Obsidian-style parser takes to be active in it.
import { readFileSync } from "node:fs";
import { parse } from "@quartz-community/remark-obsidian/legacy";

function* walk(node) {
  yield node;
  for (const child of node.children ?? []) yield* walk(child);
}

function active(node) {
  if (node.type === "wikilink") return [node.embedded ? "embed" : "link", node.path];
  if (node.type === "listItem" && typeof node.checked === "boolean") return ["task", ""];
  if (node.type === "code") return ["code", node.lang ?? ""];
  if (node.type === "link" && !/^https?:/.test(node.url)) return ["address", node.url];
  if (["tag", "html", "image", "math", "inlineMath", "comment"].includes(node.type)) return [node.type, node.value ?? node.url ?? ""];
}

const found = process.argv.slice(2).map((path) => [path, [...walk(parse(readFileSync(path, "utf8")))].map(active).filter(Boolean)]);
console.log(JSON.stringify(Object.fromEntries(found)));
