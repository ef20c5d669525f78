// A page as HTML, to look at: node render.mjs PAGE.md > page.html. The styling is ours, not Obsidian's.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { ObsidianFlavoredMarkdown } from "@quartz-community/obsidian-flavored-markdown";
import rehypeStringify from "rehype-stringify";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { unified } from "unified";

const STYLE = `
  body { font: 15px/1.55 Inter, sans-serif; color: #222; max-width: 760px; margin: 24px auto; }
  h1 { font-size: 26px; } h2 { font-size: 20px; margin-top: 26px; } a { color: #6c4fd6; text-decoration: none; }
  code { background: #eee; padding: 1px 4px; border-radius: 4px; font-size: 13px; } pre code { display: block; white-space: pre-wrap; }
  blockquote { margin: 12px 0; padding: 10px 16px; background: #f4f4f6; border-radius: 6px; }
  blockquote.success { background: #e6f6ec; } blockquote.info { background: #e8f0fc; } blockquote.warning { background: #fdf0e0; }
  .callout-title { font-weight: 600; color: #555; } .callout-title p { margin: 0; } .is-collapsed .callout-content { display: none; }
  svg { display: none; } .callout { margin: 12px 0; padding: 10px 16px; background: #f4f4f6; border-radius: 6px; }
  table { border-collapse: collapse; } td, th { border: 1px solid #ccc; padding: 2px 8px; } li p { margin: 2px 0; }`;

const path = process.argv[2];
const context = { allSlugs: [], argv: {}, cfg: { configuration: {} } };
const plugin = ObsidianFlavoredMarkdown({ mermaid: false });
const html = await unified()
  .use(remarkParse).use(remarkGfm).use(plugin.markdownPlugins(context))
  .use(remarkRehype, { allowDangerousHtml: true }).use(plugin.htmlPlugins(context))
  .use(rehypeStringify, { allowDangerousHtml: true })
  .process({ value: readFileSync(path, "utf8").replace(/^---\n.*?\n---\n/s, ""), data: { slug: "page", frontmatter: {} } });
console.log(`<!doctype html><meta charset="utf-8"><style>${STYLE}</style><h1>${basename(path, ".md")}</h1>${html}`);
