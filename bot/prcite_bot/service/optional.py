"""A host who sets no language model loads none of its code, and no HTTP client."""

from typing import TYPE_CHECKING

from prcite_bot.settings import Settings

if TYPE_CHECKING:
    from prcite_bot.service.assistance import Assistant


def assistant_for(settings: Settings) -> "Assistant | None":
    if not settings.llm_url:
        return None
    from prcite_bot.service.assistance import Assistant

    return Assistant(settings)
