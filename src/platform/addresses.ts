/** Whether an address names this machine. */
export const isLocalUrl = (url: string): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(URL.parse(url)?.hostname ?? "");

/** Whether nobody on the network can read or change what is sent to an address. */
export const isSecureUrl = (url: string): boolean =>
  url.startsWith("https://") || (url.startsWith("http://") && isLocalUrl(url));
