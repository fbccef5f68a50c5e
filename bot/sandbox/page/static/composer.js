// The box that messages and commands are typed in.
import { h, icon, iconButton, keep } from "./dom.js";
import { sendsOnEnter } from "./messages.js";
import { notify } from "./overlays.js";
import { act, setup, store, update } from "./store.js";

const MAX_UPLOAD = 25 * 2 ** 20;

export async function say(where, text, { files, person } = {}) {
  const answer = await act({ do: "say", ...where, text, files }, person);
  if (answer?.ts && !where.ts) update({ awaited: answer.ts });
  return answer;
}

function base64(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve([file.name, reader.result.split(",")[1] ?? ""]);
    reader.readAsDataURL(file);
  });
}

function build(where, placeholder) {
  const send = async () => {
    const text = box.value.trim();
    const chosen = [...picker.files];
    if (!text && !chosen.length) return;
    if (chosen.reduce((sum, file) => sum + file.size, 0) > MAX_UPLOAD) return notify("The demo takes up to 25 MB of files at once.");
    box.value = picker.value = "";
    refresh();
    const files = Object.fromEntries(await Promise.all(chosen.map(base64)));
    if (!(await say(where, text, { files }))) box.value ||= text;
  };
  const hint = ({ command, usage_hint, description }) => {
    const onclick = () => {
      box.value = `${command} `;
      box.focus();
    };
    return h("button", { onclick }, h("strong", command), ` ${usage_hint ?? ""}`, h("small", description));
  };
  const refresh = () => {
    const word = box.value.split(" ")[0];
    hints.replaceChildren(...setup.commands.filter((each) => word && !where.ts && each.command.startsWith(word)).map(hint));
    attached.replaceChildren(...[...picker.files].map((file) => h("span.attached", icon("file"), file.name)));
  };
  const onkeydown = (event) => sendsOnEnter(event) && send();
  const box = h("textarea", { rows: 1, placeholder, "aria-label": placeholder, oninput: refresh, onkeydown });
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: refresh });
  const [hints, attached] = [h(".hints.menu"), h("div")];
  return h(
    ".composer",
    hints,
    attached,
    h(".line", iconButton("plus", "Attach a file", () => picker.click()), box, iconButton("send", "Post", send)),
    picker,
  );
}

export function composer(where, placeholder) {
  return keep(`composer ${store.me} ${where.channel} ${where.ts}`, null, () => build(where, placeholder));
}
