"""One call to an OpenAI-compatible endpoint, within a time and a size. No error holds the key or the reply."""

import asyncio
import re
from http import HTTPStatus

import httpx
import msgspec

from prcite_bot.present.prompts import Prompt
from prcite_bot.settings import Settings
from prcite_index.errors import PrciteError

_LARGEST_REPLY, _LONGEST_TEXT = 200_000, 2000  # bytes; characters
_MOST_TOKENS = 200
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)
_REMEDIES = {
    400: "Check PRCITE_LLM_MODEL: the model must take max_tokens and temperature",
    401: "Check PRCITE_LLM_KEY",
    403: "Check PRCITE_LLM_KEY",
    404: "Check PRCITE_LLM_MODEL, and PRCITE_LLM_URL, which mostly ends in /v1",
}


class NoReply(PrciteError):
    pass


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self._url, self._model = f"{settings.llm_url}".rstrip("/") + "/chat/completions", settings.llm_model
        self._seconds = settings.llm_seconds
        key = settings.llm_key.get_secret_value().strip() if settings.llm_key else ""
        self._headers = {b"Authorization": f"Bearer {key}".encode()} if key else {}
        self._tls = httpx.create_ssl_context()  # once, since it reads files

    async def complete(self, prompt: Prompt) -> str:
        """Of a reply that was cut short, only the whole sentences with markers: half a query would lack conditions."""
        try:
            async with asyncio.timeout(self._seconds):
                choice = msgspec.json.decode(await self._post(prompt), type=_Completion).choices[0]
        except TimeoutError:
            raise NoReply(f"It took over {self._seconds:g} s. Raise PRCITE_LLM_SECONDS, or use a faster one.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise NoReply(f"It cannot be reached ({type(error).__name__}). Check PRCITE_LLM_URL and its key.") from None
        except (msgspec.DecodeError, ValueError, IndexError, RecursionError):
            raise NoReply("Its reply is no chat completion. Check PRCITE_LLM_URL.") from None
        text = _THINKING.sub("", choice.message.content or "").strip()
        if choice.finish_reason == "length" or len(text) > _LONGEST_TEXT:
            return text[: text.rfind("].", 0, _LONGEST_TEXT) + 1]
        return text

    async def _post(self, prompt: Prompt) -> bytes:
        request = {"model": self._model, "messages": prompt, "temperature": 0, "max_tokens": _MOST_TOKENS}
        async with (
            httpx.AsyncClient(verify=self._tls, timeout=None) as client,
            client.stream("POST", self._url, json=request, headers=self._headers) as response,
        ):
            if (status := response.status_code) != HTTPStatus.OK:
                raise NoReply(f"It answered HTTP {status}. {_REMEDIES.get(status, 'Check the endpoint')}.")
            body = b""
            async for chunk in response.aiter_bytes():
                if len(body := body + chunk) > _LARGEST_REPLY:
                    raise NoReply("Its reply is far too long.")
        return body
