// Lays out the page, and redraws it when the workspace or the selection changes.
import { drawBlocks } from "./blocks.js";
import { composer } from "./composer.js";
import { arrange, h, icon, iconButton, keep } from "./dom.js";
import { mailGuide, receivedList, suggestions, triageGuide, welcome } from "./guide.js";
import { avatar, drawMessage } from "./messages.js";
import { drawModal } from "./modal.js";
import { act, become, setup, store, update } from "./store.js";

const $ = (selector) => document.querySelector(selector);
const read = new Map(); // how many messages each conversation had when it was last on show

const conversation = (place) => store.workspace.channels.find((each) => each.is_im === (place === "dm"));

function go(place, person = store.me) {
  update({ place, thread: place === store.place && place === "channel" ? store.thread : null });
  if (place === "home" || place === "dm") act({ do: "open", tab: place === "dm" ? "messages" : "home" }, person);
}

function drawNavigation() {
  const dm = conversation("dm");
  if (store.place === "dm") read.set(dm.id, dm.messages.length);
  const unread = dm.messages.length - (read.get(dm.id) ?? 0);
  const sent = store.workspace.received.length;
  const item = (place, symbol, label, count) =>
    h("button", { "aria-current": store.place === place, onclick: () => go(place) }, icon(symbol), label, count > 0 && h("span.count", { "aria-hidden": true }, `${count}`));
  const places = () =>
    h(
      "div",
      h("h4", "Channels"),
      item("channel", "hash", conversation("channel").name),
      h("h4", "Gatepost"),
      item("home", "home", "Home"),
      item("dm", "chat", "Messages", unread),
      h("h4", "Outside Slack"),
      item("smtp", "mail", "SMTP server", sent),
    );
  const person = ({ id, name }) => {
    const onclick = () => {
      become(id);
      go(store.place, id);
    };
    return h("button", { "aria-pressed": id === store.me, onclick }, avatar(id), name);
  };
  arrange($("#places"), [keep("places", [store.place, unread, sent], places)]);
  arrange($("#people"), [keep("people", store.me, () => h("div", h("h4", "You are"), setup.people.filter(({ id }) => id in setup.logins).map(person)))]);
}

function heading(slot, title, about, ...extras) {
  return keep(`${slot} heading`, [title, about], () => h("header", h("h2", title), h("span.quiet", about), extras));
}

/** A scrolling list that stays at its end while the reader does. */
function timeline(key, nodes, kind) {
  const list = keep(`${kind} timeline`, key, () => h(`.scroll.${kind}`, { role: "log" }));
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 80;
  const last = list.lastChild?.dataset.ts;
  arrange(list, nodes);
  if (atEnd || list.lastChild?.dataset.ts !== last) {
    // Of a message taller than the window, show the start.
    queueMicrotask(() => list.lastChild?.scrollIntoView({ block: "start" }));
  }
  return list;
}

function conversationPane(channel) {
  const [title, about] = channel.is_im ? ["Gatepost", "Your mail, seen only by you"] : [`# ${channel.name}`, "Report a problem here"];
  return [
    heading("main", title, about),
    timeline(channel.id, [welcome(channel), channel.messages.map((message) => drawMessage(message))], "conversation"),
    suggestions(channel),
    composer({ channel: channel.id }, `Message ${title.replace("# ", "#")}`),
  ];
}

function threadPane(root) {
  const count = root.replies.length;
  const rule = keep("rule", count, () => h(".rule", count === 1 ? "1 reply" : `${count || "No"} replies`));
  return [
    heading("side", "Thread", "", iconButton("close", "Close thread", () => update({ thread: null }))),
    timeline(root.ts, [drawMessage(root, true), rule, root.replies.map((reply) => drawMessage(reply, true))], "thread"),
    composer({ channel: root.channel, ts: root.ts }, "Reply…"),
  ];
}

function homePane() {
  const { home } = store.workspace;
  const sheet = keep("home", home, () => h(".sheet", home ? drawBlocks(home.blocks, { where: { view: home.id }, values: home.values }) : h("p.quiet", "Loading…")));
  return [heading("main", "Home", "Gatepost's App Home"), arrange(keep("home scroll", store.me, () => h(".scroll")), [sheet])];
}

function smtpPane() {
  const list = keep("smtp", store.workspace.received.length, () => h(".scroll", h(".sheet", receivedList())));
  return [heading("main", "SMTP server", "Every mail that it has accepted. None goes any further."), list];
}

function redraw() {
  if (!store.workspace) return;
  const channel = ["channel", "dm"].includes(store.place) && conversation(store.place);
  const find = (ts) => channel && channel.messages.find((message) => message.ts === ts);
  if (find(store.awaited)?.replies?.length) Object.assign(store, { thread: store.awaited, awaited: null });
  const root = find(store.thread);
  const guide = () => [heading("side", "Guide", ""), ["dm", "smtp"].includes(store.place) ? mailGuide() : triageGuide()];

  drawNavigation();
  arrange($("main"), channel ? conversationPane(channel) : store.place === "home" ? homePane() : smtpPane());
  arrange($("aside"), root ? threadPane(root) : guide());
  document.body.classList.toggle("threaded", Boolean(root));
  drawModal();
}

document.addEventListener("redraw", redraw);
become(store.me);
