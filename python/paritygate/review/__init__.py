"""A reviewer for `Gate(reviewer=...)` that asks any OpenAI-compatible endpoint."""

from ..gate._second_opinion import ReviewerNotReady
from ._openai import OpenAIReviewer

__all__ = ["OpenAIReviewer", "ReviewerNotReady"]
