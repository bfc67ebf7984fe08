"""A replay store in Redis, for a service with more than one instance."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from redis.asyncio import Redis, RedisCluster

__all__ = ["RedisReplayStore"]


class RedisReplayStore:
    """For `Verifier(secrets, replay_store=...)`. `client` is a `redis.asyncio` client.

    Give every instance, in any language, the same `prefix`.
    """

    def __init__(self, client: Redis | RedisCluster, *, prefix: str = "paritygate:replay:") -> None:
        if not hasattr(client, "aclose"):
            raise TypeError("client must be a redis.asyncio client")
        self._client = client
        self._prefix = prefix

    async def remember(self, key: str, ttl_seconds: int) -> bool:
        return bool(await self._client.set(self._prefix + key, 1, nx=True, ex=ttl_seconds))
