// Block Kit's layout blocks.
import { control } from "./controls.js";
import { h } from "./dom.js";
import { act } from "./store.js";
import { plain, richText, textObject } from "./text.js";

// The page loads nothing from elsewhere, so a picture shows as its description.
const picture = (element) => h("span.quiet", `[${element.alt_text}]`);

/**
 * `where` names the message or view to the server. A view also has `values` and `errors` by block id,
 * and a form has `enter`, which takes what is typed into it.
 */
export function drawBlocks(blocks, { where, values = {}, errors = {}, enter }) {
  const element = (block, each) => {
    if (each.type === "image") return picture(each);
    const { block_id } = block;
    const send = (value) => act({ do: "use", ...where, block_id, action_id: each.action_id, value });
    const choose = (value) => {
      if (block.type === "input") enter?.(block_id, value);
      if (block.type !== "input" || block.dispatch_action) send(value);
    };
    return control({ ...each, label: block.label && plain(block.label) }, values[block_id]?.[each.action_id], choose);
  };

  const draw = {
    header: (block) => h("h3", plain(block.text)),
    divider: () => h("hr"),
    image: picture,
    markdown: (block) => h(".text", block.text),
    rich_text: richText,
    context: (block) => h(".context", block.elements.map((each) => (each.type === "image" ? picture : textObject)(each))),
    actions: (block) => h(".actions", block.elements.map((each) => element(block, each))),
    section: (block) =>
      h(
        ".section",
        h("div", block.text && textObject(block.text), block.fields && h(".fields", block.fields.map(textObject))),
        block.accessory && element(block, block.accessory),
      ),
    input: (block) =>
      h(
        Object.hasOwn(errors, block.block_id) ? ".input.invalid" : ".input",
        { "data-block": block.block_id },
        h("strong", plain(block.label), block.optional && h("span.quiet", " (optional)")),
        element(block, block.element),
        Object.hasOwn(errors, block.block_id) && h("small.warn", { role: "alert" }, errors[block.block_id]),
        block.hint && h("small", plain(block.hint)),
      ),
  };
  return h(".blocks", blocks.map((block) => draw[block.type](block)));
}
