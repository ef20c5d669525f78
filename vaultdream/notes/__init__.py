"""Reading and writing Markdown as lines. Nothing here re-renders a document."""
