"""Block Kit's rules. A rule takes a value and its path, and raises where Slack would refuse."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from bot.sandbox.slack import inputs
from bot.sandbox.slack.surface import controls, options, with_ids
from bot.sandbox.slack.wire import Json, SlackError

Rule = Callable[[Any, str], None]


def _refuse(path: str, why: str) -> NoReturn:
    raise SlackError("invalid_blocks", f"{path} {why}")


def _sized(kind: type[str] | type[list[Any]], most: int, least: int = 1, each: Rule | None = None) -> Rule:
    def rule(value: Any, path: str) -> None:
        if not isinstance(value, kind):
            _refuse(path, f"must be a {kind.__name__}")
        if not least <= len(value) <= most:
            _refuse(path, f"has length {len(value)}, and must have {least} to {most}")
        if each:
            for index, item in enumerate(value):
                each(item, f"{path}/{index}")

    return rule


def _string(most: int, least: int = 1) -> Rule:
    return _sized(str, most, least)


def _list(each: Rule, most: int, least: int = 1) -> Rule:
    return _sized(list, most, least, each)


def _one_of(*allowed: object) -> Rule:
    return lambda value, path: None if value in allowed else _refuse(path, f"must be one of {allowed}")


def _anything(value: Any, path: str) -> None:
    if value is None:
        _refuse(path, "must not be null")


def _length(value: Any, path: str) -> None:
    if value not in range(inputs.MAX_TYPED + 1):
        _refuse(path, f"must be 0 to {inputs.MAX_TYPED}")


def _object(required: dict[str, Rule], **optional: Rule) -> Rule:
    rules = {"type": _anything} | required | optional

    def rule(value: Any, path: str) -> None:
        if not isinstance(value, dict):
            _refuse(path, "must be an object")
        for name in required.keys() - value.keys():
            _refuse(path, f"is missing {name}")
        for name, item in value.items():
            if name not in rules:
                _refuse(path, f"has the unknown property {name}")
            rules[name](item, f"{path}/{name}")

    return rule


def _typed(**kinds: Rule) -> Rule:
    def rule(value: Any, path: str) -> None:
        if not isinstance(value, dict) or value.get("type") not in kinds:
            _refuse(path, f"must have a type among {', '.join(kinds)}")
        kinds[value["type"]](value, path)

    return rule


_FLAG = _one_of(True, False)
_ID = _string(255)
_URL = _string(3000)
_STYLE = _one_of("primary", "danger")


def _plain(most: int) -> Rule:
    return _typed(plain_text=_object({"text": _string(most)}, emoji=_FLAG))


def _text(most: int, **others: Rule) -> Rule:
    return _typed(plain_text=_plain(most), mrkdwn=_object({"text": _string(most)}, verbatim=_FLAG), **others)


def _option(text: Rule) -> Rule:
    return _object({"text": text, "value": _string(75)}, description=_text(75), url=_URL)


_CONFIRM = _object(
    {"title": _plain(100), "text": _text(300), "confirm": _plain(30), "deny": _plain(30)}, style=_STYLE
)


def _input(kind: str, required: dict[str, Rule] | None = None, **optional: Rule) -> Rule:
    optional = {inputs.initial_field(kind): _anything, "action_id": _ID, "focus_on_load": _FLAG} | optional
    return _object(required or {}, **optional)


_MENU = _list(_option(_plain(75)), 100)
_PICKED: dict[str, Rule] = {"placeholder": _plain(150), "confirm": _CONFIRM}
_SELECT = _PICKED | {
    "options": _MENU,
    "option_groups": _list(_object({"label": _plain(75), "options": _MENU}), 100),
}
_TICKED = {"options": _list(_option(_text(75)), 10)}
_TYPED: dict[str, Rule] = {
    "placeholder": _plain(150),
    "initial_value": _string(inputs.MAX_TYPED, 0),
    "dispatch_action_config": _anything,
}
_PICKERS = {
    "static_select": _input("static_select", None, **_SELECT),
    "multi_static_select": _input("multi_static_select", None, **_SELECT, max_selected_items=_anything),
    "radio_buttons": _input("radio_buttons", _TICKED, confirm=_CONFIRM),
    "checkboxes": _input("checkboxes", _TICKED, confirm=_CONFIRM),
    "multi_users_select": _input("multi_users_select", None, **_PICKED, max_selected_items=_anything),
    "conversations_select": _input(
        "conversations_select", None, **_PICKED, filter=_anything, default_to_current_conversation=_FLAG
    ),
} | {k: _input(k, None, **_PICKED) for k in ("users_select", "channels_select", "datepicker", "timepicker")}
_TEXT_INPUTS = {
    "plain_text_input": _input(
        "plain_text_input", None, **_TYPED, multiline=_FLAG, min_length=_length, max_length=_length
    ),
    "email_text_input": _input("email_text_input", None, **_TYPED),
    "url_text_input": _input("url_text_input", None, **_TYPED),
    "number_input": _input(
        "number_input", {"is_decimal_allowed": _FLAG}, **_TYPED, min_value=_ID, max_value=_ID
    ),
}
_CLICKED = _PICKERS | {
    "button": _object(
        {"text": _plain(75)},
        action_id=_ID,
        value=_string(2000),
        url=_URL,
        style=_STYLE,
        confirm=_CONFIRM,
        accessibility_label=_string(75),
    ),
    "overflow": _object({"options": _list(_option(_plain(75)), 5)}, action_id=_ID, confirm=_CONFIRM),
}
_PICTURE = {"image_url": _URL, "alt_text": _string(2000)}


def _rich(**required: Rule) -> Rule:
    return _object(required, style=_anything)


_UNLIMITED = 1_000_000
_RUNS = _list(
    _typed(
        text=_rich(text=_string(_UNLIMITED)),
        link=_object({"url": _URL}, text=_anything, style=_anything, unsafe=_FLAG),
        emoji=_object({"name": _ID}, unicode=_ID, style=_anything),
        date=_object({"timestamp": _anything, "format": _ID}, fallback=_ID, url=_URL, style=_anything),
        user=_rich(user_id=_ID),
        usergroup=_rich(usergroup_id=_ID),
        channel=_rich(channel_id=_ID),
        broadcast=_rich(range=_one_of("here", "channel", "everyone")),
    ),
    _UNLIMITED,
    0,
)
_PARAGRAPH = _object({"elements": _RUNS}, border=_anything)
_RICH_PART = _typed(
    rich_text_section=_PARAGRAPH,
    rich_text_quote=_PARAGRAPH,
    rich_text_preformatted=_PARAGRAPH,
    rich_text_list=_object(
        {"style": _one_of("bullet", "ordered"), "elements": _list(_PARAGRAPH, _UNLIMITED)},
        indent=_anything,
        offset=_anything,
        border=_anything,
    ),
)
_BLOCKS = {
    "section": _object(
        {},
        block_id=_ID,
        text=_text(3000),
        fields=_list(_text(2000), 10),
        accessory=_typed(image=_object(_PICTURE), **_CLICKED),
        expand=_FLAG,
    ),
    "header": _object({"text": _plain(150)}, block_id=_ID),
    "divider": _object({}, block_id=_ID),
    "context": _object({"elements": _list(_text(3000, image=_object(_PICTURE)), 10)}, block_id=_ID),
    "actions": _object({"elements": _list(_typed(**_CLICKED), 25)}, block_id=_ID),
    "image": _object(_PICTURE, block_id=_ID, title=_plain(2000)),
    "rich_text": _object({"elements": _list(_RICH_PART, _UNLIMITED)}, block_id=_ID),
    "input": _object(
        {"label": _plain(2000), "element": _typed(**_PICKERS, **_TEXT_INPUTS)},
        block_id=_ID,
        hint=_plain(2000),
        optional=_FLAG,
        dispatch_action=_FLAG,
    ),
}
_MAX_MARKDOWN = 12_000
_MESSAGE = _list(_typed(**_BLOCKS, markdown=_object({"text": _string(_MAX_MARKDOWN)}, block_id=_ID)), 50, 0)
_VIEW_BLOCKS = {"blocks": _list(_typed(**_BLOCKS), 100, 0)}
_VIEW: dict[str, Rule] = {
    "private_metadata": _string(3000, 0),
    "callback_id": _string(255, 0),
    "external_id": _ID,
}
_VIEWS = {
    "home": _object(_VIEW_BLOCKS, **_VIEW),
    "modal": _object(
        _VIEW_BLOCKS | {"title": _plain(24)},
        **_VIEW,
        submit=_plain(24),
        close=_plain(24),
        clear_on_close=_FLAG,
        notify_on_close=_FLAG,
    ),
}


def _unique(what: str, values: Iterable[object]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            _refuse("blocks", f"repeat the {what} {value}")


def _check_together(blocks: list[Json]) -> None:
    with_ids(blocks)
    _unique("block_id", (block["block_id"] for block in blocks))
    _unique("action_id", ((block["block_id"], element["action_id"]) for block, element in controls(blocks)))
    if any(block["type"] == "section" and not block.keys() & {"text", "fields"} for block in blocks):
        _refuse("section", "needs text or fields")
    if sum(len(block["text"]) for block in blocks if block["type"] == "markdown") > _MAX_MARKDOWN:
        _refuse("markdown", f"is over {_MAX_MARKDOWN} characters in all")
    for _, element in controls(blocks):
        offered = options(element)
        if element["type"].endswith("static_select") and not offered:
            _refuse(element["action_id"], "needs options")
        chosen = (
            [element["initial_option"]] if "initial_option" in element else element.get("initial_options", [])
        )
        if any(option not in offered for option in chosen):
            _refuse(element["action_id"], "has an initial option that is not exactly one of its options")


def message_blocks(blocks: Any) -> list[Json]:
    _MESSAGE(blocks, "blocks")
    _check_together(blocks)
    return list(blocks)


def view(body: Any, kind: str) -> Json:
    try:
        _typed(**{kind: _VIEWS[kind]})(body, "view")
        _check_together(body["blocks"])
        if kind == "modal" and "submit" not in body and any(b["type"] == "input" for b in body["blocks"]):
            _refuse("view", "has inputs and no submit")
    except SlackError as error:
        raise SlackError("invalid_arguments", error.detail) from None
    return dict(body)
