import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from samples import SECRET, run_page
from servers import ROOT, http_server


@pytest.fixture
def provider(monkeypatch):
    """Points the openai client at a model on loopback, and lists the requests that reach it."""
    requests = []

    def respond(handler, body):
        requests.append(body)
        handler.begin(content_type="application/json")
        message = {"role": "assistant", "content": "One moment."}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        handler.wfile.write(json.dumps({"id": "c", "choices": [choice]}).encode())

    with http_server(respond) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        yield requests


@pytest.fixture(scope="module")
def program_folder():
    build = ["cargo", "build", "--package", "paritygate-cli", "--message-format", "json"]
    lines = subprocess.check_output(build, cwd=ROOT, text=True).splitlines()
    return Path(next(filter(None, (json.loads(line).get("executable") for line in lines)))).parent


@pytest.fixture
def follow(program_folder, monkeypatch, tmp_path):
    """Runs a page's `paritygate` commands and Python in order, and checks the output shown."""
    monkeypatch.setenv("PATH", str(program_folder), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")

    def follow(name):
        page = (ROOT / "docs" / name).read_text("utf-8")
        names, printed = {}, ""
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
            if language == "python":
                exec(compile(block, name, "exec"), names)
            elif language == "text":
                assert block in printed
            elif language == "sh":
                for command in re.findall(r"^paritygate .*", block.replace("\\\n", ""), re.M):
                    run = subprocess.run(command, shell=True, capture_output=True, text=True)
                    status = 1 if command.endswith("# exits with 1") else 0
                    assert run.returncode == status, command + run.stdout + run.stderr
                    printed = run.stdout
        assert names
        assert printed

    return follow


def test_the_readme(follow, provider):
    follow("../README.md")
    assert provider == []


def test_the_path_from_a_first_check_to_enforcing(follow, provider):
    follow("start.md")
    assert len(provider) == 1  # the question that was asked in shadow
    assert "allergen" in Path("scan.html").read_text("utf-8")


def test_the_menu_page(follow):
    follow("menu.md")


async def test_the_python_page(monkeypatch, tmp_path, postgres, redis_server):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", postgres.dsn)
    monkeypatch.setenv("REDIS_URL", redis_server.url)
    monkeypatch.setenv("SIGNING_SECRET", SECRET)
    monkeypatch.setenv("AUDIT_HASH_KEY", "key")
    await run_page("python.md")
    assert "req-42" in (tmp_path / "audit.jsonl").read_text()


@pytest.mark.parametrize("page", ["audit.md", "conversations.md", "privacy.md", "tools.md"])
async def test_the_python_code_on_a_topics_page(page, monkeypatch, tmp_path, redis_server):
    monkeypatch.chdir(tmp_path)
    await run_page(page, app=None, redis_url=redis_server.url)


async def test_the_model_card(monkeypatch):
    monkeypatch.chdir(ROOT)
    await run_page("model-card.md")
