import type { KbBacklink, KbLink, KbRelated, KbWanted } from "../protocol/methods/knowledge";
import type { Catalog } from "./catalog";

// Links hold only slugs. What they lead to is worked out here, on reading.

/** SQL for a column of the document that a slug leads to. */
const resolved = (column: "id" | "path", slug: string): string =>
  `(SELECT named.${column} FROM names AS name JOIN documents AS named ON named.id = name.document
    WHERE name.slug = ${slug} ORDER BY name.rank, length(named.path), named.path LIMIT 1)`;

const BACKLINKS = `FROM links JOIN documents ON documents.id = links.document
  WHERE slug IN (SELECT own.slug FROM names AS own WHERE own.document = ?1 AND ${resolved("id", "own.slug")} = ?1) AND document != ?1`;

const withoutNulls = <T extends object>(row: T): T =>
  Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as T;

export const resolveSlug = (catalog: Catalog, slug: string): string | undefined =>
  catalog.value<string | null>(`SELECT ${resolved("path", "?")}`, slug) ?? undefined;

export const linksOf = (catalog: Catalog, id: number): KbLink[] =>
  catalog
    .all<KbLink>(
      `SELECT target, slug, label, ${resolved("path", "links.slug")} AS path FROM links WHERE document = ? ORDER BY position`,
      id,
    )
    .map(withoutNulls);

export const backlinksOf = (catalog: Catalog, id: number): KbBacklink[] =>
  catalog.all<KbBacklink>(`SELECT path, slug, label ${BACKLINKS} GROUP BY path ORDER BY path`, id).map(withoutNulls);

export const linkCounts = (catalog: Catalog, id: number): { links: number; backlinks: number } => ({
  links: catalog.value<number>("SELECT count(*) FROM links WHERE document = ?", id)!,
  backlinks: catalog.value<number>(`SELECT count(DISTINCT document) ${BACKLINKS}`, id)!,
});

/** No number of shared tags outweighs a backlink, nor both together a link. */
export function relatedTo(catalog: Catalog, id: number, limit: number, byLinks: boolean): KbRelated[] {
  const rows = catalog.all<{ path: string; score: number; link: number; backlink: number; shared: string | null }>(
    `WITH ties (id, link, backlink, tag) AS (
       SELECT ${resolved("id", "links.slug")}, 1, 0, NULL FROM links WHERE document = ?1 AND ?2
       UNION ALL SELECT document, 0, 1, NULL ${BACKLINKS} AND ?2
       UNION ALL SELECT other.document, 0, 0, tag FROM tags AS own JOIN tags AS other USING (tag) WHERE own.document = ?1
     ), best AS (
       SELECT id, max(link) AS link, max(backlink) AS backlink, group_concat(tag, ', ') AS shared,
         0.6 * max(link) + 0.3 * max(backlink) + 0.1 * count(tag) / (count(tag) + 1) AS score
       FROM ties WHERE id != ?1 GROUP BY id ORDER BY score DESC LIMIT ?3
     )
     SELECT path, round(score, 3) AS score, link, backlink, shared FROM best JOIN documents USING (id) ORDER BY score DESC, path`,
    id,
    byLinks,
    limit,
  );
  return rows.map(({ path, score, link, backlink, shared }) => ({
    path,
    score,
    reasons: [link && "link", backlink && "backlink", shared && `shared tags: ${shared}`].filter(
      (reason) => typeof reason === "string",
    ),
  }));
}

export function wantedConcepts(catalog: Catalog, limit: number): KbWanted[] {
  const rows = catalog.all<Omit<KbWanted, "linkedFrom">>(
    `SELECT min(target) AS concept, slug, count(*) AS count FROM links WHERE slug NOT IN (SELECT slug FROM names)
     GROUP BY slug ORDER BY count DESC, slug LIMIT ?`,
    limit,
  );
  const sources = "SELECT path FROM links JOIN documents ON id = document WHERE slug = ? ORDER BY path LIMIT 10";
  return rows.map((row) => ({
    ...row,
    linkedFrom: catalog.all<{ path: string }>(sources, row.slug).map(({ path }) => path),
  }));
}
