import type { Feature } from "../../context/feature";

export const commandsFeatures: Feature[] = [];
