import { unreadable } from "./limits";

export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  /** Text, elements, and comments and instructions, which have no name. */
  children: (string | XmlElement)[];
}

type Maybe = XmlElement | undefined;

/** Nothing would be fetched or expanded for them, but the text that they stand for would be missing. */
export function refuseEntities(start: string): void {
  if (
    /^[^<]*(<\?[^>]*>\s*|<!--[^>]*>\s*)*<!DOCTYPE[^>[]*\[[^\]]*<!ENTITY\s+(%\s+)?\S+\s+(SYSTEM|PUBLIC|["'][^"']*&\w)/.test(
      start,
    )
  )
    throw unreadable(
      "declares external or nested XML entities, which Pando does not expand. Save it again without them.",
    );
}

export const parseXml = (xml: string | Uint8Array): XmlElement => Bun.XML.parse(xml, { compact: false }) as XmlElement;

// Prefixes are the writer's choice, so these helpers go by local names.

export const nameOf = ({ name }: XmlElement): string => name.slice(name.indexOf(":") + 1);

const isElement = (node: string | XmlElement): node is XmlElement => typeof node !== "string" && "name" in node;

export const elements = (parent: Maybe, name?: string): XmlElement[] =>
  parent?.children.filter((node): node is XmlElement => isElement(node) && (!name || nameOf(node) === name)) ?? [];

/** The first element along a path of names. */
export const child = (parent: Maybe, ...path: string[]): Maybe =>
  path.reduce(
    (at, name) => at?.children.find((node): node is XmlElement => isElement(node) && nameOf(node) === name),
    parent,
  );

/** The outermost elements of that name, at any depth. */
export const descendants = (parent: Maybe, name: string): XmlElement[] =>
  elements(parent).flatMap((node) => (nameOf(node) === name ? [node] : descendants(node, name)));

/** With a leading colon, only a prefixed attribute matches: `:id` finds `r:id` beside `id`. */
export function attribute(element: Maybe, name: string): string | undefined {
  const suffix = name.startsWith(":") ? name : `:${name}`;
  for (const key in element?.attributes) if (key === name || key.endsWith(suffix)) return element.attributes[key];
}

export const textOf = (node: Maybe | string): string =>
  typeof node === "string" ? node : (node?.children?.map(textOf).join("") ?? "");
