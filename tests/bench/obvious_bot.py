"""The baseline: a sync Bolt app that makes triage's three calls one after another.

It takes Gatepost's environment, and asks the same model in the same way (strict schema, temperature 0).
Its instructions come first, so prefix caches serve it too, and it reads the report only once: the later
stages read the extracted fields. `python -m tests.bench.obvious_bot [THREADS]`
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from openai import OpenAI
from pydantic import BaseModel, Field
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient

from agent.triage.gate import is_long_enough

EXTRACT = """\
You triage engineers' problem reports. Extract the report's fields as JSON:
- problem_type: bug, performance, security, question or feature
- severity: critical (production is down), high, medium or low
- affected_system: the system or component that is affected
- description: a concise description of the problem
- reproduction_steps: the steps to reproduce it, or null if none are given
- context: versions, environment and other context, or null if none is given"""

JUDGE = """\
You review problem reports. Judge whether this one has enough information for an engineer to start work: \
it should say where the problem is and what happens. Answer as JSON:
- actionable: true or false
- reason: why, in one sentence
- missing_info: what the reporter should add, or an empty list"""

DECIDE = """\
You decide what to do about problem reports. Answer as JSON:
- category: incident, task, investigation, documentation or wont-fix
- priority: P0 (outage), P1 (a major function is broken), P2 (normal) or P3 (minor)
- suggested_action: the next step, in 200 characters at most
- estimated_effort: "< 1h", "1-4h", "4-8h" or "> 1 day"
- should_escalate: true only if the on-call person must be called now"""


class Report(BaseModel):
    problem_type: Literal["bug", "performance", "security", "question", "feature"]
    severity: Literal["critical", "high", "medium", "low"]
    affected_system: str = Field(min_length=1)
    description: str = Field(min_length=10)
    reproduction_steps: str | None
    context: str | None


class Verdict(BaseModel):
    actionable: bool
    reason: str
    missing_info: list[str]


class Decision(BaseModel):
    category: Literal["incident", "task", "investigation", "documentation", "wont-fix"]
    priority: Literal["P0", "P1", "P2", "P3"]
    suggested_action: str = Field(min_length=1, max_length=200)
    estimated_effort: Literal["< 1h", "1-4h", "4-8h", "> 1 day"]
    should_escalate: bool


def ask(client, instructions, content, form):
    completion = client.chat.completions.parse(
        model=os.environ["GATEPOST_MODEL"],
        messages=[{"role": "system", "content": instructions}, {"role": "user", "content": content}],
        response_format=form,
        temperature=0,
        max_tokens=400,  # A small model can repeat itself without end, which would flatter the comparison.
    )
    return completion.choices[0].message.parsed


def triage(client, text):
    if not is_long_enough(text):
        return "Please describe the problem in more detail."
    report = ask(client, EXTRACT, text, Report)
    verdict = ask(client, JUDGE, report.model_dump_json(), Verdict)
    if not verdict.actionable:
        return f"{verdict.reason} Please add: {', '.join(verdict.missing_info)}"
    decision = ask(client, DECIDE, report.model_dump_json(), Decision)
    return (
        f"*{decision.priority} {decision.category}* in {report.affected_system}\n"
        f"{decision.suggested_action} ({decision.estimated_effort})"
    )


def main(threads=None):
    client = OpenAI()
    app = App(
        client=WebClient(os.environ["SLACK_BOT_TOKEN"], base_url=os.environ["GATEPOST_SLACK_API_URL"]),
        listener_executor=ThreadPoolExecutor(int(threads)) if threads else None,
    )

    @app.event("message")
    def on_message(event, say):
        if event.get("subtype") or event.get("thread_ts"):
            return
        try:
            answer = triage(client, event["text"])
        except Exception:
            answer = "Triage failed."
        say(answer, thread_ts=event["ts"])

    SocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
