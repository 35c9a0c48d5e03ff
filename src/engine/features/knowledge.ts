import type { Feature } from "../../context/feature";

export const knowledgeFeatures: Feature[] = [];
