/** Stands in for the package's own types, which would put the browser's globals over Bun's in the whole program. */

export type Node =
  { type: "text"; value: string } | { type: "element"; properties: { className: string[] }; children: Node[] };

export const common: object;

export function createLowlight(grammars: object): {
  registerAlias(aliases: Record<string, string[]>): void;
  registered(language: string): boolean;
  highlight(language: string, code: string): { children: Node[] };
};
