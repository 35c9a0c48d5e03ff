import type { Feature } from "../../context/feature";

export const modelsFeatures: Feature[] = [];
