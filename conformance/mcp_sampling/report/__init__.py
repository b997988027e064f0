"""Views of one result: terminal, JSON, Markdown and HTML; and the baseline that gates it."""
