import { characterMaps } from "./cmaps" with { type: "macro" };

export const CHARACTER_MAPS = characterMaps();
