"""The structure of a note: its frontmatter, blocks and links, and how to change or quote them safely."""
