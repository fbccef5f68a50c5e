from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.trackers.markup import document, headline, markdown
from schemas.trackers import Ticket
from tests.support.trackers import adf_texts

LINK = "https://acme.example/p1?a=(b)"
PIECES = ["@ada", "#12", "GH-3", "![x](https://x.example)", "[x](https://x.example)", "<img src=x>", "-->"]
PIECES += ["`", "```", "`" * 300, "~~~", "\n", "\r", "\u2028", "\t", "    ", "\\", "**", "_", "\u202e", "汉"]
hostile = st.lists(st.sampled_from(PIECES)).map("".join)
tickets = st.builds(
    Ticket,
    key=st.just("k"),
    title=hostile,
    text=hostile,
    fields=st.lists(st.tuples(hostile, hostile), max_size=3),
    link=st.just(LINK),
    confidential=st.just(False),
)


@given(tickets, st.sampled_from([1500, 65000]))
def test_what_people_wrote_never_leaves_its_code_in_markdown(ticket, limit):
    blocks = MarkdownIt().parse(markdown(ticket, limit))
    inline = [token for block in blocks for token in block.children or []]
    assert {block.type.split("_")[0] for block in blocks} <= {
        "fence",
        "paragraph",
        "inline",
        "bullet",
        "list",
    }
    assert {token.type.split("_")[0] for token in inline} <= {"text", "code", "strong", "link"}
    assert [token.attrs["href"] for token in inline if token.type == "link_open"] == [LINK]
    assert not set("@#-/<`") & set("".join(token.content for token in inline if token.type == "text"))


@given(tickets)
def test_a_jira_document_is_valid_and_links_only_back(ticket):
    marks = [mark for node in adf_texts(document(ticket, 32767)) for mark in node.get("marks", [])]
    assert [mark["attrs"]["href"] for mark in marks if mark["type"] == "link"] == [LINK]


def test_a_title_mentions_no_one_and_reads_the_same():
    title = headline("请@ada see\n#12, GH-3 \u202eor a@b.example in C#", 255)
    assert title == "请@\u200bada see #\u200b12, GH-\u200b3 or a@b.example in C#"


def test_a_long_report_keeps_its_start_and_its_end():
    body = markdown(Ticket(key="k", title="t", text=f"start {'x' * 99999} end", confidential=False), 65536)
    assert "start" in body and " end" in body and 50000 < len(body) <= 65536
