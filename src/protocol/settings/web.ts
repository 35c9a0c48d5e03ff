import * as v from "valibot";
import { optional, section, setting, strings, wholeNumber } from "./setting";

const trust = { trust: true };

export const webSettings = {
  server: section(
    {
      host: setting(v.string(), "localhost", "The address that the WebUI listens on; 0.0.0.0 means all", trust),
      port: optional(v.pipe(wholeNumber, v.maxValue(65535)), "Its port; if unset, 8765 or the next free one", trust),
      allowedHosts: setting(strings, [], "More host names that it answers to, such as *.example.ts.net", trust),
      tlsCert: optional(v.string(), "A PEM certificate, to serve HTTPS", trust),
      tlsKey: optional(v.string(), "The certificate's private key", trust),
      browser: optional(v.string(), "The Chromium-family browser that gives pando desktop its window", trust),
    },
    "Web server. Changes apply at its next start",
  ),
};
