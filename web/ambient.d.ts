/** Where the build put Monaco. */
declare const MONACO_FILES: { script: string; style: string; worker: string };

declare module "*.css" {
  const text: string;
  export default text;
}
