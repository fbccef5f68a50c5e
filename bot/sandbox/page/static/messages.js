// One message, with its reactions, its tools and the way into its thread.
import { drawBlocks } from "./blocks.js";
import { h, icon, iconButton, keep } from "./dom.js";
import { confirmed, menu } from "./overlays.js";
import { act, nameOf, setup, store, update } from "./store.js";
import { asTyped, clock, emoji, mrkdwn } from "./text.js";

const QUICK_REACTIONS = ["+1", "eyes", "white_check_mark", "pray", "tada", "fire"];

export function avatar(id) {
  if (id === setup.bot) return h("img.avatar", { src: "/static/logo.svg", alt: "" });
  const index = setup.people.findIndex((person) => person.id === id);
  return h(`span.avatar.person-${index}`, { "aria-hidden": true }, index >= 0 && nameOf(id)[0]);
}

export function sendsOnEnter(event) {
  const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (sends) event.preventDefault();
  return sends;
}

function editor(message, where) {
  const stop = () => update({ editing: null });
  const save = async () => box.value.trim() && (await act({ do: "edit", ...where, text: box.value })) && stop();
  const onkeydown = (event) => (event.key === "Escape" ? stop() : sendsOnEnter(event) && save());
  const box = h("textarea", { "aria-label": "Edit message", rows: 3, onkeydown }, asTyped(message.text));
  queueMicrotask(() => box.focus());
  return h(".input", box, h(".actions", h("button.button", { onclick: stop }, "Cancel"), h("button.button.primary", { onclick: save }, "Save")));
}

function tools(message, where, inThread) {
  const remove = async () => {
    const question = { title: "Delete message", text: "This cannot be undone.", yes: "Delete", danger: true };
    if (await confirmed(question)) act({ do: "delete", ...where });
  };
  const mine = [
    { label: "Edit message", run: () => update({ editing: `${inThread}${message.ts}` }) },
    { label: "Delete message", run: remove, danger: true },
  ];
  const shortcuts = setup.shortcuts.map(({ name, callback_id }) => ({ label: name, run: () => act({ do: "shortcut", ...where, callback_id }) }));
  const reactions = QUICK_REACTIONS.map((name) => ({ label: emoji(name), run: () => act({ do: "react", ...where, name }) }));
  return h(
    ".tools",
    iconButton("smile", "Add reaction", (event) => menu(event.currentTarget, reactions, "row")),
    !inThread && iconButton("chat", "Reply in thread", () => update({ thread: message.thread_ts ?? message.ts })),
    iconButton("more", "More actions", (event) => menu(event.currentTarget, [...shortcuts, ...(message.user === store.me ? mine : [])])),
  );
}

function reaction({ name, users }, where) {
  const title = `${users.map(nameOf).join(", ")} reacted with :${name}:`;
  const onclick = () => act({ do: "react", ...where, name });
  return h("button.reaction", { title, "aria-pressed": users.includes(store.me), onclick }, emoji(name), h("b", `${users.length}`));
}

function threadLink({ ts, replies }) {
  const authors = [...new Set(replies.map((reply) => reply.user))];
  const count = replies.length === 1 ? "1 reply" : `${replies.length} replies`;
  return h("button.replies", { onclick: () => update({ thread: ts }) }, authors.map(avatar), count);
}

function body(message, where) {
  // A person's blocks repeat their text without its formatting.
  if (message.from_bot && message.blocks) return drawBlocks(message.blocks, { where });
  return h("div", mrkdwn(message.text), message.edited && !message.from_bot && h("small", " (edited)"));
}

function build(message, inThread, editing) {
  const where = { channel: message.channel, ts: message.ts };
  const gone = message.subtype === "tombstone";
  return h(
    `article.message.${message.ephemeral ? "ephemeral" : ""}.${message.from_bot ? "from-bot" : ""}`,
    { "data-ts": message.ts },
    avatar(message.user),
    h(
      ".said",
      !gone && h(
        "header",
        h("strong", nameOf(message.user)),
        message.from_bot && h("span.tag", "APP"),
        h("time", clock(new Date(message.ts * 1000))),
        message.ephemeral && h("small", "Only visible to you"),
      ),
      gone ? h("span.quiet", message.text) : editing ? editor(message, where) : body(message, where),
      message.attachments?.map((each) => h("blockquote", each.blocks ? drawBlocks(each.blocks, { where }) : mrkdwn(each.text ?? ""))),
      message.files?.map((file) => h("span.attached", icon("file"), file.name)),
      h(
        ".after",
        message.reactions?.map((each) => reaction(each, where)),
        !inThread && message.replies.length > 0 && threadLink(message),
      ),
    ),
    !message.ephemeral && !gone && tools(message, where, inThread),
  );
}

export function drawMessage(message, inThread = false) {
  const key = `${inThread}${message.ts}`;
  const editing = store.editing === key;
  const shown = editing ? "editing" : [store.me, { ...message, replies: message.replies.map((reply) => reply.user) }];
  const node = keep(key, shown, () => build(message, inThread, editing));
  node.classList.toggle("opened", !inThread && store.thread === message.ts);
  return node;
}
