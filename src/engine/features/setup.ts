import type { Feature } from "../../context/feature";

export const setupFeatures: Feature[] = [];
