// Strings become text nodes here, and nowhere is HTML parsed.

/** `h("button.primary", { onclick }, "Send")`. Attributes are optional, and false children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value || value === 0) node.setAttribute(name, value === true ? "true" : value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** Set the children, leaving in place those already there, so that focus and scrolling survive. */
export function arrange(parent, children) {
  const wanted = children.flat(Infinity).filter(Boolean);
  for (const child of [...parent.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
  return parent;
}

const built = new Map();

/** The node last built under this key, for as long as what it shows is unchanged. */
export function keep(key, shown, build) {
  const signature = JSON.stringify(shown);
  if (built.get(key)?.signature !== signature) built.set(key, { signature, node: build() });
  return built.get(key).node;
}

const ICONS = {
  hash: "M8 3 6 17M14 3l-2 14M3.5 7.5h14M2.5 12.5h14",
  home: "M3.5 9 10 3.5 16.5 9v7.5h-4.5v-5h-4v5h-4.5z",
  chat: "M3.5 4.5h13v9h-7l-3.5 3v-3h-2.5z",
  mail: "M3 5h14v10H3zM3 5.5l7 5.5 7-5.5",
  more: "M4.5 10h.01M10 10h.01M15.5 10h.01",
  close: "M5 5l10 10M15 5 5 15",
  send: "M4 10 3 4l14 6-14 6zM4 10h6",
  plus: "M10 4.5v11M4.5 10h11",
  smile: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM7.5 8.3v.2M12.5 8.3v.2M7 12c1.5 1.8 4.5 1.8 6 0",
  file: "M5 3h6.5L15 6.5V17H5zM11 3v4h4",
  down: "M6 8l4 4 4-4",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("class", `icon ${name}`);
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name, label, onclick) {
  return h("button.bare", { type: "button", title: label, "aria-label": label, onclick }, icon(name));
}
