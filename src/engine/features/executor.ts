import type { Feature } from "../../context/feature";

export const executorFeatures: Feature[] = [];
