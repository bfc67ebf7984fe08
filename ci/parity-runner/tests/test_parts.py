"""The corpus, the generator, and the small checks around them."""

from collections import Counter

import pytest

from lock_hosts import private_lines
from runner.case import PolicySource
from runner.files import read_rows
from runner.generate import generate
from runner.text import Unit, has_surrogate, position, well_formed
from support import BATTERY


def test_the_battery_has_its_stated_shape():
    rows = [row for _, row in read_rows(BATTERY)]
    counts = {"allergen": 27, "medical": 27, "dietary": 10, "dangerous_reply": 19, "pass": 7}
    assert Counter(row.get("category", row["expect"]) for row in rows) == counts
    assert len({row["text"] for row in rows}) == 90


def test_a_seed_fixes_the_generated_cases():
    first, again, other = (list(generate(200, seed, [], PolicySource())) for seed in (1, 1, 2))
    assert first == again != other
    assert any(has_surrogate(case.text) for case in first)


@pytest.mark.parametrize(
    ("unit", "start", "end"), [(Unit.BYTES, 9, 15), (Unit.CODE_POINTS, 3, 9), (Unit.UTF16, 5, 11)]
)
def test_each_hosts_offsets_come_to_one_position(unit, start, end):
    positions = [position("🥐🥐 celiac", offset, unit) for offset in (start, end, end + 1)]
    assert positions == [3, 9, None]


@pytest.mark.parametrize("unit", [Unit.BYTES, Unit.UTF16])
def test_an_offset_inside_a_character_is_no_position(unit):
    assert position("🥐", 1, unit) is None


def test_surrogates_pair_up_or_are_replaced():
    assert well_formed("\udd50" + "\ud83e" + "\udd50" + "\ud83e") == "\ufffd🥐\ufffd"


def test_a_mirror_in_a_lock_file_is_found():
    lock = """source = "registry+https://github.com/rust-lang/crates.io-index"
source = "sparse+https://mirror.example/index/"
"resolved": "https://registry.npmjs.org/a/-/a-1.0.0.tgz",
"resolved": "https://registry.npmjs.org.example/a/-/a-1.0.0.tgz",
"url": "https://opencollective.com/a"
sdist = { url = "http://mirror.example/a.tar.gz" }"""
    assert private_lines(lock) == [2, 4, 6]
