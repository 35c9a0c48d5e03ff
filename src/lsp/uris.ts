export const uriOf = (path: string): string => Bun.pathToFileURL(path).href;

/** Servers spell one address in several ways, so files are known by their paths. Other schemes stay as they are. */
export const pathOf = (uri: string): string => (uri.startsWith("file:") ? Bun.fileURLToPath(uri) : uri);
