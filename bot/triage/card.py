"""A report's card. Mrkdwn holds only our own words: what a person or a model wrote is plain text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import get_args

from agent.text import one_line
from agent.triage.engine import BUILT_IN
from agent.triage.wording import question
from agent.work.alerts import needs_alert
from bot.slack.api import Json
from bot.slack.blocks import Message, button, context, escape, link, mention, mrkdwn, plain, section
from bot.triage.controls import action_id, controls
from bot.triage.words import Words
from schemas.policy import SystemPolicy
from schemas.record import Record
from schemas.triage import UNKNOWN_SYSTEM, Stage, TriageResult

DOTS = {"P0": "🔴", "P1": "🟠", "P2": "🟡", "P3": "🔵", None: "⚪"}


@dataclass(frozen=True)
class Setting:
    """What a card shows besides its report."""

    shared: bool
    """People from outside can see it, so it names no owner, runbook, ticket or server."""
    system: SystemPolicy
    related: list[Record]
    permalink: Callable[[Record], str]
    tracker: bool
    email: bool


def card(record: Record, setting: Setting) -> Message:
    return _Card(record, setting).message()


def headline(record: Record) -> str:
    say, labels = Words(record.language), record.labels
    if labels.kind == "chatter":
        return f"✅ *{say('not a report')}*"
    resolved = record.status == "resolved"
    words = [say("resolved")] if resolved else [say("urgent")] if record.urgent else []
    if labels.priority:
        words += [labels.priority, *([say(labels.category)] if labels.category else [])]
    elif not resolved:
        words.append(say("needs info" if record.questions else "needs a look"))
    icon = "❓" if record.questions and not record.priority else DOTS[record.priority]
    kind = f" · {say(labels.problem_type)}" if labels.problem_type and labels.priority else ""
    return f"{'✅' if resolved else icon} *{' · '.join(words)}*{kind}"


class _Card:
    def __init__(self, record: Record, setting: Setting) -> None:
        assert record.result
        self.record, self.setting, self.labels = record, setting, record.labels
        self.result: TriageResult = record.result
        self.say = Words(record.language)
        self.live = record.status != "resolved"

    def message(self) -> Message:
        record, setting = self.record, self.setting
        top = [headline(record), *self._alert()]
        blocks = [section(mrkdwn("\n".join(top))), *self._source(), *self._body()]
        if facts := list(self._facts()):
            blocks.append(context(*facts))
        blocks += self._duplicates()
        blocks += [context(plain(note)) for note in self._notes()]
        blocks += [controls(record, tracker=setting.tracker, email=setting.email), self._footer()]
        return Message(" · ".join(top).replace("*", ""), blocks)

    def _alert(self) -> Iterator[str]:
        record, say = self.record, self.say
        if not self.live:
            return
        call = record.calls[-1] if record.calls else None
        if call and (call.who or set(call.routes) - set(record.failed_routes)):
            yield "🚨 " + (say("alerted", who=mention(call.who)) if call.who else say("escalated"))
        elif call or record.unheard:
            yield "⚠️ " + say("unheard outside" if self.setting.shared else "unheard")
        elif needs_alert(record) and record.status == "open":
            yield "🚨 " + say("would alert" if record.trial_channel else "alerted before")
        if call and not self.setting.shared:
            yield from ("⚠️ " + say(f"failed {route}") for route in record.failed_routes)

    def _source(self) -> Iterator[Json]:
        """A trial card is far from its report."""
        if self.record.trial_channel:
            yield context(mrkdwn(self._link(self.record)), plain(one_line(self.record.title, 200)))

    def _body(self) -> Iterator[Json]:
        record, result, say = self.record, self.result, self.say
        if not self.live:
            return
        if result.decision:
            yield section(plain(say("next", action=one_line(result.decision.suggested_action, 200))))
        if record.questions and not record.text and not record.awaits_files:
            yield section(plain(say("words please")))
        elif record.questions:
            asked = [f"•  {one_line(question(topic, record.language), 200)}" for topic in record.questions]
            reason = [] if result.decision else [one_line(result.reason, 300)]
            yield section(plain("\n".join([*reason, *asked, say("answer here")])))
        elif not self.labels.priority:
            vague = result.outcome == "needs_info" or result.stage == "input"
            yield section(plain(say("asked enough") if vague else one_line(result.reason, 500)))

    def _facts(self) -> Iterator[Json]:
        record, labels, say, system = self.record, self.labels, self.say, self.setting.system
        if (name := labels.affected_system) and (labels.priority or name != UNKNOWN_SYSTEM):
            yield plain(say("system", name=say("unknown") if name == UNKNOWN_SYSTEM else one_line(name, 80)))
        if labels.estimated_effort:
            yield plain(say("effort", effort=labels.estimated_effort))
        if labels.priority and not needs_alert(record) and not record.calls:
            yield plain(say("no escalation"))
        if not self.setting.shared:
            # One mention for each problem, however often it is reported, and none during a trial.
            if system.owner and not record.duplicate_of:
                owner = escape(system.owner) if record.trial_channel else mention(system.owner)
                yield mrkdwn(say("owner", who=owner))
            if system.runbook:
                yield mrkdwn(link(str(system.runbook), say("runbook")))
            if record.ticket:
                yield mrkdwn(say("ticket", link=link(record.ticket.url, record.ticket.key)))
        if not self.live and (resolver := record.last_to("resolve")):
            yield mrkdwn(say("resolved by", who=mention(resolver)))
        elif self.live and record.assignee:
            yield mrkdwn(f"*{say('taken by', who=mention(record.assignee))}*")
        if record.duplicates and not self.setting.shared:
            yield mrkdwn(f"*{say('repeats', count=record.duplicates + 1)}*")
            if record.queue_priority != record.priority:
                yield mrkdwn(f"*{say('raised', priority=record.queue_priority)}*")

    def _duplicates(self) -> Iterator[Json]:
        record, say = self.record, self.say
        for other in self.setting.related:
            state = say(f"state {other.status}")
            if other.id == record.duplicate_of:
                undo = button(say("Not a duplicate"), action_id("separate"), str(record.id))
                text = "🔁 " + say("duplicate of", link=self._link(other), state=state)
                yield section(mrkdwn(text), undo if self.live else None)
            else:
                # A guest here may not be in the other channel, so only Slack's own link leads there.
                title = [plain(one_line(other.title, 80))] if other.channel == record.channel else []
                yield context(mrkdwn(say("related", link=self._link(other), state=state)), *title)

    def _notes(self) -> Iterator[str]:
        record, result, say = self.record, self.result, self.say
        if masked := list(dict.fromkeys(kind for part in record.parts for kind in part.masked)):
            yield "🔑 " + say("masked", kinds=", ".join(masked))
        if not self.live:
            return
        if result.provisional and result.model_error:
            retry = [say("will retry")] if not record.attended else []
            yield " ".join(
                ["⏳", say("model down"), *retry, *([] if self.setting.shared else [result.model_error])]
            )
        elif result.provisional:
            yield "⏳ " + say("model slow")
        if unsure := [field for field in result.unsure if getattr(record.corrections, field, None) is None]:
            yield "🤔 " + say("unsure", fields=say.listed(unsure))
        if result.shortened or any(part.shortened for part in record.parts):
            yield "✂️ " + say("shortened")
        if record.awaits_files:
            yield "📎 " + say("files late")
        elif record.text and any(part.unread_files for part in record.parts):
            yield "📎 " + say("unread files")

    def _footer(self) -> Json:
        result, say = self.result, self.say
        stages = get_args(Stage)
        passed = {"input": result.stage != "input", "extract": bool(result.report)}
        passed |= {"judge": bool(result.verdict and result.verdict.actionable)}
        passed |= {"decide": result.stage == "output", "output": bool(result.decision)}
        marks = [f"{'✓' if passed[s] else '✗'} {say(s)}" for s in stages if passed[s] or s == result.stage]
        is_local = result.engine == BUILT_IN or result.stage == "input"
        engine = say("built-in") if is_local else one_line(result.engine, 60)
        corrected = [say("corrected")] if self.record.last_to("correct") else []
        return context(plain("  ·  ".join([f"#{self.record.id}", "  ".join(marks), engine, *corrected])))

    def _link(self, record: Record) -> str:
        return link(self.setting.permalink(record), self.say("report", id=record.id))
