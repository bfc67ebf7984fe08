"""`Gate`. Each method beyond the native ones imports its module when it is first called."""

from __future__ import annotations

import time

from ..gate._base import BaseGate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import (
        AsyncGenerator,
        AsyncIterable,
        Callable,
        Generator,
        Iterable,
        Mapping,
        Sequence,
    )
    from typing import Any, overload

    from typing_extensions import Self

    from .._native import Model, Policy, Verdict
    from ..conversation._conversation import Message
    from ..ffi._types import (
        Context,
        Event,
        History,
        Mode,
        OnFailure,
        OnUnchecked,
        Release,
        Reviewer,
    )
    from ..gate._handoffs import Handoff
    from ..policy._self_test import SelfTest
    from ._conversation import Conversation


class Gate(BaseGate):
    """Checks messages, replies and tool calls. It is immutable: share one across threads.

    Args:
        policy: The built-in food-safety policy if None.
        model: Runs after the rules, in the scorer's place.
        mode: "shadow" reports decisions and blocks nothing.
        on_failure: Whether a text that could not be evaluated is blocked ("closed").
        on_unchecked: What becomes of an image or a language that the policy cannot read.
        on_event: Called with one audit event for every decision. It must not block.
        on_handoff: Tells staff of each new disclosure or emergency. It may be async.
        hash_key: Adds a keyed hash of the text to each event.
        reviewer: `async (text, side) -> opinion`, which the async checks ask about flagged text.
        review_timeout: The reviewer's deadline, in seconds.
        review_sample: The fraction of unflagged text that also goes to the reviewer.
    """

    __module__ = "paritygate"
    __slots__ = ()

    def __new__(
        cls,
        policy: Policy | None = None,
        *,
        model: Model | None = None,
        mode: Mode = "enforce",
        on_failure: OnFailure = "closed",
        on_unchecked: OnUnchecked = "flag",
        on_event: Callable[[Event], object] | None = None,
        on_handoff: Callable[[Handoff], object] | None = None,
        hash_key: bytes | str | None = None,
        reviewer: Reviewer | None = None,
        review_timeout: float = 5.0,
        review_sample: float = 0.0,
    ) -> Self:
        listeners = (on_event is not None, on_handoff is not None)
        gate = super().__new__(cls, policy, model, mode, on_failure, on_unchecked, *listeners)
        gate._recorder = gate._second_opinion = gate._handoffs = None
        if on_handoff is not None:
            from ..gate._handoffs import Handoffs

            gate._handoffs = Handoffs(on_handoff)
        if on_event is not None:
            from ..gate._recorder import Recorder

            gate._recorder = Recorder(on_event, hash_key)
        if reviewer is not None:
            from ..gate._second_opinion import SecondOpinion

            gate._second_opinion = SecondOpinion(reviewer, review_timeout, review_sample)
        return gate

    @property
    def policy_stale_seconds(self) -> int | None:
        """0 while a `PolicyRefresher` keeps the policy fresh, then the seconds since it did."""
        from ..ffi import _core

        now_ms = time.time_ns() // 1_000_000
        seconds: int | None = _core.call("policy.stale_seconds", gate=self, now_ms=now_ms)
        return seconds

    @property
    def events_lost(self) -> int:
        """How many events `on_event` raised on. A shipped sink counts its own in `lost`."""
        return self._recorder.lost if self._recorder else 0

    @property
    def handoffs_lost(self) -> int:
        """How many handoffs `on_handoff` raised on, or was cancelled in."""
        return self._handoffs.lost if self._handoffs else 0

    def flush_handoffs(self, timeout: float | None = None) -> bool:
        """Waits for `on_handoff` to finish what it has begun, and tells whether it did in time."""
        return self._handoffs is None or self._handoffs.flush(timeout)

    async def flush_handoffs_async(self, timeout: float | None = None) -> bool:
        """`flush_handoffs`, for a caller on an event loop."""
        return self._handoffs is None or await self._handoffs.flush_async(timeout)

    def redact(self, text: str) -> str:
        """The text, with a marker such as `[card]` in place of each match of a `redact` rule."""
        from ..ffi import _core

        return str(_core.call("gate.redact", gate=self, text=text))

    def self_test(self) -> SelfTest:
        """Runs the policy's own examples through the live engine."""
        from ..policy._self_test import run

        return run(self)

    def check_messages(
        self,
        messages: Sequence[Message],
        locale: str | None = None,
        *,
        history: History = "note",
        note: str | None = None,
        release: Release = "sentence",
        context: Context | None = None,
    ) -> Conversation[Message]:
        """Checks the newest customer turn, and takes out of the history what a model must not see.

        Earlier blocked turns become `note`, or are removed with `history="drop"`. `release` is
        your usual mode: the result has the one to use for this reply.
        """
        from ..conversation._conversation import ConversationCheck
        from ._conversation import Conversation

        check = ConversationCheck(self, messages, locale, history, note, release)
        return Conversation(**vars(check.conclude(context)), _gate=self, _context=context)

    def check_tool_call(
        self,
        name: str,
        args: Mapping[str, Any] | str,
        locale: str | None = None,
        *,
        context: Context | None = None,
    ) -> Verdict:
        """Checks every string in a tool call's arguments, given as a mapping or as JSON text."""
        from ..guard._tools import ToolCallCheck

        return ToolCallCheck(self, name, args, locale).conclude(context)

    async def check_input_async(
        self, text: str, locale: str | None = None, *, context: Context | None = None
    ) -> Verdict:
        """`check_input`, then the reviewer's second opinion if the text is flagged or sampled."""
        return await self._check_async("input", text, locale, context)

    async def check_reply_async(
        self, text: str, locale: str | None = None, *, context: Context | None = None
    ) -> Verdict:
        """`check_reply`, then the reviewer's second opinion if the text is flagged or sampled."""
        return await self._check_async("reply", text, locale, context)

    async def check_messages_async(
        self,
        messages: Sequence[Message],
        locale: str | None = None,
        *,
        history: History = "note",
        note: str | None = None,
        release: Release = "sentence",
        context: Context | None = None,
    ) -> Conversation[Message]:
        """`check_messages`, with the reviewer's second opinion on the newest customer turn."""
        from ..conversation._conversation import ConversationCheck
        from ._conversation import Conversation

        check = ConversationCheck(self, messages, locale, history, note, release)
        await check.review()
        checked = check.conclude(context)
        await self._let_handoffs_start()
        return Conversation(**vars(checked), _gate=self, _context=context)

    async def check_tool_call_async(
        self,
        name: str,
        args: Mapping[str, Any] | str,
        locale: str | None = None,
        *,
        context: Context | None = None,
    ) -> Verdict:
        """`check_tool_call`, with the reviewer's second opinion on the arguments."""
        from ..guard._tools import ToolCallCheck

        check = ToolCallCheck(self, name, args, locale)
        await check.review()
        verdict = check.conclude(context)
        await self._let_handoffs_start()
        return verdict

    if TYPE_CHECKING:

        @overload
        def scrub(
            self,
            chunks: AsyncIterable[str],
            release: Release = "sentence",
            locale: str | None = None,
            *,
            context: Context | None = None,
        ) -> AsyncGenerator[str, None]: ...
        @overload
        def scrub(
            self,
            chunks: Iterable[str],
            release: Release = "sentence",
            locale: str | None = None,
            *,
            context: Context | None = None,
        ) -> Generator[str, None, None]: ...
        def scrub(self, *args: Any, **kwargs: Any) -> Any:
            """Yields what may be sent of a streamed reply, and closes `chunks` at a cut."""

        @overload
        def filter_sse(
            self,
            chunks: AsyncIterable[bytes],
            release: Release = "sentence",
            locale: str | None = None,
            *,
            context: Context | None = None,
        ) -> AsyncGenerator[bytes, None]: ...
        @overload
        def filter_sse(
            self,
            chunks: Iterable[bytes],
            release: Release = "sentence",
            locale: str | None = None,
            *,
            context: Context | None = None,
        ) -> Generator[bytes, None, None]: ...
        def filter_sse(self, *args: Any, **kwargs: Any) -> Any:
            """Yields what may be sent of an OpenAI-compatible chat completion stream."""

    else:
        # These repeat the signatures above, which would need `typing` at run time.

        def scrub(self, chunks, release="sentence", locale=None, *, context=None):
            """Yields what may be sent of a streamed reply, and closes `chunks` at a cut.

            The result is async if `chunks` is. Only an async stream can ask the reviewer.
            """
            from ..turn._streams import scrub

            return scrub(self, chunks, release, locale, context)

        def filter_sse(self, chunks, release="sentence", locale=None, *, context=None):
            """Yields what may be sent of an OpenAI-compatible chat completion stream.

            `chunks` are the bytes of the response body. The result is async if `chunks` is.
            """
            from ..wire._sse import filter_sse

            return filter_sse(self, chunks, release, locale, context)

    def wrap_transport(
        self,
        inner: object,
        locale: str | None = None,
        *,
        release: Release = "sentence",
        history: History = "note",
        note: str | None = None,
        context: Context | Callable[[Any], Context] | None = None,
        unchecked_paths: Sequence[str] = (),
    ) -> Any:
        """Puts the whole gate in front of `inner`, a sync or async transport of httpx or httpx2.

        `context` may be a function of the request. A request that cannot be checked is refused,
        unless its path ends in one of `unchecked_paths`, in which `*` is any one segment.
        """
        from ..wire._transport import wrap_transport

        options = {"locale": locale, "release": release, "history": history, "note": note}
        return wrap_transport(self, inner, context, {**options, "unchecked_paths": unchecked_paths})

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Policy], dict[str, object]]:
        if self._recorder or self._second_opinion or self._handoffs:
            raise TypeError("a gate with on_event, on_handoff or a reviewer cannot be pickled")
        options = ("mode", "on_failure", "on_unchecked")
        return (self.policy,), {option: getattr(self, option) for option in options}

    def __repr__(self) -> str:
        return f"<Gate {self.policy.id} mode={self.mode}>"
