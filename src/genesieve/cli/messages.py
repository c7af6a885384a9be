"""What the command line prints."""

import re
import sys
from typing import TextIO


def say(text: str, stream: TextIO | None = None) -> None:
    """On standard error unless told. A name from a file cannot move the cursor, nor fail to be encoded."""
    stream = stream or sys.stderr
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
