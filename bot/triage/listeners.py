"""What Slack says has happened in a channel. Each event is stored before it is acked."""

from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.work.arrivals import move_channel
from bot.slack.api import Json
from bot.slack.manifest import TRIAGE_SHORTCUT
from bot.triage import catch_up, intake, mentions
from bot.triage.desk import Desk


def install(app: AsyncApp, desk: Desk) -> None:
    services = desk.services

    async def in_a_channel(event: Json) -> bool:
        return event.get("channel_type") not in ("im", "app_home") and event["channel"][:1] != "D"

    @app.event("message", matchers=[in_a_channel])
    async def message(event: Json) -> None:
        channel, changed = event["channel"], event.get("message") or {}
        if event.get("subtype") == "message_deleted":
            await services.jobs.enqueue("triage.delete", channel, event["deleted_ts"])
        elif event.get("subtype") != "message_changed":
            await intake.receive(desk, channel, event)
        elif changed.get("subtype") == "tombstone":
            await services.jobs.enqueue("triage.delete", channel, changed["ts"])
        elif not services.poster.is_own(changed):
            at = float(event.get("event_ts") or event.get("ts") or 0)
            await intake.receive_edit(desk, channel, changed, at, event.get("previous_message"))

    @app.event("app_mention")
    async def mention(event: Json) -> None:
        await intake.receive(desk, event["channel"], event)

    @app.shortcut(TRIAGE_SHORTCUT)
    async def shortcut(ack: AsyncAck, body: Json) -> None:
        answer = await mentions.triage_on_request(desk, body["channel"]["id"], body["message"])
        services.background.soon(services.slack.respond(body["response_url"], answer))
        await ack()

    @app.event("member_joined_channel")
    async def joined(event: Json) -> None:
        # Whoever it is may be from outside, which changes what the channel may be shown.
        services.directory.channel_changed(event["channel"])
        if event["user"] == services.directory.bot_user:
            await catch_up.start_at(desk, event["channel"], event.get("event_ts"))
            await services.jobs.enqueue("triage.hello", event["channel"], event.get("event_ts", ""))

    @app.event("channel_id_changed")
    async def renumbered(event: Json) -> None:
        old, new = event["old_channel_id"], event["new_channel_id"]
        await desk.change(lambda moment: move_channel(moment, old, new))
        services.directory.channel_changed(old)
        await catch_up.move(desk, old, new)
