// Menus, confirmations and notices.
import { h } from "./dom.js";

let noticeTimer;

export function notify(text, { lasting = false } = {}) {
  const notice = document.querySelector("#notice");
  notice.textContent = text;
  notice.hidePopover(); // Showing it afresh puts it above an open dialog.
  notice.showPopover();
  clearTimeout(noticeTimer);
  if (!lasting) noticeTimer = setTimeout(() => notice.hidePopover(), 6000);
}

/** Each item is `{ label, run, danger }`. */
export function menu(anchor, items, kind = "") {
  const choose = (item) => () => {
    list.hidePopover();
    item.run();
  };
  const list = h(
    `.menu.${kind}`,
    { popover: "auto", role: "menu", ontoggle: (event) => event.newState === "closed" && list.remove() },
    items.map((item) =>
      h(item.danger ? "button.warn" : "button", { type: "button", role: "menuitem", onclick: choose(item) }, item.label),
    ),
  );
  (anchor.closest("dialog") ?? document.body).append(list);
  list.showPopover();
  const box = anchor.getBoundingClientRect();
  const fitsBelow = box.bottom + list.offsetHeight + 12 < innerHeight;
  list.style.top = `${Math.max(8, fitsBelow ? box.bottom + 4 : box.top - list.offsetHeight - 4)}px`;
  list.style.left = `${Math.max(8, Math.min(box.left, innerWidth - list.offsetWidth - 12))}px`;
  list.firstChild.focus();
}

export function confirmed({ title, text, yes, no = "Cancel", danger }) {
  return new Promise((resolve) => {
    const answer = (label, style, value) => h(`button.button.${style}`, { onclick: () => dialog.close(value) }, label);
    const dialog = h(
      "dialog.confirm",
      { role: "alertdialog" },
      h("header", h("h2", title)),
      h(".body", text),
      h("footer", answer(no, "", ""), answer(yes, danger ? "danger" : "primary", "yes")),
    );
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
    document.body.append(dialog);
    dialog.showModal();
  });
}
