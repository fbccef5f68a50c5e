// Slack's three kinds of text: plain_text, mrkdwn and rich_text.
import { h } from "./dom.js";
import { nameOf, setup, store, update } from "./store.js";

const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

export const emoji = (name) => (Object.hasOwn(setup.emoji, name) ? setup.emoji[name] : `:${name}:`);
const withEmoji = (text) => text.replace(/:([\w+-]+):/g, (_, name) => emoji(name));

export const clock = (date) => date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

function formatDate(seconds, format) {
  const date = new Date(seconds * 1000);
  const day = (options) => date.toLocaleDateString([], { year: "numeric", day: "numeric", ...options });
  const relative = new Intl.RelativeTimeFormat([], { numeric: "auto" });
  const daysAway = Math.round((new Date(date).setHours(0, 0, 0, 0) - new Date().setHours(0, 0, 0, 0)) / 864e5);
  const minutesAway = Math.round((date - Date.now()) / 6e4);
  const [size, unit] = [[1440, "day"], [60, "hour"]].find(([n]) => Math.abs(minutesAway) >= n) ?? [1, "minute"];
  const parts = {
    date_num: date.toLocaleDateString("sv"),
    date: day({ month: "long" }),
    date_short: day({ month: "short" }),
    date_long: day({ month: "long", weekday: "long" }),
    time: clock(date),
    time_secs: date.toLocaleTimeString(),
    ago: relative.format(Math.trunc(minutesAway / size), unit),
  };
  return format.replace(/\{(\w+?)(_pretty)?\}/g, (token, name, pretty) =>
    pretty && Math.abs(daysAway) <= 1 ? relative.format(daysAway, "day") : (parts[name] ?? token),
  );
}

export function follow(url) {
  const permalink = url.match(/^https:\/\/sandbox\.slack\.example\/archives\/(\w+)\/p(\d+)(\d{6})/);
  if (permalink) {
    const thread = new URL(url).searchParams.get("thread_ts") ?? `${permalink[2]}.${permalink[3]}`;
    update({ place: permalink[1].startsWith("D") ? "dm" : "channel", thread });
  } else if (isSafe(url)) open(url, "_blank", "noopener,noreferrer");
}

const isSafe = (url) => /^(https?:\/\/|mailto:)/i.test(url);

function link(url, label) {
  const onclick = (event) => {
    event.preventDefault();
    follow(url);
  };
  return isSafe(url) ? h("a", { href: url, title: url, rel: "noopener noreferrer", onclick }, label || url) : label || url;
}

const mention = (label, mine) => h(mine ? "span.mention.mine" : "span.mention", label);
const user = (id) => mention(`@${nameOf(id)}`, id === store.me);
const channel = (id) => mention(`#${store.workspace.channels.find((each) => each.id === id)?.name ?? "private"}`);

function control(inside) {
  const [target, ...rest] = unescaped(inside).split("|");
  const label = rest.join("|");
  const [kind, argument, format] = target.split("^");
  if (target.startsWith("@")) return user(target.slice(1));
  if (target.startsWith("#")) return channel(target.slice(1));
  if (kind === "!date") return formatDate(Number(argument), format ?? label);
  if (kind === "!subteam") return mention(label || `@${argument}`);
  return target.startsWith("!") ? mention(`@${target.slice(1)}`, true) : link(target, withEmoji(label));
}

const CONTROL = "<(?<control>(?:[@#!]|[a-z][a-z0-9+.-]*:)[^<>]*)>";
const MARKED = "(?<![\\p{L}\\p{N}])(?<mark>[*_~])(?<marked>(?!\\s)(?:<[^<>\\n]*>|[^\\n<])+?)\\k<mark>(?![\\p{L}\\p{N}])";
const INLINE = new RegExp(`${CONTROL}|\`(?<code>[^\`\\n]+)\`|${MARKED}`, "giu");
const IN_CODE = new RegExp(CONTROL, "giu");
const TAGS = { "*": "strong", _: "em", "~": "s", bold: "strong", italic: "em", strike: "s", code: "code" };

function inline(text, pattern = INLINE) {
  const words = (part) => (pattern === INLINE ? withEmoji(unescaped(part)) : unescaped(part));
  const nodes = [];
  let from = 0;
  for (const { 0: whole, index, groups } of text.matchAll(pattern)) {
    nodes.push(words(text.slice(from, index)));
    if (groups.control) nodes.push(control(groups.control));
    else if (groups.code) nodes.push(h("code", inline(groups.code, IN_CODE)));
    else nodes.push(h(TAGS[groups.mark], inline(groups.marked)));
    from = index + whole.length;
  }
  return [...nodes, words(text.slice(from))];
}

function quotes(text) {
  return text.split(/((?:^(?:>|&gt;).*\n?)+)/m).map((part, index) =>
    index % 2 ? h("blockquote", inline(part.replace(/^(?:>|&gt;) ?/gm, "").trimEnd())) : inline(part),
  );
}

export function mrkdwn(text) {
  const parts = text.split(/\n?```\n?([^]+?)\n?```\n?/);
  return h("span.text", parts.map((part, index) => (index % 2 ? h("pre", inline(part, IN_CODE)) : quotes(part))));
}

export const plain = (object) => (object.emoji === false ? object.text : withEmoji(object.text));
export const textObject = (object) => (object.type === "mrkdwn" ? mrkdwn(object.text) : h("span.text", plain(object)));

const RICH = {
  rich_text: (node) => h(".text", node.elements.map(richText)),
  rich_text_section: (node) => h("div", node.elements.map(richText)),
  rich_text_quote: (node) => h("blockquote", node.elements.map(richText)),
  rich_text_preformatted: (node) => h("pre", node.elements.map(richText)),
  rich_text_list: (node) =>
    h(
      `${node.style === "ordered" ? "ol" : "ul"}.${node.indent ? "nested" : ""}`,
      { start: node.offset && node.offset + 1 },
      node.elements.map((item) => h("li", richText(item))),
    ),
  text: (node) => node.text,
  link: (node) => link(node.url, node.text),
  emoji: (node) => emoji(node.name),
  user: (node) => user(node.user_id),
  channel: (node) => channel(node.channel_id),
  usergroup: (node) => mention(`@${node.usergroup_id}`),
  broadcast: (node) => mention(`@${node.range}`, true),
  date: (node) => formatDate(node.timestamp, node.format),
};

export function richText(node) {
  const styles = Object.keys(TAGS).filter((name) => node.style?.[name] === true);
  return styles.reduce((inner, name) => h(TAGS[name], inner), RICH[node.type](node));
}

/** A person's message as they would type it again. */
export function asTyped(text) {
  const retyped = (_, target, label) =>
    target.startsWith("@") ? `@${nameOf(target.slice(1)).split(" ")[0]}`
    : target.startsWith("#") ? `#${label}`
    : (label ?? target.replace(/^!/, "@"));
  return unescaped(text.replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, retyped));
}
