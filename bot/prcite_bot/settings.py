"""Settings: flags, then the environment, then a TOML file, then defaults."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import platformdirs
from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict, SettingsError

from prcite_index.errors import PrciteError
from prcite_index.model.text import REPO
from prcite_index.search.models.spec import DEFAULT_MODEL, DEFAULT_RERANKER, Backend, ModelSpec, default_cache

_FOLDERS = platformdirs.PlatformDirs("prcite", appauthor=False)

Folder = Annotated[Path, AfterValidator(Path.expanduser)]


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _repository(name: str) -> str:
    """A rule under a name that no repository can have would protect nothing."""
    if not re.fullmatch(rf"(?:[\w.:-]+/)?{REPO}|unknown", name):
        raise ValueError(f'write "{name}" as OWNER/NAME')
    return name.lower()


class Address(NamedTuple):
    host: str
    port: int


def _split_address(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    host, _, port = value.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 1 << 16):
        raise ValueError("write it as HOST:PORT, such as 127.0.0.1:8080")
    return Address(host.strip("[]"), int(port))


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PRCITE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    discord_token: SecretStr | None = Field(None, validation_alias=AliasChoices("discord_token"))
    github_token: SecretStr | None = Field(None, validation_alias=AliasChoices("github_token"))
    github_api: str = "https://api.github.com"
    guilds: Annotated[frozenset[int], NoDecode, BeforeValidator(_split_commas)] = frozenset()
    access: dict[Annotated[str, AfterValidator(_repository)], frozenset[int] | Literal["everywhere"]] = {}
    message_content: bool = False
    feedback_days: int = Field(0, ge=0)
    data: Folder = Field(default_factory=lambda: _FOLDERS.user_data_path)
    dumps: Folder | None = None
    sync: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)] = ()
    clones: Annotated[tuple[Folder, ...], NoDecode, BeforeValidator(_split_commas)] = ()
    sync_minutes: float = Field(5, gt=0)
    cache: Folder = Field(default_factory=default_cache)
    model: str = DEFAULT_MODEL
    reranker: str = DEFAULT_RERANKER
    backend: Backend = "auto"
    min_evidence: float = 0.0
    rescan_seconds: float = Field(30, ge=1)
    questions_per_minute: int = Field(20, ge=1)
    report_channel: int | None = None
    http: Annotated[Address | None, NoDecode, BeforeValidator(_split_address)] = None
    log_questions: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def tokenless(self) -> "Settings":
        """For a child process."""
        return self.model_copy(update={"discord_token": None, "github_token": None})

    @property
    def model_spec(self) -> ModelSpec:
        return ModelSpec("SentenceTransformer", self.model, self.cache, self.backend)

    @property
    def reranker_spec(self) -> ModelSpec:
        return ModelSpec("CrossEncoder", self.reranker, self.cache, self.backend)


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    file = config or _FOLDERS.user_config_path / "config.toml"
    try:
        written = tomllib.loads(file.read_text("utf-8-sig")) if config or file.exists() else {}
    except (OSError, ValueError) as error:
        raise PrciteError(f"Cannot read the settings in {file}: {getattr(error, 'strerror', None) or error}") from error
    for name in ("data", "dumps", "cache"):  # relative to the file, since a service starts in any folder
        if isinstance(written.get(name), str):
            written[name] = file.parent / Path(written[name]).expanduser()
    if isinstance(clones := written.get("clones"), list):
        written["clones"] = [file.parent / Path(str(clone)).expanduser() for clone in clones]
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**written | EnvSettingsSource(Settings)() | given)
    except SettingsError as error:
        raise PrciteError('PRCITE_ACCESS is no JSON. Write it as {"acme/vault": [123456789012345678]}.') from error
    except ValidationError as error:
        problem = error.errors()[0]
        cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise PrciteError(
            f"The setting {problem['loc'][0]} is wrong: {cause}. Check the environment and {file}."
        ) from None
