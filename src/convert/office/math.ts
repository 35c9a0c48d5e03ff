import { attribute, child, elements, nameOf, textOf, type XmlElement } from "../xml";

const OPERATORS: Record<string, string> = {
  "∑": "\\sum",
  "∏": "\\prod",
  "∫": "\\int",
  "∬": "\\iint",
  "∮": "\\oint",
  "⋃": "\\bigcup",
  "⋂": "\\bigcap",
};
const ACCENTS: Record<string, string> = {
  "\u0303": "tilde",
  "\u0304": "bar",
  "\u0305": "bar",
  "\u0307": "dot",
  "\u0308": "ddot",
  "\u20d7": "vec",
};

/** An Office equation as LaTeX. */
export function latexOf(node: XmlElement | undefined): string {
  if (!node) return "";
  const kind = nameOf(node);
  const part = (name: string) => latexOf(child(node, name));
  const option = (name: string) => attribute(child(node, `${kind}Pr`, name), "val");
  const script = (mark: string, name: string) => part(name).replace(/.+/s, `${mark}{$&}`);
  const each = (name: string) => elements(node, name).map(latexOf);
  const fenced = (mark: string) => mark.replace(/[{}]/, "\\$&");
  switch (kind) {
    case "t":
      return textOf(node).replace(/[{}%#$]/g, "\\$&");
    case "del":
      return "";
    case "f":
      return `\\frac{${part("num")}}{${part("den")}}`;
    case "sSub":
    case "sSup":
    case "sSubSup":
      return part("e") + script("_", "sub") + script("^", "sup");
    case "sPre":
      return `{}${script("_", "sub")}${script("^", "sup")}${part("e")}`;
    case "limLow":
    case "limUpp":
      return part("e") + script(kind === "limLow" ? "_" : "^", "lim");
    case "rad":
      return `\\sqrt${part("deg").replace(/.+/s, "[$&]")}{${part("e")}}`;
    case "nary":
      return `${OPERATORS[option("chr") ?? "∫"] ?? option("chr")}${script("_", "sub")}${script("^", "sup")} ${part("e")}`;
    case "d":
      return (
        fenced(option("begChr") ?? "(") + each("e").join(option("sepChr") ?? "|") + fenced(option("endChr") ?? ")")
      );
    case "func":
      return `${part("fName").replace(/^(a?(sin|cos|tan)h?|log|ln|exp|lim|max|min)\b/, "\\$&")} ${part("e")}`;
    case "acc":
      return `\\${ACCENTS[option("chr") ?? ""] ?? "hat"}{${part("e")}}`;
    case "bar":
      return `\\overline{${part("e")}}`;
    case "m":
      return `\\begin{matrix}${each("mr").join(" \\\\ ")}\\end{matrix}`;
    case "mr":
      return each("e").join(" & ");
    case "eqArr":
      return each("e").join(" \\\\ ");
    default:
      return elements(node).map(latexOf).join("");
  }
}
