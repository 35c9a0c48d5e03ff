import type { Feature } from "../../context/feature";

export const delegationFeatures: Feature[] = [];
