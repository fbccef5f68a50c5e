// The modal on top of the person's stack.
import { drawBlocks } from "./blocks.js";
import { arrange, h, iconButton, keep } from "./dom.js";
import { act, setup, store, update } from "./store.js";
import { plain } from "./text.js";

const dialog = document.querySelector("#modal");
const close = () => act({ do: "close" });
const enteredByView = new Map();

dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  close();
});

function form(view, entered) {
  const inputs = view.blocks.filter((block) => block.type === "input");
  const current = () => Object.fromEntries([...entered].filter(([id]) => inputs.some((block) => block.block_id === id)));
  const values = structuredClone(view.values);
  for (const { block_id, element } of inputs) {
    if (entered.has(block_id)) values[block_id][element.action_id] = entered.get(block_id);
  }
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    await act({ do: "submit", view: view.id, values: current() });
    submit.disabled = false;
  };
  const submit = view.submit && h("button.button.primary", plain(view.submit));
  return h(
    "form",
    { onsubmit, novalidate: true },
    h("header", h("img", { src: "/static/logo.svg", alt: "" }), h("h2", { id: "modal-title" }, plain(view.title)), iconButton("close", "Dismiss", close)),
    h(".body", drawBlocks(view.blocks, { where: { view: view.id }, values, errors: view.errors, enter: (id, value) => entered.set(id, value) })),
    h(
      "footer",
      loginFiller(inputs, entered),
      h("button.button", { type: "button", onclick: close }, view.close ? plain(view.close) : view.submit ? "Cancel" : "Close"),
      submit,
    ),
  );
}

// The page's own convenience: it types the demo mailbox's login into a form that asks for one.
function loginFiller(inputs, entered) {
  const login = setup.logins[store.me];
  if (!Object.keys(login).every((id) => inputs.some((block) => block.block_id === id))) return null;
  const onclick = () => {
    for (const [id, value] of Object.entries(login)) entered.set(id, value);
    update({ fillings: store.fillings + 1 });
  };
  return h("button.chip", { type: "button", onclick }, "Fill in the demo login");
}

export function drawModal() {
  const view = store.workspace.modal;
  if (!view) return dialog.close();
  if (!enteredByView.has(view.id)) enteredByView.set(view.id, new Map());
  const before = dialog.firstChild;
  arrange(dialog, [keep("modal", [view.id, view.hash, view.errors, store.fillings], () => form(view, enteredByView.get(view.id)))]);
  if (dialog.open && dialog.firstChild === before) return;
  if (!dialog.open) dialog.showModal();
  const field = ":is(input, textarea, select)";
  (dialog.querySelector(`.invalid ${field}`) ?? dialog.querySelector(field) ?? dialog.querySelector("footer button")).focus({
    preventScroll: !Object.keys(view.errors).length,
  });
}
