"""The Markdown that a checked text is read as."""

from markdown_it import MarkdownIt

# HTML stays text. So do a link's definitions, which look like footnotes and would vanish.
MARKDOWN = MarkdownIt("js-default", {"html": False}).disable("reference")
