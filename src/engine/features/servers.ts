import type { Feature } from "../../context/feature";

export const serversFeatures: Feature[] = [];
