import pytest

from samples import SECRET, run_page


async def test_the_readme():
    await run_page("../README.md")


async def test_the_python_page(monkeypatch, tmp_path, postgres, redis_server):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", postgres.dsn)
    monkeypatch.setenv("REDIS_URL", redis_server.url)
    monkeypatch.setenv("SIGNING_SECRET", SECRET)
    monkeypatch.setenv("AUDIT_HASH_KEY", "key")
    await run_page("python.md")
    assert "req-42" in (tmp_path / "audit.jsonl").read_text()


@pytest.mark.parametrize("page", ["audit.md", "conversations.md", "signing.md", "tools.md"])
async def test_the_python_code_on_a_topics_page(page, monkeypatch, tmp_path, redis_server):
    monkeypatch.chdir(tmp_path)
    await run_page(page, app=None, redis_url=redis_server.url)
