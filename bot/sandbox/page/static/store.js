// What the page knows, and its line to the server.
import { notify } from "./overlays.js";

export const setup = await (await fetch("/setup")).json();

export const store = {
  me: setup.people[0].id,
  workspace: null,
  place: "channel", // or "dm", "home", "smtp"
  thread: null,
  awaited: null, // the message whose thread opens when its first reply comes
  editing: null,
  fillings: 0, // how often the demo login has been typed into a form
};

export function update(changes) {
  Object.assign(store, changes);
  document.dispatchEvent(new Event("redraw"));
}

export function nameOf(id) {
  return id === setup.bot ? "Gatepost" : (setup.people.find((person) => person.id === id)?.name ?? id);
}

let socket;

export function become(me) {
  if (socket) {
    socket.onmessage = socket.onclose = null;
    socket.close();
  }
  const zone = new URLSearchParams({ tz: Intl.DateTimeFormat().resolvedOptions().timeZone });
  socket = new WebSocket(`ws://${location.host}/as/${me}/live?${zone}`);
  socket.onmessage = ({ data }) => update({ me, workspace: JSON.parse(data) });
  socket.onclose = () => notify("The demo has stopped. Start it again with: gatepost demo", { lasting: true });
}

/** Have a person do something. Resolves to the answer, or to null once the failure has been shown. */
export async function act(request, person = store.me) {
  try {
    const response = await fetch(`/as/${person}/act`, { method: "POST", body: JSON.stringify(request) });
    if (response.ok) return await response.json();
    notify(await response.text());
  } catch {
    notify("The demo is not answering.");
  }
  return null;
}
