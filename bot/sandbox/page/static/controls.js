// Block Kit's interactive elements. Each is drawn from the element, its value, and what to call with a new one.
import { h, icon, iconButton } from "./dom.js";
import { confirmed, menu } from "./overlays.js";
import { setup, store } from "./store.js";
import { follow, plain, textObject } from "./text.js";

function choices(element) {
  if (element.type.includes("users")) return setup.people.map(({ id, name }) => ({ value: id, label: name }));
  if (/^(channels|conversations)/.test(element.type)) {
    return store.workspace.channels.filter((each) => each.name).map(({ id, name }) => ({ value: id, label: `#${name}` }));
  }
  const options = element.options ?? element.option_groups.flatMap((group) => group.options);
  return options.map((option) => ({ ...option, label: plain(option.text) }));
}

function button(element, _value, choose) {
  const onclick = () => {
    if (element.url) follow(element.url);
    choose(null);
  };
  return h(`button.button.${element.style ?? ""}`, { type: "button", onclick }, plain(element.text));
}

function overflow(element, _value, choose) {
  const items = choices(element).map(({ label, value, url }) => ({
    label,
    run: () => {
      if (url) follow(url);
      choose(value);
    },
  }));
  const opener = iconButton("more", "More options", () => menu(opener, items));
  opener.className = "button square";
  return opener;
}

function select(element, value, choose) {
  const placeholder = element.placeholder ? plain(element.placeholder) : "Select an option";
  const list = h(
    "select",
    { "aria-label": element.label ?? placeholder, onchange: () => choose(list.value) },
    h("option", { hidden: true }, placeholder),
    choices(element).map((choice) => h("option", { value: choice.value, selected: choice.value === value }, choice.label)),
  );
  return h("span.select", list, icon("down"));
}

let groups = 0;

function ticks(element, value, choose) {
  const type = element.type === "radio_buttons" ? "radio" : "checkbox";
  const name = `group-${groups++}`;
  const onchange = () => {
    const ticked = [...group.querySelectorAll(":checked")].map((box) => box.value);
    choose(type === "radio" ? ticked[0] : ticked);
  };
  const group = h(
    ".ticks",
    { role: "group", "aria-label": element.label, onchange },
    choices(element).map((choice) =>
      h(
        "label",
        h("input", { type, name, value: choice.value, checked: [value].flat().includes(choice.value) }),
        h("span", choice.text ? textObject(choice.text) : choice.label, choice.description && h("small", textObject(choice.description))),
      ),
    ),
  );
  return group;
}

const typed = (type) => (element, value, choose) => {
  const box = h(element.multiline ? "textarea" : "input", {
    type: !element.multiline && type,
    rows: element.multiline && 6,
    autocomplete: "off",
    placeholder: element.placeholder && plain(element.placeholder),
    "aria-label": element.label,
    oninput: () => choose(box.value),
  });
  box.value = value ?? "";
  return box;
};

const DRAW = {
  button,
  overflow,
  static_select: select,
  users_select: select,
  channels_select: select,
  conversations_select: select,
  multi_static_select: ticks,
  multi_users_select: ticks,
  radio_buttons: ticks,
  checkboxes: ticks,
  plain_text_input: typed("text"),
  email_text_input: typed("email"),
  url_text_input: typed("url"),
  number_input: typed("number"),
  datepicker: typed("date"),
  timepicker: typed("time"),
};

function initialValue(element) {
  const value = Object.entries(element).find(([name]) => name.startsWith("initial_"))?.[1];
  return Array.isArray(value) ? value.map((item) => item.value ?? item) : (value?.value ?? value);
}

export function control(element, value, choose) {
  const { title, text, confirm, deny, style } = element.confirm ?? {};
  const agreed = () =>
    confirmed({ title: plain(title), text: textObject(text), yes: plain(confirm), no: plain(deny), danger: style === "danger" });
  const guarded = async (chosen) => (await agreed()) && choose(chosen);
  return DRAW[element.type](element, value ?? initialValue(element), element.confirm ? guarded : choose);
}
