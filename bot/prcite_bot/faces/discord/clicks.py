"""What each button, menu and form does."""

from contextlib import suppress
from typing import Any

import discord

from prcite_bot.faces.discord.controls import FILES, Control, follow_up_form
from prcite_bot.faces.discord.digest_commands import remove_digests
from prcite_bot.faces.discord.escaping import asked_caption
from prcite_bot.faces.discord.outlets import InteractionOutlet, tell
from prcite_bot.faces.discord.responder import Responder
from prcite_bot.faces.discord.watching import show_watches
from prcite_bot.plan.planner import QUESTION_LIMIT
from prcite_bot.plan.plans import Accept, Await, Earlier, Export, More, Pick, Plan, Similar
from prcite_bot.service.worker import Asking

_PLANS: dict[Control, Plan] = {Control.MORE: More(), Control.SIMILAR: Similar(), Control.WATCH: Await()}
_PLANS |= {Control.EARLIER: Earlier()}
_PLANS |= {control: Export(form, is_whole=True) for control, form in FILES.items()}


async def on_control(responder: Responder, interaction: discord.Interaction) -> None:
    data: Any = interaction.data
    name, _, argument = data["custom_id"].partition(":")
    message = interaction.message
    if name not in tuple(Control) or not argument.isdecimal() or not message:
        await tell(interaction, "That control no longer works. Please ask again.")
        return
    is_asker, is_private = int(argument) == interaction.user.id, message.flags.ephemeral
    match control := Control(name):
        case _ if control in _PLANS:  # browsing is one person's business
            await responder.interact(interaction, _PLANS[control], private=True)
        case Control.ACCEPT:
            await responder.interact(interaction, Accept(), private=is_private or not is_asker)
        case Control.UNWATCH | Control.UNSCHEDULE:
            cancel = show_watches if control is Control.UNWATCH else remove_digests
            await cancel(responder, interaction, [int(value) for value in data["values"]])
        case Control.FOLLOW_UP:
            await interaction.response.send_modal(follow_up_form(QUESTION_LIMIT))
        case Control.FOLLOWED_UP:
            question = data["components"][0]["component"]["value"]
            await responder.interact(interaction, question, private=is_private, caption=asked_caption(question))
        case Control.PICK if is_asker:
            place = responder.place_of(interaction)._replace(private=is_private)
            outlet = InteractionOutlet(
                interaction, is_private, message.content if message.embeds else None, in_place=True
            )
            await responder.respond(Asking(Pick(data["values"][0]), place), outlet)
        case Control.PICK | Control.GUESS:
            await responder.interact(interaction, Pick(data["values"][0]), private=is_private or not is_asker)
        case Control.LIKE | Control.DISLIKE:
            await _vote(responder, interaction, message.id, control is Control.LIKE)
        case Control.DISMISS if is_asker or interaction.permissions.manage_messages:
            await interaction.response.defer()
            with suppress(discord.NotFound):
                await interaction.delete_original_response()
        case Control.DISMISS:
            await tell(interaction, "Only the one who asked, or a moderator, can dismiss this.")


async def _vote(responder: Responder, interaction: discord.Interaction, answer: int, liked: bool) -> None:
    await interaction.response.defer(thinking=True, ephemeral=True)
    responder.metrics.votes.labels("up" if liked else "down").inc()
    is_kept = await responder.worker.vote(answer, interaction.user.id, liked)
    await tell(interaction, "Thanks. My host will see this question." if is_kept and not liked else "Thanks, noted.")
