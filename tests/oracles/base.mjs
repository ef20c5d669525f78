// The tables of a base as Quartz's engine fills them. Standard input has the base and each page's properties, as JSON.
import { readFileSync } from "node:fs";
import { evaluateFilter, resolvePropertyValue } from "@quartz-community/bases-page/compiler";

const { base, pages } = JSON.parse(readFileSync(0, "utf8"));
const contexts = Object.entries(pages).map(([name, properties]) => ({
  note: properties,
  file: { name, basename: name, path: `${name}.md`, folder: "", ext: "md", tags: [], links: [], properties },
  formula: {},
}));
const rows = (view) =>
  contexts
    .filter((context) => evaluateFilter(base.filters, context) && evaluateFilter(view.filters, context))
    .map((context) => Object.fromEntries(view.order.map((column) => [column, resolvePropertyValue(column, context) ?? null])));
console.log(JSON.stringify(Object.fromEntries(base.views.map((view) => [view.name, rows(view)]))));
