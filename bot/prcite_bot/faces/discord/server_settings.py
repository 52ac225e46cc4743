"""`/settings`, for those with Manage Server."""

from collections.abc import Callable, Collection

import discord
from discord import app_commands
from msgspec import structs

from prcite_bot.faces.discord.commands import Choices, suggestions
from prcite_bot.faces.discord.escaping import escape
from prcite_bot.faces.discord.outlets import tell
from prcite_bot.faces.discord.responder import NOT_HERE, Responder
from prcite_bot.service.conversations import Place
from prcite_bot.service.servers import Preferences
from prcite_index.query.lookup import in_repo

_LISTED = 20  # of each setting, so that all fit one embed
_NO_INTENT = "are off everywhere until my host turns on the Message Content intent and sets PRCITE_MESSAGE_CONTENT."


class _ChannelOption(app_commands.Transformer):
    """discord.py's own for a forum also asks for media channels, a type that Discord's API spec doesn't list."""

    kinds: tuple[str, ...] = ("text", "news", "forum", "voice")

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        return [discord.ChannelType[kind] for kind in self.kinds]

    async def transform(self, _interaction: discord.Interaction, channel: app_commands.AppCommandChannel, /) -> int:
        return channel.id


class _ForumOption(_ChannelOption):
    kinds = ("forum",)


Channel = app_commands.Transform[int, _ChannelOption]
Forum = app_commands.Transform[int, _ForumOption]


@app_commands.guild_only()
@app_commands.allowed_contexts(guilds=True, dms=False, private_channels=False)  # or the tree's would apply
@app_commands.default_permissions(manage_guild=True)
class ServerSettings(app_commands.Group):
    def __init__(self, responder: Responder) -> None:
        super().__init__(name="settings", description="How prcite behaves in this server")
        self._responder = responder

    async def interaction_check(self, interaction: discord.Interaction) -> bool:
        return await is_manager(self._responder, interaction)

    @app_commands.command(description="Show this server's settings")
    async def show(self, interaction: discord.Interaction) -> None:
        await tell(interaction, await self._in_words(interaction))

    @app_commands.command(description='Set the repository that "#12" means, for the server or for one channel')
    @app_commands.describe(name="Leave it out to clear the default", channel="Leave it out for the whole server")
    async def repository(
        self, interaction: discord.Interaction, name: str | None = None, channel: Channel | None = None
    ) -> None:
        visible = await self._responder.worker.repositories(self._responder.place_of(interaction))
        written, where = (name or "").strip().lower(), channel or interaction.guild_id or 0
        keys = [repo.key for repo in visible if repo.key and (repo.key == written or in_repo(repo.key, written))]
        if name and len(keys) != 1:
            await tell(interaction, "That is not one repository that I can show here. Pick one from the list.")
            return

        def edit(old: Preferences) -> Preferences:
            others = {place: key for place, key in old.repositories.items() if place != where}
            return structs.replace(old, repositories=others | {where: keys[0]} if name else others)

        await self._change(interaction, edit)

    @repository.autocomplete("name")
    async def complete(self, interaction: discord.Interaction, typed: str) -> Choices:
        async def find(place: Place) -> list[tuple[str, str]]:
            visible = await self._responder.worker.repositories(place)
            return [(repo.name, repo.key) for repo in visible if repo.name and typed.strip().lower() in repo.key]

        return await suggestions(self._responder, interaction, find)

    @app_commands.command(description="Choose the channels where I speak. With none chosen, I speak in all")
    @app_commands.describe(
        listed="True adds the channel to the list, False takes it off", channel="By default, this one"
    )
    async def speak(self, interaction: discord.Interaction, listed: bool, channel: Channel | None = None) -> None:
        await self._toggle(interaction, "speaks", listed, channel)

    @app_commands.command(description="Show a card for each #1234 that people type in a channel")
    @app_commands.describe(enabled="On or off", channel="By default, this one")
    async def cards(self, interaction: discord.Interaction, enabled: bool, channel: Channel | None = None) -> None:
        await self._toggle(interaction, "cards", enabled, channel)

    @app_commands.command(description="Answer new posts in a forum unasked, when I am sure of the issue or the fix")
    @app_commands.describe(enabled="On or off", channel="The forum")
    async def forum(self, interaction: discord.Interaction, enabled: bool, channel: Forum) -> None:
        await self._toggle(interaction, "forums", enabled, channel)

    @app_commands.command(description='Set how many ACKs or approvals make a PR "ready to merge"')
    @app_commands.describe(count="On the latest push. By default, one")
    async def acks(self, interaction: discord.Interaction, count: app_commands.Range[int, 1, 20]) -> None:
        await self._change(interaction, lambda old: structs.replace(old, acks=count))

    @app_commands.command(description="Clear all of this server's settings, those of deleted channels too")
    async def reset(self, interaction: discord.Interaction) -> None:
        await self._change(interaction, lambda _: Preferences())

    async def _toggle(self, interaction: discord.Interaction, name: str, on: bool, channel: int | None) -> None:
        place = self._responder.place_of(interaction)
        chosen = {channel or place.parent or place.channel}

        def edit(old: Preferences) -> Preferences:
            return structs.replace(old, **{name: getattr(old, name) | chosen if on else getattr(old, name) - chosen})

        await self._change(interaction, edit)

    async def _change(self, interaction: discord.Interaction, edit: Callable[[Preferences], Preferences]) -> None:
        assert interaction.guild_id
        await self._responder.worker.servers.change(interaction.guild_id, edit)
        await tell(interaction, f"Saved.\n{await self._in_words(interaction)}")

    async def _in_words(self, interaction: discord.Interaction) -> str:
        worker, place = self._responder.worker, self._responder.place_of(interaction)
        preferences = worker.servers.of(place.guild)
        names = {
            key: escape(repo.name)
            for repo in await worker.repositories(place)
            if repo.name
            for key in (repo.key, *repo.former_keys)
        }
        defaults = [
            names.get(key, "one that is not shown here")
            + (f" in <#{where}>" if where != place.guild else " for the server")
            for where, key in preferences.repositories.items()
        ]
        speaks = f"only in {_channels(preferences.speaks)}; elsewhere /ask answers privately"
        lines = [
            f"**Default repository:** {_listed(defaults) or 'none'}",
            f"**I speak** {speaks if preferences.speaks else 'in every channel that I can see'}",
            f"**Cards for #1234:** {_channels(preferences.cards) or 'nowhere'}",
            f"**Suggestions for new posts:** {_channels(preferences.forums) or 'nowhere'}",
            f"**ACKs that make a PR ready:** {preferences.acks}",
        ]
        if not self._responder.settings.message_content:
            unasked = {"Cards": preferences.cards, "Suggestions": preferences.forums}
            lines += [f"{name} {_NO_INTENT}" for name, channels in unasked.items() if channels]
        if preferences.speaks and (silent := preferences.forums - preferences.speaks):
            lines.append(f"I suggest nothing in {_channels(silent)} until /settings speak lists it.")
        return "\n".join(lines)


async def is_manager(responder: Responder, interaction: discord.Interaction) -> bool:
    """Defers if so, and says why if not. A server can hand a command to anyone, so the permission is checked here."""
    if not interaction.guild_id or not responder.serves(interaction.guild_id):
        await tell(interaction, NOT_HERE)
    elif not interaction.permissions.manage_guild:
        await tell(interaction, "Changing my settings takes the Manage Server permission.")
    else:
        await interaction.response.defer(thinking=not interaction.message, ephemeral=True)
        return True
    return False


def _channels(ids: Collection[int]) -> str:
    return _listed([f"<#{channel}>" for channel in sorted(ids)])


def _listed(items: list[str]) -> str:
    return ", ".join(items[:_LISTED]) + (f" and {len(items) - _LISTED} more" if len(items) > _LISTED else "")
