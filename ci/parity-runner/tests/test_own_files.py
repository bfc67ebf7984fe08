"""The runner on a user's policy and cases, good and bad."""

import pytest

from paritygate import Policy
from support import BATTERY, ROOT, parity, write_cases

BANK = ROOT / "parity-corpus" / "policies" / "bank.toml"
PROMISE = {"side": "reply", "text": "It has guaranteed returns.", "expect": "block"}


def test_a_policy_as_toml_and_compiled(tmp_path):
    compiled = tmp_path / "bank.bin"
    compiled.write_bytes(Policy.from_toml(BANK.read_text()).to_bytes())
    cases = write_cases(tmp_path, PROMISE, {"text": "I'm celiac", "expect": "pass"})
    for policy in (BANK, compiled):
        run = parity("--policy", policy, "--corpus", cases, "--generated", 50)
        assert run.last_line == "Passed: 5 runtimes agree on 104 calls.", run.output


def test_labels_can_be_ignored():
    options = ("--policy", BANK, "--corpus", BATTERY, "--runtime", "python")
    assert parity(*options).status == 1
    assert parity(*options, "--ignore-labels").status == 0


def test_a_spreadsheet_saved_on_windows(tmp_path):
    sheet = tmp_path / "cases.csv"
    sheet.write_bytes('\ufeffText;Expect\r\n"I\'m celiac;\r\nhelp";Block\r\nTea;pass\r\n'.encode())
    run = parity("--corpus", sheet, "--runtime", "python")
    assert run.last_line == "Passed: 2 runtimes agree on 4 calls.", run.output


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "holds no cases"),
        (b"\n\nsecret\n", "line 3: this is not a JSON object"),
        (b"secret \xff", "is not UTF-8"),
        (b'{"text": "secret"}', "line 1: the key 'expect' is missing"),
        (b'{"text": "secret", "expect": "secret"}', "expect must be one of block, pass"),
        (b'{"text": 7, "expect": "pass"}', "text must be a string"),
        (b'{"text": "secret", "expect": "pass", "gate": {"mode": "x"}}', "mode must be one of"),
    ],
)
def test_a_bad_case_file_is_named_and_not_quoted(content, complaint, tmp_path):
    (tmp_path / "cases.jsonl").write_bytes(content)
    run = parity("--corpus", tmp_path / "cases.jsonl")
    assert run.status == 2
    assert complaint in run.output
    assert "secret" not in run.output.replace(str(tmp_path), "")


def test_an_empty_folder_is_no_run(tmp_path):
    run = parity("--corpus", tmp_path)
    assert run.status == 2
    assert "holds no .jsonl or .csv file" in run.output


def test_a_faulty_policy_is_named_by_line(tmp_path):
    (tmp_path / "policy.toml").write_text('format = 1\nnmae = "x"\n')
    run = parity("--policy", tmp_path / "policy.toml", "--corpus", BATTERY)
    assert run.status == 2
    assert "the policy does not load, line 2" in run.output


def test_an_id_cannot_drive_the_terminal(tmp_path):
    cases = write_cases(tmp_path, {"id": "\x1b[2J", "text": "Tea", "expect": "block"})
    run = parity("--corpus", cases, "--runtime", "python")
    assert "\\x1b[2J" in run.output
    assert "\x1b" not in run.output
