"""Planning and sending the morning digest, and archiving from it."""

import datetime as dt
import time
from functools import partial

import structlog
from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.mail import digest as rules
from agent.mail.accounts import SignedOut
from agent.mail.pointer import Pointer
from agent.mail.prompts import Owner
from agent.mail.transport import Mailbox
from agent.mail.transport.errors import MailError
from agent.store.accounts import personal_note
from bot.mail.cards import digest as cards
from bot.mail.errands import Errand, interaction_key, notice
from bot.mail.office import Office, actor
from bot.slack.api import IDLE, Json, SlackRefusal
from bot.slack.blocks import Message, escape, when
from schemas.account import Digest, DigestItem, DigestPlan

log = structlog.get_logger()

_LOOK_EVERY_SECONDS = 5
_TRY_AGAIN_SECONDS = 600


def install(app: AsyncApp, office: Office) -> None:
    services = office.services
    office.errands.register("mail.plan_digest", partial(_plan, office))
    office.errands.register("mail.archive", partial(_archive, office))
    services.jobs.register("mail.digest", "clicks", partial(_send, office))
    enqueued: set[tuple[str, int, int]] = set()

    async def start_those_due() -> None:
        now = time.time()
        due = {
            (user, at, int(now - at) // _TRY_AGAIN_SECONDS) for user, at in await office.digest_plans.due(now)
        }
        for user, at, attempt in due - enqueued:
            await services.jobs.enqueue("mail.digest", user, at, key=f"{user}:{at}:{attempt}", priority=50)
        enqueued.clear()
        enqueued.update(due)

    services.background.every(_LOOK_EVERY_SECONDS, start_those_due)

    @app.action(cards.ARCHIVE)
    @app.action(cards.UNDO)
    async def archive(ack: AsyncAck, body: Json, action: Json) -> None:
        due_at, number = map(int, action["value"].split(":"))
        data = {"due_at": due_at, "number": number, "archive": action["action_id"] == cards.ARCHIVE}
        await office.errands.start("mail.archive", actor(body), interaction_key(body), data)
        await ack()


async def _plan(office: Office, errand: Errand) -> None:
    user, wish = errand.user, errand.data["time"].lower()
    async with office.services.locks.hold(f"digest:{user}"):
        plan = await office.digest_plans.get(user)
        if wish in ("off", "stop", "none"):
            plan = None
            await office.digest_plans.drop(user)
        elif wish:
            at = rules.parse_time(wish)
            due_at = rules.next_due(at, errand.owner.zone, time.time(), plan.last_day if plan else None)
            address = (await office.accounts.require(user)).address
            if not plan:
                cursor = await office.accounts.use(user, lambda box: box.cursor())
                plan = DigestPlan(at=at, due_at=due_at, address=address, cursor=cursor)
            plan = plan.model_copy(update={"at": at, "due_at": due_at})
            await office.digest_plans.put(user, plan)
    text = "The digest is off. `/mail digest 09:00` turns it on."
    if plan:
        zone = escape(errand.person.time_zone)
        text = f"Your digest comes each day at {plan.at:%H:%M} ({zone}). The next is {when(plan.due_at)}."
    await office.errands.say(errand, Message(text))


async def _send(office: Office, user: str, due_at: int) -> None:
    async with office.services.locks.hold(f"digest:{user}"):
        plan = await office.digest_plans.get(user)
        if not plan or plan.due_at != due_at:
            return
        person = await office.services.directory.person(user)
        zone = Owner(person.name, person.time_zone).zone
        try:
            await _deliver(office, user, plan, zone)
        except SlackRefusal:  # The cursor stays, so that the next day's covers this one's mail too.
            log.warning("a digest was refused", user=user, exc_info=True)
            later = rules.next_due(plan.at, zone, time.time() + _TRY_AGAIN_SECONDS, plan.last_day)
            await office.digest_plans.put(user, plan.model_copy(update={"due_at": later}))


async def _deliver(office: Office, user: str, plan: DigestPlan, zone: dt.tzinfo) -> None:
    """Stored, then posted, and only then is the cursor moved: a crash repeats and skips nothing."""
    services, due_at = office.services, plan.due_at
    try:
        digest = await _stored(office, user, due_at)
        if not digest:
            digest = await office.accounts.use(user, lambda box: rules.gather(box, plan))
            await _store(office, user, due_at, digest)
        address = (await office.accounts.require(user)).address
        for page in range(cards.page_count(digest)):
            await _show(office, user, due_at, digest, page)
    except SignedOut:
        return
    except MailError as error:  # It stays due, so it is tried again. A first page takes this one's place.
        late = notice(f"Your digest is late. {error} I will keep trying.")
        await services.poster.show(f"digest:{user}:{due_at}:0", await services.directory.dm(user), late)
        return
    following = rules.after_digest(plan, digest, zone, time.time())
    await office.digest_plans.put(user, following.model_copy(update={"address": address}))


async def _archive(office: Office, errand: Errand) -> None:
    user, due_at, number = errand.user, errand.data["due_at"], errand.data["number"]

    async def move(mailbox: Mailbox, item: DigestItem) -> DigestItem:
        here = item.mail.model_copy(update={"ref": item.archived or item.mail.ref})
        ref = (await Pointer.to(here).read(mailbox)).ref
        if errand.data["archive"]:
            return item.model_copy(update={"archived": await mailbox.archive(ref)})
        back = item.mail.model_copy(update={"ref": await mailbox.unarchive(ref)})
        return item.model_copy(update={"archived": None, "mail": back})

    async with office.services.locks.hold(f"digest:{user}"):
        if not (digest := await _stored(office, user, due_at)):
            raise MailError("That digest is no longer kept. Use your mail program for this one.")
        item = digest.items[number]
        if bool(item.archived) != errand.data["archive"]:
            digest.items[number] = await office.accounts.use(user, lambda box: move(box, item))
            await _store(office, user, due_at, digest)
        await _show(office, user, due_at, digest, number // cards.PAGE)


async def _stored(office: Office, user: str, due_at: int) -> Digest | None:
    stored = await office.services.notes.get(personal_note(user, f"digest:{due_at}"))
    return Digest.model_validate(stored) if stored else None


async def _store(office: Office, user: str, due_at: int, digest: Digest) -> None:
    await office.accounts.require(user)  # Nothing is kept for someone who has just logged out.
    seconds = office.services.settings.conversation_days * 86400
    key = personal_note(user, f"digest:{due_at}")
    await office.services.notes.put(key, digest.model_dump(mode="json"), seconds=seconds)


async def _show(office: Office, user: str, due_at: int, digest: Digest, page: int) -> None:
    services = office.services
    person, me = await services.directory.person(user), (await office.accounts.require(user)).address
    zone = Owner(person.name, person.time_zone).zone
    message = cards.digest_page(digest, due_at, page, me, zone, can_draft=bool(services.model))
    await services.poster.show(
        f"digest:{user}:{due_at}:{page}", await services.directory.dm(user), message, rank=IDLE
    )
