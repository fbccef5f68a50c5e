"""Reading Block Kit as a person would: the text on show and the things to click."""

from collections.abc import Iterator, Mapping
from typing import Any

from bot.sandbox.slack.markup import Link, Reading
from bot.sandbox.slack.wire import Json, new_id

# Parts of a block that are out of sight until something is clicked.
_FOLDED = {"confirm", "options", "option_groups"}


def controls(blocks: list[Json]) -> Iterator[tuple[Json, Json]]:
    """Each interactive element, with the block that holds it."""
    for block in blocks:
        if block["type"] == "actions":
            yield from ((block, element) for element in block["elements"])
        elif (element := block.get("element") or block.get("accessory")) and element["type"] != "image":
            yield block, element


def options(element: Json) -> list[Json]:
    return [
        option for group in element.get("option_groups", [element]) for option in group.get("options", [])
    ]


def with_ids(blocks: list[Json]) -> list[Json]:
    """Slack makes up the ids that an app leaves out."""
    for block in blocks:
        if "block_id" not in block:
            block["block_id"] = new_id("b")
    for _, element in controls(blocks):
        element.setdefault("action_id", new_id("a"))
    return blocks


def read(node: Any, reading: Reading) -> None:
    match node:
        case list():
            for child in node:
                read(child, reading)
        case {"type": "plain_text"}:
            reading.lines.append(node["text"])
        case {"type": "mrkdwn"}:
            parsed = not node.get("verbatim")
            reading.mrkdwn(node["text"], bare_links=parsed, bare_names=parsed)
        case {"type": "markdown"}:
            reading.markdown(node["text"])
        case {"type": "rich_text"}:
            reading.rich(node)
        case dict():
            if node.get("type") == "button" and "url" in node:
                reading.links.append(Link(node["url"], node["text"]["text"]))
            if "image_url" in node:
                reading.links.append(Link(node["image_url"], node.get("alt_text", "")))
            if "initial_value" in node:
                reading.lines.append(node["initial_value"])
            read([child for name, child in node.items() if name not in _FOLDED], reading)


class Surface:
    """A message or a view."""

    blocks: list[Json]
    handles: Mapping[str, str]

    def reading(self) -> Reading:
        reading = Reading(self.handles)
        read(self.blocks, reading)
        return reading

    @property
    def content(self) -> str:
        """All visible text. Escapes are undone, a link shows its label, and a mention stays `<@U…>`."""
        return "\n".join(self.reading().lines)

    @property
    def links(self) -> list[Link]:
        return self.reading().links

    @property
    def buttons(self) -> list[str]:
        return [
            element["text"]["text"] for _, element in controls(self.blocks) if element["type"] == "button"
        ]

    @property
    def options(self) -> list[str]:
        """The labels in its overflow menus, selects, radio buttons and checkboxes."""
        return [option["text"]["text"] for _, element in controls(self.blocks) for option in options(element)]
