import { type MethodName, METHODS } from "../protocol/methods";
import type { Method } from "../protocol/methods/method";

export const API = "/api/v1";
export const SOCKET_PATH = `${API}/socket`;

type Verb = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** Resource paths, beside the one that each method has by its name. A `:part` is the parameter of that name. */
const RESOURCES: Record<`${Verb} /${string}`, MethodName> = {
  "GET /sessions": "session.list",
  "POST /sessions": "session.create",
  "GET /sessions/:session": "session.get",
  "PATCH /sessions/:session": "session.configure",
  "DELETE /sessions/:session": "session.delete",
  "GET /sessions/:session/events": "session.events",
  "POST /sessions/:session/prompt": "session.prompt",
  "GET /sessions/:session/wait": "session.wait",
  "POST /sessions/:session/answer": "session.answer",
  "POST /sessions/:session/interrupt": "session.interrupt",
};

export interface Route {
  verb: Verb;
  /** Below `API`. */
  path: string;
  name: MethodName;
  method: Method;
}

const route = (verb: string, path: string, name: MethodName): Route => ({
  verb: verb as Verb,
  path,
  name,
  method: METHODS[name],
});

/** Method `a.b` is `POST /a/b` and, if it only reads, also `GET /a/b`. */
export const ROUTES: Route[] = [
  ...(Object.entries(METHODS) as [MethodName, Method][]).flatMap(([name, { readOnly }]) =>
    (readOnly ? ["GET", "POST"] : ["POST"]).map((verb) => route(verb, `/${name.replaceAll(".", "/")}`, name)),
  ),
  ...Object.entries(RESOURCES).map(([key, name]) => route(...(key.split(" ") as [string, string]), name)),
];
