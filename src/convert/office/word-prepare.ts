import { image } from "../markdown";
import { attribute, child, descendants, elements, nameOf, type XmlElement } from "../xml";
import { graphicMarkdown } from "./graphics";
import { latexOf } from "./math";
import type { Part } from "./parts";
import type { Role, Roles } from "./word-styles";

// mammoth reads a document's text, tables, links, fields and notes, but not its numbers, outline levels, equations or
// charts. Those are worked out here first, and left in the XML as bookmarks, which mammoth passes on.

export type Mark = Role | { kind: "inline"; markdown: string } | { kind: "block"; markdown: string | Promise<string> };

export const MARK_PREFIX = "pando:";

const RUN_PROPERTIES = new Set(["b", "i", "strike", "vertAlign", "rStyle"]);
/** Of no use here, and most of a file's bulk. */
const DROPPED = new Set([
  "sectPr",
  "tblPr",
  "tblGrid",
  "tblPrEx",
  "proofErr",
  "bookmarkStart",
  "bookmarkEnd",
  "lastRenderedPageBreak",
  "tcW",
  "tcBorders",
  "tcMar",
  "shd",
  "del",
  "moveFrom",
  "rt",
]);
const UNWRAPPED = new Set(["fldSimple", "dir", "bdo", "ruby", "rubyBase"]);

/** Returns the part's XML for mammoth, and adds to `marks`. */
export function prepare(root: XmlElement, part: Part, roles: Roles, marks: Mark[]): string {
  const prefix = root.name.slice(0, root.name.indexOf(":") + 1);
  const make = (name: string, children: XmlElement["children"] = [], attributes = {}): XmlElement => ({
    name: prefix + name,
    attributes,
    children,
  });
  const mark = (value: Mark) => make("bookmarkStart", [], { [`${prefix}name`]: MARK_PREFIX + (marks.push(value) - 1) });
  const inside = (node: XmlElement | undefined) => elements(node).flatMap(visit);

  function visit(node: XmlElement): XmlElement[] {
    const name = nameOf(node);
    if (DROPPED.has(name)) return [];
    if (UNWRAPPED.has(name)) return inside(node);
    switch (name) {
      case "t":
      case "instrText":
      case "sdtPr":
      case "trPr":
        return [node];
      case "p": {
        const properties = child(node, "pPr");
        // A paragraph whose end was deleted joins the next one, and takes no number.
        const joins = child(properties, "rPr", "del") ?? child(properties, "rPr", "moveFrom");
        const role = joins ? undefined : roles.of(properties);
        const start = role ? (role.kind === "text" ? [] : [mark(role)]) : [make("pPr", [make("rPr", [make("del")])])];
        return [make("p", [...start, ...inside(node)])];
      }
      case "pPr":
        return [];
      case "rPr": {
        const kept = elements(node).filter((each) => RUN_PROPERTIES.has(nameOf(each)));
        return kept.length ? [make("rPr", kept)] : [];
      }
      case "tr": {
        if (child(node, "trPr", "del")) return [];
        const skipped = Math.min(63, Number(attribute(child(node, "trPr", "gridBefore"), "val") ?? 0));
        return [make("tr", [...Array.from({ length: skipped }, () => make("tc")), ...inside(node)])];
      }
      case "r":
        return [make("r", inside(node))];
      case "cr":
        return [make("br")];
      case "ptab":
        return [make("tab")];
      case "oMath":
        return [mark({ kind: "inline", markdown: `$${latexOf(node)}$` })];
      case "oMathPara":
        return elements(node, "oMath").map((each) => mark({ kind: "inline", markdown: `$$${latexOf(each)}$$` }));
      case "AlternateContent":
        return inside(
          child(node, "Choice", "drawing") ? child(node, "Choice") : (child(node, "Fallback") ?? child(node, "Choice")),
        );
      case "drawing":
      case "pict":
      case "object":
        return [
          mark({ kind: "inline", markdown: image(attribute(descendants(node, "docPr")[0], "descr")) }),
          mark({ kind: "block", markdown: graphicMarkdown(node, part) }),
          // mammoth moves a picture's text boxes to after the paragraph.
          make("pict", descendants(node, "txbxContent").flatMap(inside)),
        ];
      default:
        return [{ ...node, children: inside(node) }];
    }
  }
  return Bun.XML.stringify(visit(root)[0]!)!;
}
