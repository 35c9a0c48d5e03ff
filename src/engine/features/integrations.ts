import type { Feature } from "../../context/feature";

export const integrationsFeatures: Feature[] = [];
