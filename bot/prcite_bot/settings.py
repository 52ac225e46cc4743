"""Settings: flags, then the environment, then a TOML file, then defaults."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import platformdirs
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    PrivateAttr,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict, SettingsError

from prcite_index.errors import PrciteError
from prcite_index.model.text import REPO
from prcite_index.search.models.spec import DEFAULT_MODEL, DEFAULT_RERANKER, Backend, ModelSpec, default_cache

LOOPBACK = ("127.0.0.1", "localhost", "::1")  # those that the MCP SDK guards against DNS rebinding

_FOLDERS = platformdirs.PlatformDirs("prcite", appauthor=False)
_PREFIX = "PRCITE_"


def _expanded(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("no folder's name holds a NUL")
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError(f"the home folder {path.parts[0]} is unknown") from None


Folder = Annotated[Path, AfterValidator(_expanded)]


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _repository(name: str) -> str:
    """A rule under a name that no repository can have would protect nothing."""
    if not re.fullmatch(rf"(?:[\w.:-]+/)?{REPO}|unknown", name):
        raise ValueError(f'write "{name}" as OWNER/NAME')
    return name.lower()


RepositoryName = Annotated[str, AfterValidator(_repository)]
Repositories = Annotated[frozenset[RepositoryName], NoDecode, BeforeValidator(_split_commas)]
Rules = dict[RepositoryName, frozenset[int] | Literal["everywhere"]]


class Address(NamedTuple):
    host: str
    port: int


def split_address(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    host, _, port = value.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 1 << 16):
        raise ValueError("write it as HOST:PORT, such as 127.0.0.1:8080")
    return Address(host.strip("[]"), int(port))


def _base_url(url: str) -> str:
    """With no secret in it, since it is shown."""
    if not re.fullmatch(r"https?://[^\s/@?#]+[^\s@?#]*", url):
        raise ValueError("write it as http://127.0.0.1:11434/v1, and put any key in PRCITE_LLM_KEY")
    return url


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True, hide_input_in_errors=True)

    discord_token: SecretStr | None = Field(None, validation_alias=AliasChoices("discord_token"))
    github_token: SecretStr | None = Field(None, validation_alias=AliasChoices("github_token"))
    github_api: str = "https://api.github.com"
    guilds: Annotated[frozenset[int], NoDecode, BeforeValidator(_split_commas)] = frozenset()
    access: Rules = {}
    message_content: bool = False
    feedback_days: int = Field(0, ge=0)
    data: Folder = Field(default_factory=lambda: _FOLDERS.user_data_path)
    dumps: Folder | None = None
    sync: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)] = ()
    clones: Annotated[tuple[Folder, ...], NoDecode, BeforeValidator(_split_commas)] = ()
    issues: bool = True
    sync_minutes: float = Field(5, gt=0)
    cache: Folder = Field(default_factory=default_cache)
    model: str = DEFAULT_MODEL
    reranker: str = DEFAULT_RERANKER
    backend: Backend = "auto"
    min_evidence: float = 0.0
    rescan_seconds: float = Field(30, ge=1)
    stall_seconds: float = Field(300, ge=1)
    questions_per_minute: int = Field(20, ge=1)
    report_channel: int | None = None
    http: Annotated[Address | None, NoDecode, BeforeValidator(split_address)] = None
    mcp_token: SecretStr | None = None
    mcp_repos: Repositories = frozenset()
    llm_url: Annotated[str, AfterValidator(_base_url)] | None = None
    llm_model: str | None = None
    llm_key: SecretStr | None = None
    llm_repos: Repositories = frozenset()
    llm_seconds: float = Field(15, gt=0, le=600)
    llm_calls_per_person: int = Field(20, ge=1)
    llm_calls_per_day: int = Field(500, ge=1)
    log_questions: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    _file_limits: Rules = PrivateAttr(default_factory=dict)

    @property
    def file_limits(self) -> Rules:
        """The file's access rules for what PRCITE_ACCESS leaves out. They restrict, and grant nothing."""
        return self._file_limits

    @property
    def secrets(self) -> dict[str, SecretStr]:
        """Those that are set, by name."""
        return {name: value for name, value in self if isinstance(value, SecretStr)}

    @property
    def tokenless(self) -> "Settings":
        """For a child process."""
        return self.model_copy(update=dict.fromkeys(self.secrets))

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
    for name in ("data", "dumps", "cache"):
        if isinstance(written.get(name), str):
            written[name] = _beside(file, written[name])
    if isinstance(clones := written.get("clones"), list):
        written["clones"] = [_beside(file, str(clone)) for clone in clones]
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        variables = EnvSettingsSource(Settings)()
        settings = Settings(**written | variables | given)
        if "access" in variables:
            filed = _FiledAccess(access=written.get("access", {})).access
            settings._file_limits = {name: rule for name, rule in filed.items() if name not in settings.access}
    except SettingsError as error:
        raise PrciteError('PRCITE_ACCESS is no JSON. Write it as {"acme/vault": [123456789012345678]}.') from error
    except ValidationError as error:
        problem = error.errors()[0]
        cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise PrciteError(
            f"The setting {problem['loc'][0]} is wrong: {cause}. Check the environment and {file}."
        ) from None
    if settings.llm_url and not settings.llm_model:
        raise PrciteError("PRCITE_LLM_URL is set, so set PRCITE_LLM_MODEL to the model's name at that endpoint.")
    return settings


class _FiledAccess(BaseModel):
    access: Rules


def _beside(file: Path, written: str) -> Path:
    """Relative to the file, since a service starts in any folder."""
    return Path(written) if written.startswith("~") else file.parent / written


def variable_names() -> list[str]:
    """One for each setting."""
    fields = Settings.model_fields.items()
    return [(name if field.validation_alias else _PREFIX + name).upper() for name, field in fields]


def unknown_variables() -> Iterator[str]:
    """A warning for each. It is no error, since a container's host may add variables with our prefix."""
    known = {name.removeprefix(_PREFIX): name for name in variable_names()}
    for name in sorted(os.environ):
        if name.upper().startswith(_PREFIX) and name.upper() not in known.values():
            close = difflib.get_close_matches(name.upper().removeprefix(_PREFIX), known, n=1)
            yield f"{name} is no setting, and is ignored.{f' Did you mean {known[close[0]]}?' if close else ''}"
