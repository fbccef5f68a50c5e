// The page's own parts, which Slack does not have: things to try, the mailbox's login, the SMTP server's mail.
import { say } from "./composer.js";
import { h, keep } from "./dom.js";
import { nameOf, setup, store } from "./store.js";

export function suggestions(channel) {
  const colleague = setup.people.find((person) => person.id !== store.me).id;
  const chip = ({ label, text, by_colleague }) => {
    const person = by_colleague ? colleague : store.me;
    const title = by_colleague ? `${nameOf(colleague)} posts: ${text}` : text;
    return h("button.chip", { title, onclick: () => say({ channel: channel.id }, text, { person }) }, label);
  };
  const offered = channel.is_im ? setup.mail_examples : setup.report_examples;
  return keep("suggestions", [store.me, channel.id], () => h(".suggestions", h("small", "Try"), offered.map(chip)));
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
