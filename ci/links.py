"""Fails if a relative link in a Markdown file leads to no file, or to no heading of that file."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

FENCED = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
CODE = re.compile(r"`[^`\n]*`")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)")
HEADING = re.compile(r"^#+ +(.*\S)", re.MULTILINE)


def prose(page: Path) -> str:
    """The page with its code blocks emptied, so that line numbers hold."""
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives the headings. It numbers a repeated one."""
    titles = (LINK.sub("", title).lower() for title in HEADING.findall(prose(page)))
    slugs = Counter(re.sub(r"[^\w\- ]", "", title).replace(" ", "-") for title in titles)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def faults(page: Path) -> Iterator[str]:
    for number, line in enumerate(prose(page).splitlines(), 1):
        for link in LINK.findall(CODE.sub("", line)):
            url = urlsplit(link)
            if url.scheme or url.netloc:
                continue
            target = page.parent / unquote(url.path) if url.path else page
            anchor = unquote(url.fragment)
            if not target.exists():
                yield f"{page}:{number}: {link} leads to no file"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield f"{page}:{number}: {link} leads to no heading"


def main(paths: list[str]) -> int:
    if not paths:
        sys.exit("usage: links.py MARKDOWN_FILE...")
    found = [fault for path in paths for fault in faults(Path(path))]
    print("\n".join(found) or f"the relative links of {len(paths)} Markdown files resolve")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
