"""The link check fails when it should. It needs only the standard library."""

import tempfile
import unittest
from pathlib import Path

from links import faults

OTHER = "# Other\n\n## 2. The `scan`, again\n## Limits\n## Limits\n```sh\n# comment\n```\n"


def check(text: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "other.md").write_text(OTHER)
        page = Path(folder, "page.md")
        page.write_text(f"# Page\n```\n[code](gone.md)\n```\n{text}\n")
        return "\n".join(faults(page))


class Links(unittest.TestCase):
    def test_links_that_resolve_pass(self) -> None:
        for text in [
            "[a](other.md), [b](#page), [c](other.md#2-the-scan-again), [d](other.md#limits-1)",
            "[a](https://example.com/gone.md#gone) and `[code](gone.md)`",
        ]:
            with self.subTest(text):
                assert check(text) == ""

    def test_a_broken_link_is_named_with_its_line(self) -> None:
        for link, missing in [
            ("gone.md", "file"),
            ("#other", "heading"),
            ("other.md#limits-2", "heading"),
            ("other.md#comment", "heading"),
        ]:
            with self.subTest(link):
                fault = f"page.md:5: {link} leads to no {missing}"
                assert fault in check(f"[good](other.md), [`bad`]({link})")
