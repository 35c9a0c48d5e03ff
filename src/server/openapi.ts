import { toJsonSchema } from "@valibot/to-json-schema";
import { version } from "../../package.json";
import { API, type Route, ROUTES } from "./routes";

function operation({ verb, path, name, method }: Route): object {
  const { properties = {}, required = [] } = toJsonSchema(method.params, { errorMode: "ignore" });
  const inPath = (key: string) => path.split("/").includes(`:${key}`);
  const hasBody = verb !== "GET" && verb !== "DELETE";
  const fields = Object.entries(properties);
  const body = {
    type: "object",
    properties: Object.fromEntries(fields.filter(([key]) => !inPath(key))),
    required: required.filter((key) => !inPath(key)),
  };
  return {
    summary: method.description,
    tags: [name.split(".")[0]],
    parameters: fields
      .filter(([key]) => inPath(key) || !hasBody)
      .map(([key, schema]) => ({
        name: key,
        in: inPath(key) ? "path" : "query",
        required: required.includes(key),
        schema,
      })),
    requestBody: hasBody ? { content: { "application/json": { schema: body } } } : undefined,
    responses: {
      200: { description: `The result of ${name}`, content: { "application/json": {} } },
      default: { description: "{error: {code, message}}", content: { "application/json": {} } },
    },
  };
}

export function openApi(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of ROUTES)
    (paths[route.path.replace(/:(\w+)/g, "{$1}")] ??= {})[route.verb.toLowerCase()] = operation(route);
  return {
    openapi: "3.1.0",
    info: { title: "Pando", version },
    servers: [{ url: API }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    security: [{ token: [] }],
    paths,
  };
}
