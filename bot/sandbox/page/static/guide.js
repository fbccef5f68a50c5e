// The page's own parts, which Slack does not have: things to try, the mailbox's login, the SMTP server's mail.
import { say } from "./composer.js";
import { h, keep } from "./dom.js";
import { setup, store } from "./store.js";

const examples = (channel) => (channel.is_im ? setup.mail_examples : setup.report_examples);

/** The attributes of a button that types an example. */
function typing(channel, { text, by }) {
  const person = setup.people.find(({ name }) => name === by)?.id ?? store.me;
  const title = `${by ? `${by} posts` : "You type"}: ${text}`;
  return { title, onclick: () => say({ channel: channel.id }, text, { person }) };
}

export function suggestions(channel) {
  const chip = (example) => h("button.chip", typing(channel, example), example.label);
  return keep("suggestions", [store.me, channel.id], () => h(".suggestions", h("small", "Try"), examples(channel).map(chip)));
}

/** The top of a conversation. While that is empty, it fills the room with the examples. */
export function welcome(channel) {
  const [title, opening] = channel.is_im
    ? ["Your mail agent", "Sign in to the demo mailbox, then read and answer its mail. Nothing is sent without your click."]
    : [`This is #${channel.name}`, "Describe a problem in any words, or click an example. Gatepost answers in the thread."];
  const empty = channel.messages.length === 0;
  const tile = (example) => h("button.tile", typing(channel, example), h("strong", example.label), h("span", example.about ?? example.text));
  return keep("welcome", [store.me, channel.id, empty], () =>
    h(
      empty ? ".welcome.empty" : ".welcome",
      empty && h("img", { src: "/static/logo.svg", alt: "" }),
      h("h3", title),
      h("p.quiet", opening),
      empty && h(".tiles", examples(channel).map(tile)),
    ),
  );
}

const note = (title, ...content) => h("section.note", h("h4", title), content);

function modelNote() {
  if (setup.model) return note("Chat model", h("p", "Reports and mail conversations go to ", h("code", setup.model), "."));
  return note(
    "Running on the built-in model",
    h("p", "It triages on this machine, with no key. The mail commands and forms need no model."),
    h("p", h("strong", "These need a chat model: "), "asking for mail in your own words, summaries, drafts written for you, and next actions written for each report."),
    h("p", "Set ", h("code", "OPENAI_API_KEY"), ", or ", h("code", "OPENAI_BASE_URL"), " and ", h("code", "GATEPOST_MODEL"), " for a local server, and start the demo again."),
  );
}

export function triageGuide() {
  const steps = [
    "Post a report, or click an example. The answer comes in its thread.",
    "If Gatepost asks for more, reply there or edit your message.",
    ["Take it and resolve it. The queue is in Home and ", h("code", "/triage list"), "."],
    "Switch person to see what a colleague sees.",
  ];
  return keep("triage guide", null, () =>
    h(
      ".notes",
      note("Triage", h("ol", steps.map((step) => h("li", step)))),
      modelNote(),
      note("Nothing is scripted", h("p", "This page is a stand-in for Slack. Behind it runs the same bot that you would install, with real IMAP and SMTP servers. All of it is erased when you stop the demo.")),
    ),
  );
}

const table = (rows) => h("dl", rows.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));

function receivedMail(mail) {
  return h(
    "article.received",
    h("strong", mail.subject || "(no subject)"),
    table([["From", mail.sender], ["To", mail.recipients.join(", ")], ["Replies to", mail.in_reply_to], ["Files", mail.attachments.join(", ")]]),
    h("p.text", mail.body.trim()),
    h("details", h("summary", "Source"), h("pre", mail.source)),
  );
}

export function receivedList() {
  const { received } = store.workspace;
  return received.length ? received.map(receivedMail).reverse() : h("p.quiet", "Nothing yet. No mail leaves until its owner clicks Send.");
}

export function mailGuide() {
  const { address, password, imap, smtp } = setup.logins[store.me];
  return keep("mail guide", [store.me, store.workspace.received.length], () =>
    h(
      ".notes",
      note("Your demo mailbox", table([["Address", address], ["Password", password], ["IMAP", imap], ["SMTP", smtp]].map(([name, value]) => [name, h("code", value)]))),
      note("Received by the SMTP server", receivedList()),
      modelNote(),
    ),
  );
}
