"""Messages are plain text with `quoted code`."""

import html
import re


def marked_up(message: str) -> str:
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", html.escape(message))
